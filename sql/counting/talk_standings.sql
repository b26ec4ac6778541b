-- One row per talk in every run's ledger. A talk counts in the best-ranked run that has it.
-- cached
with judged_talks as (
    select run_id, costs.id as talk, costs.line, costs.to_at, runs.conversation, runs.rank, runs.judged_at
    from costs
    inner join runs using (run_id)
    where costs.stage = 'ledger' and costs.scope = 'talk'
),

rejudged_talks as (
    select conversation, talk, min(rank) as best_rank, min(judged_at) as first_judged_at
    from judged_talks
    where
        conversation in (
            select runs.conversation from runs
            where runs.rank = 2
        )
    group by conversation, talk
)

select
    run_id,
    talk,
    line,
    to_at,
    rank = coalesce(best_rank, rank) as is_counted,
    coalesce(first_judged_at, judged_at) as first_judged_at
from judged_talks
left join rejudged_talks using (conversation, talk)
