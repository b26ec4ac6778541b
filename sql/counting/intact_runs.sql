-- One row per run that holds all of its own talks. What belongs to no target counts only in such a run.
with lost_talks as (
    select run_id
    from talk_standings
    where not is_counted
)

select run_id
from runs
anti join lost_talks using (run_id)
