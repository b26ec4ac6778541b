-- One row per period: the avoidable share of reviewed cost with its 95% interval, in tokens or in the
-- currency given as `unit`, and the time that avoidable work took.
-- arguments: period := 'week', "by" := null, since := null, until := null, filters := [], unit := 'tokens'
with measured as (
    select
        *,
        (starts_on, split) as key,
        in_unit(unit, avoidable_tokens, avoidable_money, currency) as wasted,
        in_unit(unit, tokens - unreviewed_tokens, money - coalesce(unreviewed_money, 0), currency) as weight,
        case when avoidable_tokens is not null then coalesce(avoidable_span_ms, 0) end as wasted_ms
    from sliced('target_facts', period, "by", since, until, filters)
),

chosen as (select *, ratio(coalesce(wasted, 0), weight) as score from measured),

periods as (
    select
        key,
        starts_on,
        split,
        count(*) as targets,
        sum(wasted)::double as avoidable,
        sum(weight)::double as reviewed_cost,
        sum(wasted_ms)::bigint as avoidable_span_ms,
        ratio(sum(wasted_ms), sum(span_ms) filter (wasted_ms is not null)) as avoidable_time_share,
        sum(unknown_calls + unpriced_calls * (unit != 'tokens')::int)::bigint as calls_left_out,
        bool_or(is_provisional) as is_provisional
    from chosen
    group by key, starts_on, split
)

select
    starts_on as period,
    split,
    targets,
    coalesce(conversations, 0) as conversations,
    avoidable,
    reviewed_cost,
    case when avoidable is not null then mean end as avoidable_share,
    case when avoidable is not null then low end as avoidable_share_low,
    case when avoidable is not null then high end as avoidable_share_high,
    avoidable_span_ms,
    avoidable_time_share,
    calls_left_out,
    is_provisional
from periods
left join mean_intervals('chosen') using (key)
order by starts_on, split
