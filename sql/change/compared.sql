-- One row per measure, for a relation of targets with a flag `is_after`: both sides, and the difference
-- with Newcombe's 95% interval, which is built from each side's own. Shares are of tokens.
-- arguments: relation
with measures as (
    select
        is_after,
        conversation,
        unnest([
            { 'place': 1, 'measure': 'score_final', 'score': score_final, 'weight': 1 },
            { 'place': 2, 'measure': 'score_record', 'score': score_record, 'weight': 1 },
            {
                'place': 3, 'measure': 'avoidable_share',
                'score': ratio(avoidable_tokens, tokens - unreviewed_tokens), 'weight': tokens - unreviewed_tokens
            },
            { 'place': 4, 'measure': 'delivered', 'score': (class = 'achieved')::int, 'weight': tokens },
            { 'place': 5, 'measure': 'reviewed', 'score': 1 - ratio(unreviewed_tokens, tokens), 'weight': tokens }
        ], recursive := true)
    from query_table(relation)
),

keyed as (  -- noqa: ST03
    select *, { 'place': place, 'measure': measure, 'is_after': is_after } as key
    from measures
),

sides as (
    select key.place, key.measure, key.is_after, * exclude (key)
    from mean_intervals('keyed')
),

earlier as (
    select * from sides
    where not is_after
),

later as (
    select * from sides
    where is_after
)

select
    measure,
    earlier.mean as before,
    later.mean as after,
    later.mean - earlier.mean as difference,
    difference - sqrt((later.mean - later.low) ** 2 + (earlier.high - earlier.mean) ** 2) as difference_low,
    difference + sqrt((later.high - later.mean) ** 2 + (earlier.mean - earlier.low) ** 2) as difference_high,
    direction(difference_low, difference_high) as direction,
    coalesce(earlier.n, 0) as targets_before,
    coalesce(later.n, 0) as targets_after,
    coalesce(earlier.conversations, 0) as conversations_before,
    coalesce(later.conversations, 0) as conversations_after
from earlier
full join later using (place, measure)
order by place
