-- One row per round of rework on a counted target. The format prices a target's rounds together, so each
-- is given an equal part of their tokens.
with rounds as (
    select run_id, conversation, target, worked_on, len(rework) as rounds, unnest(rework) as redone
    from counted_achievements
),

priced as (
    select run_id, target, unnest(rework).cost as amount
    from outcomes
),

target_costs as (
    select
        run_id,
        target,
        known_sum(
            amount.usage."in" + amount.usage.out + amount.usage.cache_read + amount.usage.cache_write,
            amount.unknown + (not has_usage)::int
        ) as all_tokens
    from priced
    inner join runs using (run_id)
    group by run_id, target
)

select
    run_id,
    conversation,
    target,
    worked_on,
    redone.id as round,
    redone.trigger,
    redone.cause,
    redone.finished as is_finished,
    all_tokens / rounds as tokens,
    redone.note
from rounds
left join target_costs using (run_id, target)
