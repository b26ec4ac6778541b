-- One row per measure: two groups of a split side by side, with the difference and its 95% interval.
-- arguments: "by", before_group, after_group, since := null, until := null, filters := []
with both_groups as (  -- noqa: ST03
    select *, split = after_group as is_after
    from sliced('target_facts', 'all', "by", since, until, filters)
    where split in (before_group, after_group)
)

select * from compared('both_groups')
