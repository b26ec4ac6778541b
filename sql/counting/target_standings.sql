-- One row per target of every run: `counted` when all its talks belong to its run, `partly_superseded`
-- when some do, else `superseded`. A target without talks counts when its run holds all of its own.
-- cached
with listed as (
    select run_id, id as target, unnest(talks) as talk
    from targets
),

held as (
    select
        run_id,
        target,
        count(*) as talks,
        count(*) filter (is_counted) as talks_held,
        max(to_at) as ends_at,
        max(first_judged_at) as first_judged_at
    from listed
    left join talk_standings using (run_id, talk)
    group by run_id, target
),

totalled as (
    select
        *,
        cost_usage_in + cost_usage_out + cost_usage_cache_read + cost_usage_cache_write as all_tokens,
        avoidable_usage_in + avoidable_usage_out + avoidable_usage_cache_read + avoidable_usage_cache_write as wasted,
        coalesce(
            not_reviewed_usage_in + not_reviewed_usage_out
            + not_reviewed_usage_cache_read + not_reviewed_usage_cache_write,
            case when avoidable_usage_in is null then all_tokens else 0 end
        ) as unlabelled
    from outcomes
    where stage = 'close'
)

select
    totalled.run_id,
    conversation,
    target,
    case
        when talks_held = talks or (talks is null and intact_runs.run_id is not null) then 'counted'
        when talks_held > 0 then 'partly_superseded'
        else 'superseded'
    end as standing,
    coalesce(talks, 0) as talks,
    coalesce(ends_at, runs.judged_at) as worked_at,
    local_day(coalesce(ends_at, runs.judged_at)) as worked_on,
    runs.judged_at,
    coalesce(first_judged_at, runs.judged_at) as first_judged_at,
    judge,
    class,
    level,
    basis,
    totalled.score_record,
    totalled.score_final,
    known_tokens(all_tokens, all_tokens, cost_unknown, has_usage) as tokens,
    case when unlabelled < tokens or tokens = 0 then wasted end as avoidable_tokens,
    case when tokens is not null then unlabelled end as unreviewed_tokens,
    known_money(cost_money, tokens, is_priced) as money,
    case
        when avoidable_tokens is not null then known_money(totalled.avoidable_money, wasted, money is not null)
    end as avoidable_money,
    case
        when avoidable_tokens is null then money
        else known_money(not_reviewed_money, unlabelled, money is not null)
    end as unreviewed_money,
    currency,
    cost_unknown as unknown_calls,
    cost_unpriced as unpriced_calls,
    span_ms,
    avoidable_span_ms,
    line
from totalled
inner join runs using (run_id)
left join held using (run_id, target)
left join intact_runs using (run_id)
