-- One row per period of judging, stage and evaluator: failures, coverage and refused reads.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := []
select
    starts_on as period,
    split,
    stage,
    evaluator,
    count(*) as stages,
    count(*) filter (status = 'failed') as failed,
    count(*) filter (status = 'partial') as partial,
    ratio(sum(coalesce(covered_of[1], 0)) filter (covered_of[2] is not null), sum(covered_of[2])) as coverage,
    sum(refused_reads)::bigint as refused_reads,
    count(*) filter (chosen.refused_reads > 0) as stages_refused,
    is_still_judging(period, max(worked_on)) as is_provisional
from sliced('judged_stages', period, "by", since, until, filters) as chosen
where has_run
group by starts_on, split, stage, evaluator
order by starts_on, split, stage, evaluator
