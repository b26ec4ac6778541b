-- One row per period and basis: what the verdicts on counted targets rest on.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := []
select
    starts_on as period,
    split,
    basis,
    count(*) as targets,
    count(*) / sum(count(*)) over (partition by starts_on, split) as share,
    count(score_final) as scored,
    avg(score_final) as score_final,
    bool_or(is_provisional) as is_provisional
from sliced('target_facts', period, "by", since, until, filters)
where basis is not null
group by starts_on, split, basis
order by starts_on, split, targets desc, basis
