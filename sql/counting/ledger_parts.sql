-- One row per talk, loose or unattributed cost in every run's ledger, marked where it counts. A talk
-- counts in the best-ranked run that has it; the rest in the best-ranked run without a window.
-- cached
with parts as (
    select *, if(scope = 'talk', id, null) as talk
    from known_costs
    where stage = 'ledger' and scope in ('talk', 'loose', 'unattributed')
),

talks as (
    select conversation, talk, min(rank) as best_rank, min(judged_at) as first_judged_at
    from parts
    where talk is not null
    group by conversation, talk
),

whole_runs as (
    select conversation, min(rank) as best_rank, min(judged_at) as first_judged_at
    from runs
    where not is_windowed
    group by conversation
)

select
    parts.run_id,
    parts.conversation,
    parts.scope,
    parts.talk,
    coalesce(parts.rank = coalesce(talks.best_rank, whole_runs.best_rank), false) as is_counted,
    parts.to_at,
    parts.judged_at,
    coalesce(talks.first_judged_at, whole_runs.first_judged_at) as first_judged_at,
    parts.calls,
    parts.tokens,
    parts.tokens_in,
    parts.tokens_out,
    parts.tokens_cache_read,
    parts.tokens_cache_write,
    parts.money,
    parts.currency,
    parts.unknown_calls,
    parts.unpriced_calls,
    parts.unfinished_calls
from parts
left join talks on parts.conversation = talks.conversation and parts.talk = talks.talk
left join whole_runs on parts.conversation = whole_runs.conversation
