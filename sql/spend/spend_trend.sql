-- One row per period and currency: tokens by kind, and money, dated by talk. Runs without prices have no
-- currency. The cache-read share is of all the period's input tokens, whatever the currency.
-- arguments: period := 'week', "by" := null, since := null, until := null, filters := []
with totals as (
    select
        starts_on,
        split,
        currency,
        count(distinct conversation) as conversations,
        sum(calls)::bigint as calls,
        known_sum(chosen.tokens, chosen.unknown_calls)::bigint as tokens,
        known_tokens(sum(tokens_in), sum(chosen.tokens), sum(chosen.unknown_calls), true)::bigint
            as tokens_in,
        known_tokens(sum(tokens_out), sum(chosen.tokens), sum(chosen.unknown_calls), true)::bigint
            as tokens_out,
        known_tokens(sum(tokens_cache_read), sum(chosen.tokens), sum(chosen.unknown_calls), true)::bigint
            as tokens_cache_read,
        known_tokens(sum(tokens_cache_write), sum(chosen.tokens), sum(chosen.unknown_calls), true)::bigint
            as tokens_cache_write,
        known_sum(chosen.money, chosen.unknown_calls + chosen.unpriced_calls) as money,
        sum(unknown_calls)::bigint as unknown_calls,
        sum(unpriced_calls)::bigint as unpriced_calls,
        bool_or(is_provisional) as is_provisional
    from sliced('spend', period, "by", since, until, filters) as chosen
    group by starts_on, split, currency
)

select
    starts_on as period,
    * exclude (starts_on, is_provisional),
    ratio(
        sum(tokens_cache_read) over (partition by starts_on, split),
        sum(tokens - tokens_out) over (partition by starts_on, split)
    ) as cache_read_share,
    is_provisional
from totals
order by starts_on, split, currency
