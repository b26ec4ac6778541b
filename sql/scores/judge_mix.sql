-- One row per period and judge: whose verdicts the period's score is made of.
-- arguments: period := 'week', "by" := null, since := null, until := null, filters := []
select
    starts_on as period,
    split,
    judge as scored_by,
    count(*) as scored,
    count(*) / sum(count(*)) over (partition by starts_on, split) as share,
    avg(score_final) as score_final,
    bool_or(is_provisional) as is_provisional
from sliced('target_facts', period, "by", since, until, filters) as chosen
where chosen.score_final is not null
group by starts_on, split, judge
order by starts_on, split, judge
