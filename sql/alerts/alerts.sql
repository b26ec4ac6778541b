-- One row per alert, as its latest event left it. While a `sample_failed` alert is open, its counts and its
-- job come from the samples as they now stand, so an erased job is never named.
with recorded as (
    select
        alert_id,
        kind,
        subject,
        cause,
        arg_max(event, step) != 'resolved' as is_open,
        min(happened_at) as opened_at,
        max(happened_at) filter (event = 'resolved') as resolved_at,
        arg_max(detail, step) filter (event != 'resolved') as detail,
        max(detail) filter (event = 'resolved') as note,
        max(evidence_at) as evidence_at,
        max(step) as events
    from alert_events
    group by alert_id, kind, subject, cause
)

select
    recorded.* replace (
        coalesce(
            recent_failed || ' of ' || recent_judged || ' sampled jobs failed in the 7 days to '
            || local_day(judged_at) || coalesce('; the latest failure is ' || latest_job, ''),
            detail
        ) as detail
    ),
    recent_judged,
    recent_failed,
    latest_job
from recorded
left join recent_samples on subject = agent and kind = 'sample_failed' and is_open
order by alert_id
