-- One row per `work` cost of a counted target, times the target's share of it, and not rounded.
-- cached
select
    run_id,
    known_costs.conversation,
    target,
    worked_at,
    worked_on,
    work,
    is_avoidable_work(work) as is_avoidable,
    case
        when not is_avoidable then null
        when cause = 'main' then 'main'
        when coalesce(cause, '') in ('', 'unknown') then 'unknown'
        else 'subtask'
    end as caused_by,
    known_costs.tokens * share as tokens,
    known_costs.money * share as money,
    known_costs.currency,
    known_costs.unknown_calls * share as unknown_calls,
    known_costs.unpriced_calls * share as unpriced_calls
from known_costs
inner join target_standings using (run_id, target)
where stage = 'close' and scope = 'work' and standing = 'counted'
