-- One row per sub-task whose talk counts in its run. Only one that a talk started has tokens, which
-- include those of the sub-tasks under it. They are a second look at calls that `spend` already has.
with recursive lineage as (
    select run_id, id, parent as ancestor
    from subtasks
    union
    select lineage.run_id, lineage.id, subtasks.parent as ancestor
    from lineage
    inner join subtasks on lineage.run_id = subtasks.run_id and lineage.ancestor = subtasks.id
),

rooted as (
    select lineage.run_id, id, bool_or(is_counted) as is_counted, max(to_at) as ends_at
    from lineage
    inner join talk_standings on lineage.run_id = talk_standings.run_id and ancestor = talk
    group by lineage.run_id, id
),

subtask_costs as (
    select run_id, id, tokens, money
    from known_costs
    where stage = 'close' and scope = 'subtask'
)

select
    subtasks.run_id,
    conversation,
    subtasks.id as subtask,
    local_day(coalesce(ends_at, worked_at)) as worked_on,
    dispatch,
    report,
    subtasks.use,
    outcome,
    work,
    tokens,
    money,
    currency,
    note
from subtasks
inner join runs using (run_id)
left join rooted using (run_id, id)
left join subtask_costs using (run_id, id)
left join intact_runs using (run_id)
where coalesce(is_counted, intact_runs.run_id is not null)
