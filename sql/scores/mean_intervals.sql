-- One row per `key` of a relation of `key`, `conversation`, `score` (0 to 1) and `weight`: the mean, with a
-- 95% interval that takes conversations as the independent units. It is Wilson's interval, on the number
-- of independent scores that would vary as much as the means do with one conversation left out.
-- arguments: relation
with clusters as (
    select key, count(*) as scores, sum(weight)::double as size, sum(score * weight) as total
    from query_table(relation)
    where score is not null and weight > 0
    group by key, conversation
),

totals as (
    select key, sum(size) as grand_size, sum(total) as grand_total, sum(size) ** 2 / sum(size ** 2) as kish
    from clusters
    group by key
),

spreads as (
    select
        key,
        sum(scores) as n,
        kish,
        count(*) as conversations,
        least(greatest(grand_total / grand_size, 0), 1) as mean,
        (count(*) - 1) * var_pop(ratio(grand_total - total, grand_size - size)) as variance
    from clusters
    inner join totals using (key)
    group by key, grand_size, kish, grand_total
),

widths as (
    select
        *,
        t_quantile(kish - 1) ** 2
        / case when variance > 1e-18 then least(n, greatest(mean * (1 - mean) / variance, 1e-9)) else kish end as width
    from spreads
)

select
    key,
    n::bigint as n,
    conversations,
    mean,
    wilson_bound(mean, width, -1) as low,
    wilson_bound(mean, width, 1) as high
from widths
