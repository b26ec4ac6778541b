-- One row per two judges that saw the same work, the one who began earlier first: how much higher the
-- second scores it. A judge against itself compares its first judgment of some work with its later ones.
with judges as (
    select judge, min(judged_at) as began_at
    from judged_work
    group by judge
),

rivals as (
    select earlier.judge as judge_before, later.judge as judge_after
    from judges as earlier
    inner join judges as later on (earlier.began_at, earlier.judge) <= (later.began_at, later.judge)
),

numbered as (
    select *, judgment > min(judgment) over (partition by work_key, judge) as is_repeat
    from rejudged_scores
),

sides as (  -- noqa: ST03
    select
        numbered.*,
        { 'judge_before': judge_before, 'judge_after': judge_after } as key,
        case when judge_before = judge_after then is_repeat else judge = judge_after end as is_after
    from numbered
    inner join rivals on judge in (judge_before, judge_after)
)

select key.judge_before, key.judge_after, * exclude (key)
from paired_shift('sides')
order by conversations desc, key.judge_before, key.judge_after
