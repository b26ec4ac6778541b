-- One row per comparison with a reference's conclusion, on a counted target or on no target in a run that
-- holds all its talks.
select
    divergences.run_id,
    runs.conversation,
    coalesce(target_facts.worked_on, runs.worked_on) as worked_on,
    sources.source as reference,
    conclusion,
    conclusions.statement as conclusion_text,
    conclusions.expectation,
    verdict as comparison,
    asserted as is_asserted,
    divergences.target,
    divergences.note
from divergences
inner join runs using (run_id)
left join target_facts using (run_id, target)
left join intact_runs using (run_id)
left join conclusions on divergences.run_id = conclusions.run_id and divergences.conclusion = conclusions.id
left join sources on conclusions.run_id = sources.run_id and conclusions.source = sources.id
where target_facts.run_id is not null or (coalesce(divergences.target, '') = '' and intact_runs.run_id is not null)
