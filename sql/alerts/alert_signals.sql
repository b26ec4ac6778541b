-- One row per anchor check or sample and kind of alert: whether it speaks for that alert, and in what words.
with worded as (
    select
        *,
        format(
            'agrees with {} of {} anchors, against {} at the baseline; flipped{}: {}; model then {}, now {}',
            agreed, anchors, coalesce(baseline_agreed, 0), coalesce(' (' || leaning || ')', ''),
            coalesce(nullif(array_to_string(flipped_anchors, ', '), ''), 'none'),
            coalesce(baseline_model, 'unknown'), coalesce(model, 'unknown')
        ) as account,
        count(*) filter (not is_shift and errors < anchors) over (
            partition by anchor_set, set_version order by checked_at, check_id
        ) as stretch
    from judge_drift
),

verdicts as (
    select distinct anchor_set as subject, checked_at, verdict, is_same_model as is_raised, judge, model from anchors
    union all
    select agent as subject, judged_at as checked_at, verdict, is_same_model as is_raised, judge, model from samples
)

select 'drift' as kind, anchor_set as subject, checked_at, is_drift as is_raised, 'The judge ' || account as detail
from worded
where is_complete
union all
select
    'shift' as kind,
    anchor_set as subject,
    checked_at,
    is_shift as is_raised,
    -- A later check looks back only seven, so the first flag of a stretch knows best when it began.
    'Verdicts changed from '
    || local_day(arg_min(shift_began_at, checked_at) over (partition by anchor_set, set_version, stretch))
    || ' on. The judge ' || account as detail
from worded
where errors < anchors
union all
select
    'judge_same_model' as kind,
    subject,
    checked_at,
    is_raised,
    'The judge ran on the model of the work that it judged, ' || coalesce(model, judge) as detail
from verdicts
where verdict != 'error'
union all
select
    'sample_failed' as kind,
    agent as subject,
    judged_at as checked_at,
    true as is_raised,
    'A sampled job failed' as detail
from samples
where verdict = 'fail'
