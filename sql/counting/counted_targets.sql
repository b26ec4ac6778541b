-- One row per counted target: what was asked, how it went and what it cost.
select
    target_standings.* exclude (standing, line),
    outcomes.statement,
    outcomes.status,
    outcomes.met,
    outcomes.criteria,
    outcomes.contradicted
from target_standings
inner join outcomes using (run_id, line)
where target_standings.standing = 'counted' and outcomes.stage = 'close'
