-- One row per alert event that is still to be recorded. A stretch of raised signals opens one alert. After
-- that is resolved, only a stretch that begins later opens another, as does any later failed sample.
with signals as (select * from alert_signals),

latest as (
    select
        kind,
        subject,
        max(checked_at) as evidence_at,
        arg_max(detail, (checked_at, detail)) as detail
    from signals
    where is_raised
    group by kind, subject
),

last_quiet as (
    select kind, subject, max(checked_at) as quiet_at
    from signals
    inner join latest using (kind, subject)
    where not is_raised and checked_at < evidence_at
    group by kind, subject
),

known as (
    select * from alerts
    qualify alert_id = max(alert_id) over (partition by kind, subject)
)

select
    case when known.is_open then known.alert_id end as alert_id,
    case when known.is_open then known.events + 1 else 1 end as step,
    case when known.is_open then 'updated' else 'opened' end as event,
    kind,
    subject,
    case when kind = 'sample_failed' then 'agent' else 'judge' end as cause,
    latest.evidence_at,
    latest.detail
from latest
left join last_quiet using (kind, subject)
left join known using (kind, subject)
where
    known.alert_id is null
    or (known.is_open and latest.evidence_at > known.evidence_at)
    or (kind = 'sample_failed' and latest.evidence_at > known.evidence_at)
    or quiet_at > known.evidence_at
order by latest.evidence_at, kind, subject
