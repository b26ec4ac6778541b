-- One row per delivery or undoing of a counted target's result.
with unnested as (
    select run_id, conversation, target, worked_on, unnest(events) as happened
    from counted_achievements
)

select * exclude (happened), happened.id as event, happened.kind, happened.artifact, happened.text
from unnested
