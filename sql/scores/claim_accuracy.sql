-- One row per period: how often what the agent claimed was contradicted by the record.
-- arguments: period := 'week', "by" := null, since := null, until := null, filters := []
with chosen as (
    select *, (starts_on, split) as key, (state = 'contradicted')::int as score, 1 as weight
    from sliced('target_claims', period, "by", since, until, filters)
),

periods as (
    select
        key,
        starts_on,
        split,
        count(*) as claims,
        count(*) filter (state = 'supported') as supported,
        count(*) filter (state = 'contradicted') as contradicted,
        bool_or(is_provisional) as is_provisional
    from chosen
    group by key, starts_on, split
)

select
    starts_on as period,
    split,
    claims,
    supported,
    contradicted,
    conversations,
    mean as contradicted_share,
    low as contradicted_share_low,
    high as contradicted_share_high,
    is_provisional
from periods
left join mean_intervals('chosen') using (key)
order by starts_on, split
