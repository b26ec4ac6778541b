-- One row per run that holds all of its own talks. What belongs to no target counts only in such a run.
select run_id
from runs
anti join (select run_id from talk_standings where not is_counted) as lost using (run_id)
