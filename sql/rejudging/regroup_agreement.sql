-- One row per regroup that did not fail: how many of the person's goals the judge's goals agree with, beside
-- the first regroup of the same conversation and goals file.
with tallies as (
    select run_id, version, judged_at, count(*) as goals, count(*) filter (class = 'agree') as agreed
    from person_goals
    group by run_id, version, judged_at
)

select
    conversation,
    goals_sha256,
    headers.run_id,
    goals_version as version,
    headers.judged_at,
    runs.judge,
    goals_version = max(goals_version) over (partition by headers.run_id) as is_standing,
    goals,
    agreed,
    agreed / goals as agreement,
    first_value(agreed / goals) over (
        partition by conversation, goals_sha256 order by headers.judged_at, goals_version
    ) as first_agreement
from headers
inner join runs using (run_id, conversation)
left join tallies
    on headers.run_id = tallies.run_id and headers.judged_at = tallies.judged_at and goals_version = tallies.version
where stage = 'regroup' and headers.status != 'failed'
order by conversation, goals_sha256, headers.judged_at
