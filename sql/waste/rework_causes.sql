-- One row per trigger and cause of rework on counted targets.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := []
select
    starts_on as period,
    split,
    trigger,
    cause,
    count(*) as rounds,
    count(*) filter (not is_finished) as unfinished,
    count(distinct run_id || target) as targets,
    sum(chosen.tokens) as tokens,
    count(*) - count(chosen.tokens) as without_cost,
    bool_or(is_provisional) as is_provisional
from sliced('rework_rounds', period, "by", since, until, filters) as chosen
group by starts_on, split, trigger, cause
order by starts_on, split, rounds desc, trigger, cause
