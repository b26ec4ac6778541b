-- One row per period in which jobs finished, agent and version: how many sampled jobs passed, with Wilson's
-- 95% interval. What judging cost is no part of the agent's own spend.
-- arguments: period := 'week', since := null, until := null
with checks as (
    select anchor_set, checked_at, is_drift or is_shift as has_drifted
    from judge_drift
    where is_complete
),

tallies as (
    select
        period_start(period, local_day(finished_at)) as starts_on,
        agent,
        version,
        count(*) filter (verdict != 'error') as judged,
        count(*) filter (verdict = 'pass') as passed,
        count(*) filter (verdict = 'error') as errors,
        list_sort(list_distinct(list(judge))) as judges,
        sum(cost_usd) as judging_usd,
        coalesce(bool_or(has_drifted), false) as is_judge_drifted
    from samples
    asof left join checks on agent = anchor_set and judged_at >= checked_at
    where local_day(finished_at) between coalesce(since::date, '-infinity') and coalesce(until::date, 'infinity')
    group by starts_on, agent, version
)

select
    starts_on as period,
    * exclude (starts_on, judges, judging_usd, is_judge_drifted),
    ratio(passed, judged) as pass_rate,
    case when judged > 0 then wilson_bound(passed / judged, 1.959964 ** 2 / judged, -1) end as pass_rate_low,
    case when judged > 0 then wilson_bound(passed / judged, 1.959964 ** 2 / judged, 1) end as pass_rate_high,
    judges,
    judging_usd,
    is_judge_drifted
from tallies
order by agent, starts_on, version
