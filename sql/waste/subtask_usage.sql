-- One row per dispatch, report and use of counted sub-tasks. Never add its tokens to another total.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := []
select
    starts_on as period,
    split,
    dispatch,
    report,
    chosen.use,
    count(*) as subtasks,
    count(*) / sum(count(*)) over (partition by starts_on, split) as share,
    sum(chosen.tokens)::bigint as tokens,
    count(*) - count(chosen.tokens) as without_cost,
    bool_or(is_provisional) as is_provisional
from sliced('counted_subtasks', period, "by", since, until, filters) as chosen
group by starts_on, split, dispatch, report, chosen.use
order by starts_on, split, subtasks desc, dispatch, report, chosen.use
