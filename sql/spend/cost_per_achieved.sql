-- One row per period: the cost of all counted targets, failures included, over the number achieved, with a
-- 95% interval. Only targets that have a verdict, and a cost known in the `unit` (tokens or a currency), take part.
-- arguments: period := 'week', "by" := null, since := null, until := null, filters := [], unit := 'tokens'
with chosen as (
    select
        *,
        (starts_on, split) as key,
        case when class is not null then in_unit(unit, tokens, money, currency) end as amount,
        (class = 'achieved')::int as units
    from sliced('target_facts', period, "by", since, until, filters)
)

select
    starts_on as period,
    split,
    count(amount) as targets,
    count(amount) filter (class = 'achieved') as achieved,
    sum(amount)::double as cost,
    ratio(cost, achieved) as cost_per_achieved,
    count(*) - count(amount) as targets_left_out,
    coalesce(
        sum(unknown_calls + unpriced_calls * (unit != 'tokens')::int) filter (amount is not null), 0
    )::bigint as calls_left_out,
    bool_or(is_provisional) as is_provisional,
    count(distinct conversation) filter (amount is not null) as conversations,
    any_value(low) as cost_per_achieved_low,
    any_value(high) as cost_per_achieved_high
from chosen
left join ratio_intervals('chosen') using (key)
group by starts_on, split
order by starts_on, split
