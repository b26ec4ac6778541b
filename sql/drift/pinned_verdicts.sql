-- One row per pin and UTC day on which any head of its set was judged whole: the verdict of that day's
-- last run. A pin is an `error` when it was not judged that day, or no single target matches it. A set
-- that is pinned anew gets no more checks of its earlier pins.
with versions as (
    select
        anchor_set,
        pins_version,
        max(pinned_at) as pinned_at,
        lead(max(pinned_at)) over (partition by anchor_set order by max(pinned_at)) as replaced_at
    from pins
    group by anchor_set, pins_version
),

members as (select * from pins inner join versions using (anchor_set, pins_version, pinned_at)),

judgments as (
    select
        anchor_set,
        pins_version,
        members.anchor,
        members.input,
        runs.run_id,
        runs.is_usable,
        runs.judged_at,
        make_timestamp(epoch_us(runs.judged_at))::date as utc_day,
        runs.judge_model,
        -- A run that failed early names no judge, and stays in the history that it interrupted.
        last_value(runs.judge_name ignore nulls) over so_far as judge_name,
        last_value(runs.judge_prompt ignore nulls) over so_far as judge_prompt
    from members
    inner join runs using (conversation, head_digest)
    where not runs.is_windowed and coalesce(runs.judged_at < replaced_at, true)
    window so_far as (partition by anchor_set, pins_version order by runs.judged_at, runs.run_id)
    qualify
        row_number() over (
            partition by anchor_set, pins_version, members.anchor, utc_day order by runs.judged_at desc, runs.run_id
        ) = 1
),

answers as (
    select
        judgments.*,
        concat_ws('-', pins_version, judge_name, judge_prompt[:8]) as set_version,
        case
            when not bool_and(is_usable) or count(*) > 1 then 'error'
            when max(class) = 'achieved' then 'pass'
            when max(class) != 'achieved' then 'fail'
        end as verdict
    from judgments
    left join created_targets using (run_id, input)
    left join outcomes using (run_id, target)
    group by all
),

checks as (
    select anchor_set, pins_version, set_version, utc_day, max(judged_at) as checked_at, max(judge_name) as judge
    from answers
    group by anchor_set, pins_version, set_version, utc_day
)

select
    anchor_set,
    set_version,
    utc_day::varchar as check_id,
    checked_at,
    anchor,
    expected,
    coalesce(verdict, 'error') as verdict,
    judge,
    nullif(judge_model, 'none') as model,
    run_id,
    pinned_at
from checks
inner join members using (anchor_set, pins_version)
left join answers using (anchor_set, pins_version, set_version, utc_day, anchor)
