-- One row per row of `spend`, whose `worked_on` is here the day on which it was first judged.
select run_id, local_day(first_judged_at) as worked_on, tokens, money, currency
from spend
