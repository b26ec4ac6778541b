-- One row per period, label, cause and currency: what avoidable work used. Its shares are of all the
-- reviewed work in the period, so they add up to one minus the efficiency.
-- arguments: period := 'week', "by" := null, since := null, until := null, filters := []
with labelled as (
    select
        starts_on,
        split,
        work,
        is_avoidable,
        caused_by,
        currency,
        known_sum(tokens, unknown_calls) as used_tokens,
        known_sum(money, unknown_calls + unpriced_calls) as used_money,
        sum(unknown_calls) as unknown_calls,
        sum(unpriced_calls) as unpriced_calls,
        bool_or(is_provisional) as is_provisional
    from sliced('work_costs', period, "by", since, until, filters)
    where work != 'not_reviewed'
    group by starts_on, split, work, is_avoidable, caused_by, currency
)

select
    starts_on as period,
    split,
    work,
    caused_by,
    used_tokens as tokens,
    ratio(used_tokens, sum(used_tokens) over (partition by starts_on, split)) as token_share,
    used_money as money,
    ratio(used_money, sum(used_money) over (partition by starts_on, split, currency)) as money_share,
    currency,
    unknown_calls,
    unpriced_calls,
    is_provisional
from labelled
qualify is_avoidable
order by starts_on, split, used_tokens desc nulls last, work, caused_by, currency
