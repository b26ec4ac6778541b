-- One row per counted target, the one with the most avoidable tokens first.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := []
select
    starts_on as period,
    split,
    conversation,
    run_id,
    target,
    worked_on,
    statement,
    class,
    score_final,
    tokens,
    avoidable_tokens,
    money,
    avoidable_money,
    currency,
    unknown_calls,
    unpriced_calls,
    path
from sliced('counted_targets', period, "by", since, until, filters)
order by avoidable_tokens desc nulls last, tokens desc nulls last, run_id, target
