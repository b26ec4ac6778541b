-- One row per anchor set whose last three checks, or all of fewer, were incomplete: nothing is watching its
-- judge. The days on which pinned conversations were judged before they were pinned do not count.
with unwatched as (
    select * from pinned_verdicts
    where checked_at < pinned_at
),

recent as (
    select anchor_set, is_complete, checked_at
    from judge_drift
    anti join unwatched using (anchor_set, set_version, check_id)
    qualify row_number() over (partition by anchor_set order by checked_at desc, check_id desc) <= 3
)

select anchor_set, count(*) as checks, max(checked_at) as checked_at
from recent
group by anchor_set
having not bool_or(is_complete)
