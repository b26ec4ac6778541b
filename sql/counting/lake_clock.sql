-- One row: how far the lake's knowledge reaches, and from which day on it is still filling. The lag is
-- the 95th percentile of the wait for a first judgment, held between 1 and 28 days. Work older than its
-- source's first judgment is left out of it, so that judging a backlog does not stretch it. Times in the
-- future come from a wrong clock, and are passed over.
-- cached
with sources_judged as (
    select source, min(judged_at) as began_at
    from runs
    group by source
),

waits as (
    select (epoch(min(judged_at)) - epoch(worked_at)) / 86400 as waited
    from runs
    inner join sources_judged using (source)
    where worked_at >= began_at
    group by conversation, worked_at
),

span as (
    select
        min(judged_at) as judged_from,
        coalesce(max(judged_at) filter (judged_at <= now()), max(judged_at)) as judged_until,
        max(worked_at) filter (judged_at <= now() and has_usage) as worked_until
    from runs
),

typical as (
    select least(greatest(coalesce(quantile_cont(waited, 0.95), 1), 1), 28) as lag_days
    from waits
)

select
    judged_from,
    judged_until,
    lag_days,
    case
        when epoch(judged_until) > epoch(worked_until) + lag_days * 86400 then worked_until
        else judged_until
    end as recent_until,
    local_day(to_timestamp(epoch(judged_until) - lag_days * 86400)) as filling_from
from span
cross join typical
