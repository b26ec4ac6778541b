-- One row per period: the cost of all counted targets, failures included, over the number achieved. Only
-- targets that have a verdict, and a cost known in the `unit` (tokens or a currency), take part.
-- arguments: period := 'week', "by" := null, since := null, until := null, filters := [], unit := 'tokens'
with chosen as (
    select *, case when class is not null then in_unit(unit, tokens, money, currency) end as known_cost
    from sliced('target_facts', period, "by", since, until, filters)
)

select
    starts_on as period,
    split,
    count(known_cost) as targets,
    count(known_cost) filter (class = 'achieved') as achieved,
    sum(known_cost)::double as cost,
    ratio(cost, achieved) as cost_per_achieved,
    count(*) - count(known_cost) as targets_left_out,
    coalesce(
        sum(unknown_calls + unpriced_calls * (unit != 'tokens')::int) filter (known_cost is not null), 0
    )::bigint as calls_left_out,
    bool_or(is_provisional) as is_provisional
from chosen
group by starts_on, split
order by starts_on, split
