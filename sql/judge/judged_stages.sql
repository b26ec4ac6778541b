-- One row per stage or regroup that a judge was asked to do, in every run: judging is paid for each time.
-- Its `worked_on` is the day of judging.
select
    run_id,
    local_day(judged_at) as worked_on,
    stage,
    evaluator_name || coalesce('/' || evaluator_model, '') as evaluator,
    status,
    usage_in + usage_out + usage_cache_read + usage_cache_write as tokens,
    reported_cost_usd as reported_usd,
    credits,
    attempts > 0 or status != 'complete' or stage = 'regroup'
    or coalesce(tokens, 0) > 0 or reported_usd is not null as has_run,
    coalesce(requests_unknown, 0) as unknown_requests,
    coalesce(reading_refused, 0) as refused_reads,
    case stage
        when 'targets' then [coverage_inputs_read, coverage_inputs]
        when 'achievement' then [coverage_targets_judged, coverage_targets]
        when 'subtasks' then [coverage_subtasks_judged, coverage_subtasks]
        when 'efficiency' then [coverage_talks_labeled, coverage_talks]
    end as covered_of
from headers
where evaluator_kind != 'computed'
