-- One row per period and basis: what the verdicts on counted targets rest on.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := []
with chosen as (
    select *, (starts_on, split, basis) as key, score_final as score, 1 as weight
    from sliced('target_facts', period, "by", since, until, filters)
    where basis is not null
),

bases as (
    select key, starts_on, split, basis, count(*) as targets, bool_or(is_provisional) as is_provisional
    from chosen
    group by key, starts_on, split, basis
)

select
    starts_on as period,
    split,
    basis,
    targets,
    targets / sum(targets) over (partition by starts_on, split) as share,
    coalesce(n, 0) as scored,
    mean as score_final,
    low as score_final_low,
    high as score_final_high,
    is_provisional
from bases
left join mean_intervals('chosen') using (key)
order by starts_on, split, targets desc, basis
