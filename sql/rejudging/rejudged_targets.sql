-- One row per input in each pair of successive runs of the same work. Targets are matched by the input that
-- created them, since their ids start again in every run.
with pairs as (
    select
        work_key,
        conversation,
        lag(run_id) over in_turn as run_before,
        run_id as run_after,
        lag(judge) over in_turn as judge_before,
        judge as judge_after,
        judged_at
    from judged_work
    where judgments > 1
    window in_turn as (partition by work_key order by judgment)
    qualify judgment > 1
),

earlier as (select run_after, rejudged_scores.* from pairs inner join rejudged_scores on run_before = run_id),

later as (select run_after, rejudged_scores.* from pairs inner join rejudged_scores on run_after = run_id)

select
    pairs.* exclude (work_key),
    input,
    earlier.run_id is not null and later.run_id is not null as is_matched,
    earlier.score as score_before,
    later.score as score_after,
    later.score - earlier.score as difference,
    earlier.achieved_share != later.achieved_share as is_flipped
from earlier
full join later using (run_after, input)
inner join pairs using (run_after)
