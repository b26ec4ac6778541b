-- One row per headline figure: the last `days` days against as many before, at equal age. A total has
-- no difference unless the two spans were judged and priced alike.
-- arguments: days := 28, filters := []
with recent_targets as (select * from equal_ages('target_facts', days, filters)),  -- noqa: ST03

recent_spend as (select * from equal_ages('spend', days, filters)),  -- noqa: ST03

figures as (
    select * exclude (targets_before, targets_after)
    from compared('recent_targets')
    where measure in ('score_final', 'avoidable_share', 'delivered')
    union all by name
    select * from compared_totals('recent_spend')
)

select *
from figures
order by
    list_position(['score_final', 'avoidable_share', 'delivered', 'tokens', 'money'], measure),
    after desc nulls last,
    currency
