-- The rows of `spend` or `target_facts` from the last `days` days (`is_after`) and from as many before.
-- Judging comes late, so the earlier span keeps only what had been judged when it was as old as the later
-- one is now. If judging had not begun by its first days, it keeps everything and `is_equal_age` is false.
-- arguments: relation, days, filters
with bounds as (
    select
        to_timestamp(epoch(judged_until) - 2 * days * 86400) as starts_at,
        to_timestamp(epoch(judged_until) - days * 86400) as turns_at,
        epoch(judged_from) <= epoch(starts_at) + lag_days * 86400 as is_equal_age
    from lake_clock
)

select facts.*, worked_at > turns_at as is_after, is_equal_age
from sliced(relation, 'all', null, null, null, filters) as facts
cross join bounds
where worked_at > turns_at or (worked_at > starts_at and (first_judged_at <= turns_at or not is_equal_age))
