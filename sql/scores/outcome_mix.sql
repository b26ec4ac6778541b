-- One row per period and outcome class: how many counted targets ended that way.
-- arguments: period := 'week', "by" := null, since := null, until := null, filters := []
select
    starts_on as period,
    split,
    coalesce(class, 'not_judged') as class,
    count(*) as targets,
    count(*) / sum(count(*)) over (partition by starts_on, split) as share,
    bool_or(is_provisional) as is_provisional
from sliced('target_facts', period, "by", since, until, filters) as chosen
group by starts_on, split, chosen.class
order by starts_on, split, class_rank(chosen.class), class
