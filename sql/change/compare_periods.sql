-- One row per measure: two spans of days side by side, with the difference and its 95% interval.
-- arguments: before_since, before_until, after_since, after_until, filters := []
with both_spans as (  -- noqa: ST03
    select *, false as is_after from sliced('target_facts', 'all', null, before_since, before_until, filters)
    union all
    select *, true as is_after from sliced('target_facts', 'all', null, after_since, after_until, filters)
)

select * from compared('both_spans')
