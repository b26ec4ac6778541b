-- One row for tokens and one per currency, for rows of `spend` from `equal_ages`. The interval takes
-- conversations to arrive by chance. There is no difference unless both spans are covered and of equal age,
-- and their shares of calls left out are within ten points: a model that lacks a price is no saving.
-- Calls of runs that have no currency are left out of every currency, as they may belong to any.
-- arguments: relation
with measured as (
    select
        is_after,
        unnest(['tokens', 'money']) as measure,
        unnest([null, spent.currency]) as currency,
        conversation,
        unnest([tokens::double, money]) as amount,
        unnest([unknown_calls, unknown_calls + unpriced_calls]) as left_out,
        calls,
        is_equal_age and is_covered as is_fair
    from query_table(relation) as spent
),

amounts as (
    select measure, currency, is_after, known_sum(amount, left_out) as total
    from measured
    group by measure, currency, is_after, conversation
),

totals as (
    select
        measure,
        currency,
        sum(total) filter (not is_after) as before,
        sum(total) filter (is_after) as after,
        t_quantile(count(total) - 1) * sqrt(sum(total ** 2)) as margin,
        count(total) filter (not is_after) as conversations_before,
        count(total) filter (is_after) as conversations_after
    from amounts
    group by measure, currency
    qualify currency is not null or count(currency) over (partition by measure) = 0
),

gaps as (
    select
        measure,
        totals.currency as gaps_of,
        coalesce(sum(left_out) filter (not is_after), 0)::bigint as calls_left_out_before,
        coalesce(sum(left_out) filter (is_after), 0)::bigint as calls_left_out,
        coalesce(
            sum(left_out) filter (is_after and measure = 'money' and measured.currency is null), 0
        )::bigint as calls_without_currency,
        bool_and(is_fair) and abs(
            ratio(calls_left_out, sum(calls) filter (is_after))
            - ratio(calls_left_out_before, sum(calls) filter (not is_after))
        ) <= 0.1 as is_comparable
    from measured
    inner join totals using (measure)
    where measured.currency is null or measured.currency = totals.currency
    group by measure, totals.currency
)

select
    totals.* exclude (margin),
    case when is_comparable then after - before end as difference,
    difference - margin as difference_low,
    difference + margin as difference_high,
    direction(difference_low, difference_high) as direction,
    calls_left_out,
    calls_left_out_before,
    calls_without_currency
from totals
inner join gaps on totals.measure = gaps.measure and currency is not distinct from gaps_of
