-- One row: how much higher the same work scored in a later span of judging days than in an earlier one,
-- whatever the judge was called, since a name can hide a change of model.
-- arguments: before_since, before_until, after_since, after_until, filters := []
with sides as (  -- noqa: ST03
    select *, 1 as key, local_day(judged_at) between after_since::date and after_until::date as is_after
    from sliced('rejudged_scores', 'all', null, null, null, filters)
    where is_after or local_day(judged_at) between before_since::date and before_until::date
)

select * exclude (key) from paired_shift('sides')
