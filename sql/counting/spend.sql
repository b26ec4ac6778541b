-- One row per counted talk, loose or unattributed cost: everything that the agents used, once.
select
    * exclude (is_counted, to_at),
    coalesce(to_at, judged_at) as worked_at,
    local_day(coalesce(to_at, judged_at)) as worked_on
from ledger_parts
where is_counted
