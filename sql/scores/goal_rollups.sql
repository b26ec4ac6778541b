-- One row per goal that has a counted target, the worst first.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := []
select starts_on as period, split, * exclude (starts_on, split, is_provisional)
from sliced('counted_goals', period, "by", since, until, filters)
order by class_rank(worst_class), score_final, tokens desc nulls last, run_id, goal
