-- One row per achievement of a counted target.
select run_id, conversation, target, worked_on, criteria, claims, events, rework
from achievements
inner join target_facts using (run_id, target)
