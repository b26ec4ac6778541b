-- One row per counted talk, loose or unattributed cost: everything that the agents used, once. What lies
-- outside talks comes from the conversation's best-ranked run without a window.
-- cached
with whole_runs as (
    select arg_min(run_id, rank) as run_id, min(judged_at) as first_judged_at
    from runs
    where not is_windowed
    group by conversation
)

select
    run_id,
    conversation,
    scope,
    talks.talk,
    coalesce(known_costs.to_at, judged_at) as worked_at,
    local_day(coalesce(known_costs.to_at, judged_at)) as worked_on,
    judged_at,
    coalesce(talks.first_judged_at, whole_runs.first_judged_at) as first_judged_at,
    calls,
    tokens,
    tokens_in,
    tokens_out,
    tokens_cache_read,
    tokens_cache_write,
    money,
    currency,
    unknown_calls,
    unpriced_calls,
    unfinished_calls
from known_costs
left join whole_runs using (run_id)
left join talk_standings as talks using (run_id, line)
where
    stage = 'ledger'
    and scope in ('talk', 'loose', 'unattributed')
    and coalesce(talks.is_counted, whole_runs.first_judged_at is not null)
