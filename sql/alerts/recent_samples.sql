-- One row per agent: its samples in the seven days up to the latest one, and the latest job that failed.
with dated as (
    select *, epoch(judged_at) > epoch(max(judged_at) over (partition by agent)) - 7 * 86400 as is_recent
    from samples
)

select
    agent,
    max(judged_at) as judged_at,
    count(*) filter (is_recent and verdict != 'error') as recent_judged,
    count(*) filter (is_recent and verdict = 'fail') as recent_failed,
    arg_max(job_id, (finished_at, job_id)) filter (verdict = 'fail') as latest_job
from dated
group by agent
