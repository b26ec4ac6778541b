-- One row per goal that has a counted target, rolled up over its counted targets.
with members as (
    select run_id, id as goal, statement, main, len(members) as members, unnest(members) as target
    from goals
)

select
    run_id,
    conversation,
    goal,
    statement,
    max(worked_on) as worked_on,
    members,
    count(*) as targets,
    arg_min(class, class_rank(class)) as worst_class,
    avg(score_final) as score_final,
    max(score_final) filter (target = main) as score_main,
    known_sum(tokens, unknown_calls)::bigint as tokens,
    sum(avoidable_tokens)::bigint as avoidable_tokens,
    known_sum(money, unknown_calls + unpriced_calls) as money,
    currency,
    sum(unknown_calls)::bigint as unknown_calls,
    sum(unpriced_calls)::bigint as unpriced_calls
from members
inner join target_facts using (run_id, target)
group by run_id, conversation, goal, statement, members, currency
