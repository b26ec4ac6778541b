-- One row per cost frame, with tokens added up, unknown amounts as NULL, and its run's currency.
with totalled as (
    select *, usage_in + usage_out + usage_cache_read + usage_cache_write as all_tokens
    from costs
)

select
    run_id,
    runs.conversation,
    totalled.judged_at,
    stage,
    line,
    scope,
    id,
    target,
    work,
    cause,
    coalesce(share, 1) as share,
    to_at,
    calls,
    known_tokens(all_tokens, all_tokens, unknown, has_usage) as tokens,
    known_tokens(usage_in, all_tokens, unknown, has_usage) as tokens_in,
    known_tokens(usage_out, all_tokens, unknown, has_usage) as tokens_out,
    known_tokens(usage_cache_read, all_tokens, unknown, has_usage) as tokens_cache_read,
    known_tokens(usage_cache_write, all_tokens, unknown, has_usage) as tokens_cache_write,
    known_money(money, known_tokens(all_tokens, all_tokens, unknown, has_usage), is_priced) as money,
    coalesce(totalled.currency, runs.currency) as currency,
    unknown as unknown_calls,
    -- A run without a price file need not count its calls as unpriced.
    greatest(unpriced, case when totalled.money is null then calls - unknown else 0 end) as unpriced_calls,
    output_unknown as unfinished_calls
from totalled
inner join runs using (run_id)
