-- One row: whether a change in final score between two spans of work is the `judge`'s, the `agent`'s, `both`,
-- `no change` or `cannot tell`. Intervals reach 2.33 standard errors to each side. Re-judgments that were picked
-- for their scores settle nothing, and while anchors drift it takes ten to clear the judge.
-- arguments: before_since, before_until, after_since, after_until, filters := [], turn := null
with scores as (
    select * from scaled_scores(before_since, before_until, after_since, after_until, filters, turn)
),

counted as (
    select min(judged_at) as first_at, max(judged_at) as last_at, list(distinct scale) as scales
    from scores
    where is_after is not null
),

repeats as (  -- noqa: ST03
    select scores.* replace (judged_at > min(judged_at) over (partition by work_key) as is_after), 1 as key
    from scores
    cross join counted
    where is_after is null and list_contains(scales, scale)
),

drifting as (
    select coalesce(list_sort(list(distinct anchor_set)), []) as drifting_sets
    from judge_drift
    cross join counted
    where (is_drift or is_shift) and checked_at between first_at and last_at
),

evidence as (
    select
        *,
        sqrt(judge_variance + offset_variance) as judge_error,
        sqrt(agent_variance + offset_variance) as agent_error,
        rejudged > 0 and coalesce((select bool_or(is_selected) from paired_shift('repeats')), false) as is_selected
    from change_parts('scores')
    cross join drifting
),

states as (
    select
        *,
        case
            when is_selected then 'unclear'
            when len(drifting_sets) > 0 and rejudged < 10 and abs(judge_part) < 0.05 then 'unclear'
            else movement(judge_part, judge_error)
        end as judge_state,
        case when is_selected then 'unclear' else movement(agent_part, agent_error) end as agent_state,
        -- Offsets vary by about 20 points a conversation, until enough have been measured to know better.
        case
            when rejudged >= 10 and not is_selected then offset_variance * rejudged
            else 0.04 * squared_share_change
        end / least(spare_variance(judge_part, judge_variance), spare_variance(agent_part, agent_variance)) as wanted
    from evidence
),

answered as (
    select
        *,
        case concat_ws(' ', judge_state, agent_state)
            when 'moved moved' then 'both'
            when 'moved steady' then 'judge'
            when 'steady moved' then 'agent'
            when 'steady steady' then 'no change'
            else 'cannot tell'
        end as answer,
        case
            when answer = 'cannot tell' and wanted between 0 and 1e5 and change is not null
                then greatest(ceil(wanted) - case when is_selected then 0 else rejudged end, 10)::bigint
        end as rejudgments_needed
    from states
)

select
    answer,
    before,
    after,
    change,
    change - 2.33 * sqrt(change_variance) as change_low,
    change + 2.33 * sqrt(change_variance) as change_high,
    judge_part,
    judge_part - 2.33 * judge_error as judge_part_low,
    judge_part + 2.33 * judge_error as judge_part_high,
    judge_state,
    agent_part,
    agent_part - 2.33 * agent_error as agent_part_low,
    agent_part + 2.33 * agent_error as agent_part_high,
    agent_state,
    rejudged,
    is_selected,
    drifting_sets,
    rejudgments_needed,
    rejudgments_needed * (select avg(summary_judging_reported_usd) from headers) as rejudgments_usd
from answered
