-- One row per period and judge: whose verdicts the period's score is made of.
-- arguments: period := 'week', "by" := null, since := null, until := null, filters := []
with chosen as (
    select *, (starts_on, split, judge) as key, score_final as score, 1 as weight
    from sliced('target_facts', period, "by", since, until, filters)
    where score_final is not null
),

judges as (
    select key, starts_on, split, judge, bool_or(is_provisional) as is_provisional
    from chosen
    group by key, starts_on, split, judge
)

select
    starts_on as period,
    split,
    judge as scored_by,
    n as scored,
    n / sum(n) over (partition by starts_on, split) as share,
    mean as score_final,
    low as score_final_low,
    high as score_final_high,
    is_provisional
from judges
inner join mean_intervals('chosen') using (key)
order by starts_on, split, judge
