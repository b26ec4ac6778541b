-- One row per `key` of a relation of `rejudged_scores` with a flag `is_after`: how much higher the later side
-- scores the same work, with a 95% interval over conversations. People re-judge what scored badly, which
-- then rises by chance, so `is_selected` warns when the earlier scores were 8 points and 2.33 standard errors
-- from what that judge gave the other work of their week.
-- arguments: relation
with matched as (
    select
        key,
        conversation,
        avg(score) filter (not is_after) as earlier,
        avg(score) filter (is_after) as later,
        avg(score - usual_score) filter (not is_after) as unusual,
        bool_or(is_after) and bool_or(not is_after) as is_matched,
        avg(achieved_share) filter (not is_after) - avg(achieved_share) filter (is_after) as fewer_achieved
    from query_table(relation)
    group by key, conversation, work_key, input, case when input is null then run_id end
    window same_work as (partition by key, work_key)
    qualify bool_or(bool_or(is_after)) over same_work and bool_or(bool_or(not is_after)) over same_work
),

clusters as (
    select
        key,
        count(later - earlier) as n,
        sum(earlier) filter (later is not null) as earlier_total,
        sum(later - earlier) as shift_total,
        sum(unusual) filter (later is not null) as unusual_total,
        count(*) filter (not is_matched) as unmatched,
        count(*) filter (fewer_achieved > 0) as flipped_down,
        count(*) filter (fewer_achieved < 0) as flipped_up
    from matched
    group by key, conversation
),

means as (
    select key, sum(n) as pairs, sum(shift_total) / sum(n) as shift, sum(unusual_total) / sum(n) as unusual_by
    from clusters
    group by key
)

select
    key,
    count(*) filter (n > 0) as conversations,
    pairs::bigint as pairs,
    sum(unmatched)::bigint as unmatched,
    sum(flipped_down)::bigint as flipped_down,
    sum(flipped_up)::bigint as flipped_up,
    sum(earlier_total) / pairs as score_before,
    sum(earlier_total) / pairs + shift as score_after,
    shift,
    shift - least(1.96 * cluster_error(shift_total - n * shift, pairs), 1 + shift) as shift_low,
    shift + least(1.96 * cluster_error(shift_total - n * shift, pairs), 1 - shift) as shift_high,
    coalesce(abs(unusual_by) >= greatest(0.08, 2.33 * cluster_error(unusual_total - n * unusual_by, pairs)), false)
        as is_selected
from clusters
inner join means using (key)
group by key, pairs, shift, unusual_by
