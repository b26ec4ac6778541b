-- One row per criterion of a counted target, with the judge's verdict on it.
with unnested as (
    select run_id, conversation, target, worked_on, unnest(criteria) as checked
    from counted_achievements
)

select * exclude (checked), checked.id as criterion, checked.text, checked.state, checked.reason
from unnested
