-- One row per row of `spend`, here with the run that first judged it, and as `worked_on` the day of that.
with closes as (
    select conversation, judged_at as first_judged_at, arg_min(run_id, rank) as run_id
    from runs
    group by conversation, judged_at
)

select closes.run_id, local_day(first_judged_at) as worked_on, tokens, money, currency
from spend
inner join closes using (conversation, first_judged_at)
