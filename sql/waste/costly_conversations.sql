-- One row per conversation and currency, over its counted targets, the one with the most avoidable
-- tokens first.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := []
select
    starts_on as period,
    split,
    conversation,
    max(worked_on) as worked_on,
    count(*) as targets,
    avg(score_final) as score_final,
    known_sum(chosen.tokens, chosen.unknown_calls)::bigint as tokens,
    sum(chosen.avoidable_tokens)::bigint as avoidable_tokens,
    known_sum(chosen.money, chosen.unknown_calls + chosen.unpriced_calls) as money,
    known_sum(chosen.avoidable_money, (chosen.avoidable_money is null)::int) as avoidable_money,
    currency,
    sum(chosen.unknown_calls)::bigint as unknown_calls,
    sum(chosen.unpriced_calls)::bigint as unpriced_calls
from sliced('target_facts', period, "by", since, until, filters) as chosen
group by starts_on, split, conversation, currency
order by avoidable_tokens desc nulls last, tokens desc nulls last, conversation, currency
