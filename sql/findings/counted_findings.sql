-- One row per finding on a counted target, or on no target in a run that holds all its talks. The target's
-- cost stands beside each of its findings, so it must not be added up over them.
select
    findings.run_id,
    runs.conversation,
    findings.target,
    coalesce(counted.worked_on, runs.worked_on) as worked_on,
    findings.source as found_by,
    findings.stage = 'close' as is_restated,
    cause,
    problem,
    explanation,
    improvement,
    counted.statement,
    counted.class,
    counted.avoidable_tokens,
    counted.avoidable_money,
    runs.currency,
    at_step,
    runs.path || '/' || headers.file as file,
    findings.line
from findings
inner join runs using (run_id)
left join counted_targets as counted using (run_id, target)
left join intact_runs using (run_id)
left join headers on findings.run_id = headers.run_id and findings.stage = headers.stage
where
    findings.stage != 'regroup'
    and (counted.run_id is not null or (coalesce(findings.target, '') = '' and intact_runs.run_id is not null))
