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
)

select
    outcomes.run_id,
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
    outcomes.score_record,
    outcomes.score_final,
    known_tokens(
        cost_usage_in + cost_usage_out + cost_usage_cache_read + cost_usage_cache_write,
        cost_usage_in + cost_usage_out + cost_usage_cache_read + cost_usage_cache_write,
        cost_unknown, has_usage
    ) as tokens,
    case when tokens is not null then
        avoidable_usage_in + avoidable_usage_out + avoidable_usage_cache_read + avoidable_usage_cache_write
    end as avoidable_tokens,
    case when tokens is not null then coalesce(
        not_reviewed_usage_in + not_reviewed_usage_out
        + not_reviewed_usage_cache_read + not_reviewed_usage_cache_write,
        if(avoidable_tokens is null, tokens, 0)
    ) end as unreviewed_tokens,
    known_money(cost_money, tokens, is_priced) as money,
    known_money(outcomes.avoidable_money, avoidable_tokens, money is not null) as avoidable_money,
    case
        when avoidable_tokens is null then money
        else known_money(not_reviewed_money, unreviewed_tokens, money is not null)
    end as unreviewed_money,
    currency,
    cost_unknown as unknown_calls,
    cost_unpriced as unpriced_calls,
    span_ms,
    avoidable_span_ms,
    line
from outcomes
inner join runs using (run_id)
left join held using (run_id, target)
left join intact_runs using (run_id)
where stage = 'close'
