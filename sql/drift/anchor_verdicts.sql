-- One row per anchor of a set's version and check of it, whether run, imported or pinned. An anchor that a
-- check lacks is an `error`.
-- cached
with recorded as (
    select anchor_set, set_version, check_id, checked_at, anchor, expected, verdict, judge, model, cost_usd
    from anchors
    union all by name
    select * exclude (run_id, pinned_at)
    from pinned_verdicts
),

checks as (
    select
        anchor_set,
        set_version,
        check_id,
        min(checked_at) as checked_at,
        row_number() over (partition by anchor_set, set_version order by min(checked_at), check_id) as check_number
    from recorded
    group by anchor_set, set_version, check_id
),

members as (
    select anchor_set, set_version, anchor, max(expected) as expected
    from recorded
    group by anchor_set, set_version, anchor
)

select
    checks.*,
    members.anchor,
    members.expected,
    coalesce(recorded.verdict, 'error') as verdict,
    recorded.judge,
    recorded.model,
    recorded.cost_usd
from members
inner join checks using (anchor_set, set_version)
left join recorded using (anchor_set, set_version, check_id, anchor)
