-- One row per closed run, with its rank among the runs of its conversation. Runs overlap, so their
-- totals must not be added: `spend` and `counted_targets` count each talk once.
-- cached
with stages as (
    select
        run_id,
        count(*) filter (status != 'failed') = 2 as is_usable,
        any_value(evaluator_name) filter (stage = 'achievement') as judge_name,
        any_value(evaluator_model) filter (stage = 'achievement') as judge_model,
        any_value(kit_version) filter (stage = 'achievement') as judge_kit,
        any_value(kit_prompt) filter (stage = 'achievement') as judge_prompt
    from headers
    where stage in ('targets', 'achievement')
    group by run_id
),

ledgers as (
    select
        run_id,
        max(to_at) as ends_at,
        max(calls) > 0 as has_usage,
        count(money) > 0 as is_priced,
        max(currency) as currency
    from costs
    where stage = 'ledger'
    group by run_id
),

priced_models as (
    select run_id, array_to_string(list_sort(list_distinct(list(model))), ' + ') as models
    from prices
    group by run_id
),

places as (
    select
        run_id,
        arg_min({ 'source': source, 'path': path }, (seen_at, source, path)) as first_place,
        min(runtime) as runtime,
        min(reporter) as reporter
    from sightings
    group by run_id
)

select
    closes.run_id,
    places.first_place.source,
    closes.conversation,
    closes.run,
    closes.head_round,
    closes.head_digest,
    closes.status,
    closes.window_before is not null as is_windowed,
    coalesce(stages.is_usable, false) as is_usable,
    row_number() over (
        partition by closes.conversation
        order by
            coalesce(stages.is_usable, false) desc, ledgers.ends_at desc nulls last,
            closes.head_round desc, closes.judged_at desc, closes.run_id asc
    ) as rank,
    coalesce(ledgers.ends_at, closes.judged_at) as worked_at,
    local_day(coalesce(ledgers.ends_at, closes.judged_at)) as worked_on,
    closes.judged_at,
    coalesce(
        stages.judge_name || coalesce('/' || stages.judge_model, '') || coalesce('@' || stages.judge_kit[:8], ''),
        'none'
    ) as judge,
    stages.judge_name,
    coalesce(stages.judge_model, stages.judge_name, 'none') as judge_model,
    stages.judge_prompt,
    coalesce(nullif(priced_models.models, ''), 'unpriced') as models,
    coalesce(places.runtime, 'unknown') as runtime,
    coalesce(places.reporter, 'unknown') as reporter,
    closes.summary_targets as targets,
    closes.summary_score_final as score_final,
    closes.summary_score_achievement as score_record,
    closes.summary_score_efficiency as efficiency,
    closes.summary_score_reviewed as reviewed,
    closes.summary_score_delivered as delivered,
    closes.summary_score_unit as unit,
    coalesce(ledgers.has_usage, false) as has_usage,
    coalesce(ledgers.is_priced, false) as is_priced,
    coalesce(ledgers.currency, closes.summary_currency) as currency,
    places.first_place.path
from headers as closes
left join stages on closes.run_id = stages.run_id
left join ledgers on closes.run_id = ledgers.run_id
left join priced_models on closes.run_id = priced_models.run_id
left join places on closes.run_id = places.run_id
where closes.stage = 'close'
