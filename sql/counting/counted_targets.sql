-- One row per counted target: what was asked, how it went, what it cost, and where its run lies.
select
    target_facts.* exclude (line),
    outcomes.statement,
    outcomes.status,
    outcomes.met,
    outcomes.criteria,
    outcomes.contradicted,
    runs.source,
    runs.path
from outcomes
inner join target_facts using (run_id, line)
inner join runs using (run_id)
where outcomes.stage = 'close'
