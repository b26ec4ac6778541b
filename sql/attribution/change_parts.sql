-- One row, for a relation of `scaled_scores`: the change in score, the judge's part and the rest, each with
-- its variance. The judge's part is each scale's offset times the change in its share. An offset that
-- fewer than ten conversations measure is taken as zero, give or take 25 points.
-- arguments: relation
with paired as (select * from scale_pairs(relation)),

measured as (
    select scale, share_change, count(gap) as pairs, count(distinct conversation) as linked, avg(gap) as mean_gap
    from paired
    group by scale, share_change
),

residuals as (
    select scale, sum(gap - mean_gap) as residual
    from paired
    inner join measured using (scale)
    group by scale, conversation
),

offsets as (
    select
        scale,
        case when linked >= 10 then mean_gap else 0 end as scale_offset,
        share_change ** 2 * case when linked >= 10 then cluster_error(residual, pairs) else 0.25 end ** 2 as variance
    from measured
    inner join residuals using (scale)
    group by scale, share_change, pairs, linked, mean_gap
),

pieces as (
    select
        is_after,
        conversation,
        unnest(['change', 'judge', 'rest']) as piece,
        unnest([score, coalesce(scale_offset, 0), score - coalesce(scale_offset, 0)]) as amount
    from query_table(relation)
    left join offsets using (scale)
    where is_after is not null
),

clusters as (
    select
        piece,
        is_after,
        sum(sum(amount)) over side / sum(count(*)) over side as mean,
        sum(count(*)) over side as n,
        sum(amount) - count(*) * mean as residual
    from pieces
    group by piece, is_after, conversation
    window side as (partition by piece, is_after)
),

sides as (
    select piece, is_after, mean, count(*) as conversations, cluster_error(residual, n) ** 2 as variance
    from clusters
    group by piece, is_after, mean, n
),

parts as (
    select
        piece,
        max(mean) filter (not is_after) as earlier,
        max(mean) filter (is_after) as later,
        sum(variance) as variance
    from sides
    group by piece
)

select
    max(earlier) filter (piece = 'change') as before,
    max(later) filter (piece = 'change') as after,
    max(later - earlier) filter (piece = 'change') as change,
    max(later - earlier) filter (piece = 'judge') as judge_part,
    max(later - earlier) filter (piece = 'rest') as agent_part,
    max(variance) filter (piece = 'change') as change_variance,
    max(variance) filter (piece = 'judge') as judge_variance,
    max(variance) filter (piece = 'rest') as agent_variance,
    (select coalesce(sum(offsets.variance), 0) from offsets) as offset_variance,
    (select count(distinct conversation) filter (share_change != 0) from paired) as rejudged,
    (select coalesce(sum(share_change ** 2), 0) from measured) as squared_share_change
from parts
