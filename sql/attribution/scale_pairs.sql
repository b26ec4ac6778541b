-- One row per re-judged input and scale in a relation of `scaled_scores`: its score there, less its score on
-- the reference scale. The reference is the scale that re-judgments tie to most of the change in the mix.
-- Every scale whose `share_change` matters has a row, with no `gap` if nothing ties it to the reference.
-- arguments: relation
with mix as (
    select
        scale,
        count(*) filter (is_after) / sum(count(*) filter (is_after)) over ()
        - count(*) filter (not is_after) / sum(count(*) filter (not is_after)) over () as share_change,
        count(is_after) as scored
    from query_table(relation)
    group by scale
),

rejudged as (
    select conversation, work_key, input, scale, avg(score) as score
    from query_table(relation)
    where is_after is null and score is not null and input is not null
    group by conversation, work_key, input, scale
),

gaps as (
    select base.scale as reference, other.scale, conversation, other.score - base.score as gap
    from rejudged as base
    inner join rejudged as other using (conversation, work_key, input)
    where base.scale != other.scale
),

links as (
    select reference, scale, count(distinct conversation) as conversations
    from gaps
    group by reference, scale
    having count(distinct conversation) >= 10
),

best as (
    select candidates.scale as reference
    from mix as candidates
    cross join mix
    left join links on candidates.scale = links.reference and mix.scale = links.scale
    group by candidates.scale, candidates.scored
    order by
        round(sum((candidates.scale != mix.scale)::int * mix.share_change ** 2 / coalesce(conversations, 0.5)), 12),
        candidates.scored desc,
        candidates.scale asc
    limit 1
)

select mix.scale, share_change, best.reference, conversation, gap
from mix
cross join best
left join gaps on mix.scale = gaps.scale and best.reference = gaps.reference
where mix.scale != best.reference and scored > 0
