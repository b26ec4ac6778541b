-- The rows of `spend` or `target_facts` from the last `days` days (`is_after`) and from as many before.
-- Judging comes late, so the earlier span keeps only what had been judged when it was as old as the later
-- one is now. If a source was not yet being judged in its first days, it keeps everything and `is_equal_age`
-- is false. If a source's work begins after its first tenth, `is_covered` is false.
-- arguments: relation, days, filters
with bounds as (
    select
        to_timestamp(epoch(recent_until) - 2 * days * 86400) as starts_at,
        to_timestamp(epoch(recent_until) - days * 86400) as turns_at,
        recent_until as ends_at,
        to_timestamp(epoch(judged_until) - days * 86400) as as_old_at,
        least(lag_days, days) as grace_days
    from lake_clock
),

recent as (
    select facts.*, turns_at, as_old_at
    from sliced(relation, 'all', null, null, null, filters) as facts
    cross join bounds
    where worked_at > starts_at and worked_at <= ends_at
),

beginnings as (
    select min(judged_at) as judged_from, min(worked_at) as worked_from
    from runs
    group by source
    having bool_or(run_id in (select recent.run_id from recent))
),

fairness as (
    select
        bool_and(epoch(judged_from) <= epoch(starts_at) + grace_days * 86400) as is_equal_age,
        bool_and(epoch(worked_from) <= epoch(starts_at) + days * 8640) as is_covered
    from beginnings
    cross join bounds
)

select recent.* exclude (turns_at, as_old_at), worked_at > turns_at as is_after, is_equal_age, is_covered
from recent
cross join fairness
where worked_at > turns_at or first_judged_at <= as_old_at or not is_equal_age
