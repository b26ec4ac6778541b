-- One row per period of judging, stage and evaluator: what judging cost, also as a share of the spend that
-- was first judged then. The dollar share covers only runs that are priced in dollars.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := []
with bill as (
    select
        (starts_on, split) as key,
        starts_on,
        split,
        stage,
        evaluator,
        count(*) as stages,
        sum(tokens)::bigint as tokens,
        sum(reported_usd) as reported_usd,
        sum(reported_usd) filter (currency = 'USD') as on_dollar_runs,
        sum(credits) as credits,
        count(*) - count(tokens) as stages_without_usage,
        count(*) - count(reported_usd) as stages_without_price,
        sum(unknown_requests)::bigint as unknown_requests,
        max(chosen.worked_on) as last_day
    from sliced('judged_stages', period, "by", since, until, filters) as chosen
    inner join runs using (run_id)
    where has_run
    group by starts_on, split, stage, evaluator
),

judged as (
    select (starts_on, split) as key, sum(tokens) as all_tokens, sum(money) filter (currency = 'USD') as dollars
    from sliced('first_judged_spend', period, "by", since, until, filters)
    group by starts_on, split
)

select
    starts_on as period,
    bill.* exclude (key, starts_on, on_dollar_runs, last_day),
    ratio(tokens, all_tokens) as share_of_tokens,
    ratio(on_dollar_runs, dollars) as share_of_usd,
    is_still_judging(period, last_day) as is_provisional
from bill
left join judged using (key)
order by starts_on, split, tokens desc nulls last, stage, evaluator
