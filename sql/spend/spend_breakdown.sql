-- One row per part and currency: each label of work, what was not reviewed, and spend outside counted
-- targets. Over all time it adds up to `spend`. Within a span it need not, because it is dated by target.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := []
select
    starts_on as period,
    split,
    part,
    is_avoidable_work(part) as is_avoidable,
    known_sum(chosen.tokens, chosen.unknown_calls) as tokens,
    ratio(sum(chosen.tokens), sum(sum(chosen.tokens)) over (partition by starts_on, split)) as token_share,
    known_sum(chosen.money, chosen.unknown_calls + chosen.unpriced_calls) as money,
    currency,
    sum(chosen.unknown_calls) as unknown_calls,
    sum(chosen.unpriced_calls) as unpriced_calls,
    bool_or(is_provisional) as is_provisional
from sliced('spend_parts', period, "by", since, until, filters) as chosen
group by starts_on, split, part, currency
order by starts_on, split, tokens desc nulls last, part, currency
