-- The rows of a relation that has `run_id` and `worked_on`, within a span of days (both ends included)
-- and some filters. Adds each row's period as `starts_on`, its group as `split`, and `is_provisional`.
-- arguments: relation, period, "by", since, until, filters
with chosen_runs as (
    select
        run_id,
        case coalesce("by"::varchar, 'all')
            when 'all' then 'all'
            when 'source' then source
            when 'judge' then judge
            when 'judge_model' then judge_model
            when 'models' then models
            when 'runtime' then runtime
            when 'reporter' then reporter
            else error('by must be source, judge, judge_model, models, runtime or reporter')
        end as split
    from runs
    where
        case
            when len(filters::varchar[]) = 0 then true
            when
                not list_has_all(
                    ['source', 'judge', 'judge_model', 'models', 'runtime', 'reporter'],
                    [split_part(entry, '=', 1) for entry in filters::varchar[]]
                )
                then error('a filter is KEY=VALUE, and KEY is source, judge, judge_model, models, runtime or reporter')
            else
                passes(filters, 'source', source) and passes(filters, 'judge', judge)
                and passes(filters, 'judge_model', judge_model) and passes(filters, 'models', models)
                and passes(filters, 'runtime', runtime) and passes(filters, 'reporter', reporter)
        end
)

select
    facts.*,
    chosen_runs.split,
    period_start(period, facts.worked_on) as starts_on,
    facts.worked_on >= (
        select coalesce(period_start(period, filling_from), filling_from) from lake_clock
    ) as is_provisional
from query_table(relation) as facts
inner join chosen_runs on facts.run_id = chosen_runs.run_id
where facts.worked_on between coalesce(since::date, '-infinity') and coalesce(until::date, 'infinity')
