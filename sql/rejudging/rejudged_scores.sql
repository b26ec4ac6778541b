-- One row per run of work that was judged more than once and input that created targets in it: their mean
-- score. A target that no input created has a row to itself, with no input, and can match nothing.
-- cached
with first_judgments as (
    select judge, period_start('week', judged_work.worked_on) as work_week, avg(score_final) as usual_score
    from outcomes
    inner join judged_work using (run_id)
    where judgment = 1
    group by judge, work_week
)

select
    work_key,
    conversation,
    run_id,
    judgment,
    judged_work.judge,
    judged_work.judged_at,
    worked_on,
    input,
    count(*) as targets,
    avg(score_final) as score,
    avg((class = 'achieved')::int) as achieved_share,
    any_value(usual_score) as usual_score
from outcomes
inner join judged_work using (run_id)
left join created_targets using (run_id, target)
left join first_judgments
    on judged_work.judge = first_judgments.judge and period_start('week', worked_on) = work_week
where judgments > 1
group by
    work_key, conversation, run_id, judgment, judged_work.judge, judged_work.judged_at, worked_on, input,
    case when input is null then target end
