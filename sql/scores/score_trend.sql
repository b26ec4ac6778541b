-- One row per period: how well the counted targets went, and how much of their cost was well spent.
-- Shares are pooled, in tokens or in the currency given as `unit`.
-- arguments: period := 'week', "by" := null, since := null, until := null, filters := [], unit := 'tokens'
with chosen as (
    select
        (starts_on, split) as key,
        starts_on,
        split,
        is_provisional,
        conversation,
        judge,
        class,
        score_final,
        score_record,
        standing = 'counted' as is_counted,
        in_unit(unit, tokens, money, currency) as cost,
        in_unit(unit, avoidable_tokens, avoidable_money, currency) as avoidable,
        in_unit(unit, unreviewed_tokens, unreviewed_money, currency) as unreviewed
    from sliced('target_standings', period, "by", since, until, filters)
    where standing != 'superseded'
),

scores as (  -- noqa: ST03
    select (key, 'final') as key, conversation, score_final as score, 1 as weight
    from chosen
    where is_counted
    union all
    select (key, 'record') as key, conversation, score_record as score, 1 as weight
    from chosen
    where is_counted
),

means as (
    select * from mean_intervals('scores')
),

pooled as (
    select
        key,
        starts_on,
        split,
        count(*) filter (is_counted) as targets,
        sum(cost) filter (is_counted) as all_cost,
        sum(cost - coalesce(unreviewed, 0)) filter (is_counted) as reviewed_cost,
        sum(avoidable) filter (is_counted) as avoidable_cost,
        sum(cost) filter (is_counted and class is not null) as judged_cost,
        sum(case when class = 'achieved' then cost else 0 end) filter (is_counted) as achieved_cost,
        count(*) filter (not is_counted) as superseded,
        avg(score_final) filter (not is_counted) as superseded_score,
        histogram(judge) filter (is_counted and score_final is not null) as judges,
        bool_or(is_provisional) as is_provisional
    from chosen
    group by key, starts_on, split
)

select
    starts_on as period,
    split,
    pooled.targets,
    coalesce(finals.n, 0) as scored,
    coalesce(finals.conversations, 0) as conversations,
    finals.mean as score_final,
    finals.low as score_final_low,
    finals.high as score_final_high,
    coalesce(records.n, 0) as scored_record,
    records.mean as score_record,
    records.low as score_record_low,
    records.high as score_record_high,
    1 - ratio(avoidable_cost, reviewed_cost) as efficiency,
    ratio(reviewed_cost, all_cost) as reviewed,
    ratio(achieved_cost, judged_cost) as delivered,
    superseded,
    superseded_score,
    judges,
    is_provisional
from pooled
left join means as finals on (pooled.key, 'final') = finals.key
left join means as records on (pooled.key, 'record') = records.key
order by starts_on, split
