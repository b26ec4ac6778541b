-- One row per `key` of a relation of `key`, `conversation`, `amount` and `units`: a 95% interval for the sum
-- of amounts over the sum of units. It is a t interval on the logarithm, from how the ratio varies with one
-- conversation left out. A key needs five conversations that have both an amount and a unit.
-- arguments: relation
with clusters as (
    select key, sum(amount)::double as size, sum(units) as parts
    from query_table(relation)
    where amount is not null
    group by key, conversation
),

totals as (
    select key, sum(size) as grand_size, sum(parts) as grand_parts, sum(size) ** 2 / sum(size ** 2) as kish
    from clusters
    group by key
    having count(*) filter (size > 0 and parts > 0) >= 5 and min(size) >= 0 and max(size) < sum(size)
),

spreads as (
    select
        key,
        grand_size / grand_parts as middle,
        (count(*) - 1) * var_pop(ln((grand_size - size) / (grand_parts - parts))) as variance,
        exp(t_quantile(kish - 1) * sqrt(variance)) as factor
    from clusters
    inner join totals using (key)
    group by key, grand_size, grand_parts, kish
)

select key, middle / factor as low, middle * factor as high
from spreads
where isfinite(high)
