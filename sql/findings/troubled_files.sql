-- One row per file that counted targets touched, the one touched by the most that went wrong first. A
-- target went wrong when it was contradicted, reverted, not achieved or only partly achieved.
-- arguments: period := 'all', "by" := null, since := null, until := null, filters := []
with made as (
    select run_id, target, unnest(operations).id as id
    from outcomes
),

touched as (
    select distinct run_id, target, path
    from made
    inner join operations using (run_id, id)
    where path is not null
)

select
    starts_on as period,
    split,
    path as touched_file,
    count(*) filter (class_rank(class) < class_rank('achieved')) as went_wrong,
    count(*) as targets,
    went_wrong / count(*) as share,
    avg(score_final) as score_final
from touched
inner join sliced('target_facts', period, "by", since, until, filters) using (run_id, target)
group by starts_on, split, path
order by went_wrong desc, share desc, path, starts_on, split
