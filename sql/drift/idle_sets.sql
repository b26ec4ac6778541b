-- One row per anchor set that is no longer checked: it has been silent for over seven days, and for over twice
-- the longest gap that led up to any of its last ten checks. Pinning a set counts as a check of it.
with signs as (
    select anchor_set, checked_at from anchor_verdicts
    union
    select anchor_set, pinned_at as checked_at from pins
),

recent as (
    select
        *,
        epoch(checked_at) - epoch(lag(checked_at) over (partition by anchor_set order by checked_at)) as gap
    from signs
    qualify row_number() over (partition by anchor_set order by checked_at desc) <= 10
),

silences as (
    select
        anchor_set,
        max(checked_at) as checked_at,
        epoch(coalesce(lake_as_of(), now())) - epoch(max(checked_at)) as silence,
        max(gap) as longest_gap
    from recent
    group by anchor_set
)

select anchor_set, checked_at, floor(silence / 86400)::bigint as idle_days
from silences
where silence > greatest(7 * 86400, 2 * longest_gap)
