-- One row per part of a run's counted spend: a labelled cost of a counted target, a counted target that
-- has no labels (`not_reviewed`), or what is left (`outside_targets`). The rows add up to `spend`.
-- cached
with unlabelled as (
    select run_id, target, worked_on
    from target_facts
    anti join work_costs using (run_id, target)
),

in_targets as (
    select run_id, worked_on, work as part, tokens, money, currency, unknown_calls, unpriced_calls
    from work_costs
    union all
    select
        unlabelled.run_id,
        worked_on,
        'not_reviewed' as part,
        tokens * share as tokens,
        money * share as money,
        currency,
        unknown_calls * share as unknown_calls,
        unpriced_calls * share as unpriced_calls
    from known_costs
    inner join unlabelled
        on known_costs.run_id = unlabelled.run_id and coalesce(known_costs.target, id) = unlabelled.target
    where stage = 'close' and scope in ('target', 'shared') and (calls > 0 or tokens is distinct from 0)
),

signed as (
    select run_id, 1 as sign, tokens, money, currency, unknown_calls, unpriced_calls
    from spend
    union all
    select run_id, -1 as sign, tokens, money, currency, unknown_calls, unpriced_calls
    from in_targets
),

remainders as (
    select
        run_id,
        currency,
        round(sum(sign * tokens), 4) as tokens,
        round(sum(sign * money), 10) as money,
        round(sum(sign * unknown_calls), 6) as unknown_calls,
        round(sum(sign * unpriced_calls), 6) as unpriced_calls
    from signed
    group by run_id, currency
)

select * from in_targets
union all by name
select remainders.*, runs.worked_on, 'outside_targets' as part
from remainders
inner join runs using (run_id)
where tokens != 0 or money != 0 or unknown_calls != 0 or unpriced_calls != 0
