-- One row per period and caveat: how much of a total is unknown, unpriced, unreviewed or superseded.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := []
with counts as (
    select
        starts_on,
        split,
        bool_or(is_provisional) as is_provisional,
        [
            (1, 'calls of unknown usage', sum(unknown_calls), sum(calls)),
            (2, 'calls without a price', sum(unpriced_calls), sum(calls)),
            (3, 'calls whose output is unknown', sum(unfinished_calls), sum(calls))
        ]::struct(place int, caveat varchar, amount double, total double)[] as caveats
    from sliced('spend', period, "by", since, until, filters)
    group by starts_on, split
    union all
    select
        starts_on,
        split,
        bool_or(is_provisional) as is_provisional,
        [
            (4, 'tokens not reviewed', sum(tokens) filter (part = 'not_reviewed'), sum(tokens)),
            (5, 'tokens outside counted targets', sum(tokens) filter (part = 'outside_targets'), sum(tokens))
        ] as caveats
    from sliced('spend_parts', period, "by", since, until, filters)
    group by starts_on, split
    union all
    select
        starts_on,
        split,
        bool_or(is_provisional) as is_provisional,
        [
            (
                6, 'counted targets without a score', count(*) filter (standing = 'counted' and score_final is null),
                count(*) filter (standing = 'counted')
            ),
            (7, 'targets superseded by another run', count(*) filter (standing = 'superseded'), count(*)),
            (8, 'targets partly superseded, and so lost', count(*) filter (standing = 'partly_superseded'), count(*))
        ] as caveats
    from sliced('target_standings', period, "by", since, until, filters)
    group by starts_on, split
    union all
    select
        starts_on,
        split,
        bool_or(is_provisional) as is_provisional,
        [
            (9, 'runs that record no model calls', count(*) filter (not has_usage), count(*)),
            (10, 'runs without usable verdicts', count(*) filter (not is_usable), count(*))
        ] as caveats
    from sliced('runs', period, "by", since, until, filters)
    group by starts_on, split
),

listed as (
    select starts_on, split, is_provisional, unnest(caveats, recursive := true)
    from counts
)

select
    starts_on as period,
    split,
    caveat,
    case when total is not null then coalesce(amount, 0) end as affected,
    total,
    ratio(affected, total) as share,
    is_provisional
from listed
order by starts_on, split, place
