-- One row per headline figure: the last `days` days against as many before, at equal age. A total has
-- no difference unless the ages are equal, and its interval takes conversations to arrive by chance.
-- arguments: days := 28, filters := []
with recent_targets as (select * from equal_ages('target_facts', days, filters)),

conversations as (
    select
        is_after,
        is_equal_age,
        unnest(['tokens', 'money']) as measure,
        unnest([null, currency]) as currency,
        unnest([sum(tokens)::double, sum(money)]) as amount,
        unnest([sum(unknown_calls), sum(unknown_calls + unpriced_calls)]) as left_out
    from equal_ages('spend', days, filters) as recent
    group by is_after, is_equal_age, conversation, recent.currency
),

totals as (
    select
        measure,
        currency,
        sum(amount) filter (not is_after) as before,
        sum(amount) filter (is_after) as after,
        if(bool_and(is_equal_age), after - before, null) as difference,
        t_quantile(count(amount) - 1) * sqrt(sum(amount ** 2)) as margin,
        count(amount) filter (not is_after) as conversations_before,
        count(amount) filter (is_after) as conversations_after,
        coalesce(sum(left_out) filter (is_after), 0)::bigint as calls_left_out
    from conversations
    group by measure, currency
),

figures as (
    select * exclude (targets_before, targets_after)
    from compared('recent_targets')
    where measure in ('score_final', 'avoidable_share', 'delivered')
    union all by name
    select
        * exclude (margin),
        difference - margin as difference_low,
        difference + margin as difference_high,
        direction(difference - margin, difference + margin) as direction
    from totals
)

select *
from figures
order by
    list_position(['score_final', 'avoidable_share', 'delivered', 'tokens', 'money'], measure),
    after desc nulls last
