-- One row per period, finder and cause: how many counted findings, with restated ones apart.
-- arguments: period := 'week', "by" := null, since := null, until := null, filters := []
select
    starts_on as period,
    split,
    found_by,
    cause,
    is_restated,
    count(*) as findings,
    count(distinct run_id || nullif(target, '')) as targets,
    bool_or(is_provisional) as is_provisional
from sliced('counted_findings', period, "by", since, until, filters)
group by starts_on, split, found_by, cause, is_restated
order by starts_on, split, is_restated, findings desc, found_by, cause
