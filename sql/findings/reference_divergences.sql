-- One row per counted comparison with a reference's conclusion, contradictions first.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := []
select starts_on as period, split, * exclude (starts_on, split, is_provisional)
from sliced('counted_divergences', period, "by", since, until, filters)
order by list_position(['contradicted', 'not_observed'], comparison), worked_on desc, run_id, conclusion
