-- One row per counted finding that holds the text `search`, in any letter case, the one whose target wasted
-- most first. Findings that the close only restates are left out unless `restated` is true.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := [], search := null, restated := false
select starts_on as period, split, * exclude (starts_on, split, is_provisional)
from sliced('counted_findings', period, "by", since, until, filters)
where
    (restated or not is_restated)
    and (
        search is null
        or contains(lower(concat_ws(' ', problem, explanation, improvement, statement)), lower(search::varchar))
    )
order by avoidable_tokens desc nulls last, run_id, file, line, problem
