-- One row per claim that the agent made about a counted target, with the judge's verdict on it.
with unnested as (
    select run_id, conversation, target, worked_on, unnest(claims) as checked
    from counted_achievements
)

select * exclude (checked), checked.text, checked.state, checked.reason
from unnested
