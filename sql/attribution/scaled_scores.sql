-- One row per counted score of two spans of work (`is_after` is set) and per re-judged score (it is NULL),
-- with the `scale` that it is on. That is its judge. But a judge who gave two thirds of both spans could have
-- changed under its name, so it is two scales, parted on the day `turn`. If that parts nothing, the day is
-- when it first judged the later work.
-- arguments: before_since, before_until, after_since, after_until, filters, turn
with counted as (
    select *, worked_on between after_since::date and after_until::date as is_after
    from sliced('target_facts', 'all', null, null, null, filters)
    where score_final is not null and (is_after or worked_on between before_since::date and before_until::date)
),

shares as (
    select
        judge,
        count(*) / sum(count(*)) over (partition by is_after) as share,
        min(worked_on) as worked_from,
        local_day(min(judged_at)) as first_day,
        local_day(max(judged_at)) as last_day
    from counted
    group by is_after, judge
),

constant_judges as (
    select
        judge,
        case
            when min(turn::date) > min(first_day) and min(turn::date) <= max(last_day) then min(turn::date)
            else arg_max(first_day, worked_from)
        end as turns_on
    from shares
    group by judge
    having count(*) filter (share >= 2 / 3) = 2
),

scores as (
    select conversation, judge, judged_at, is_after, score_final as score
    from counted
    union all by name
    select conversation, judge, judged_at, score, run_id, work_key, input, achieved_share, usual_score
    from rejudged_scores
)

select
    scores.*,
    concat(judge, case when local_day(judged_at) < turns_on then ' before ' else ' from ' end || turns_on) as scale
from scores
left join constant_judges using (judge)
