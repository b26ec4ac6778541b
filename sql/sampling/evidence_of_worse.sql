-- One row per `key` of a relation of strata, each with `judged` and `passed` for `installed` and `candidate`:
-- the evidence that the candidate passes less often. It multiplies each stratum's likelihood ratio given its
-- totals, and averages over four odds ratios. For an equal candidate it ever reaches 20 at most one time in 20.
-- arguments: relation
with strata as (
    select *, row_number() over () as stratum, installed_passed + candidate_passed as all_passed
    from query_table(relation)
),

possibilities as (
    select
        *,
        unnest(generate_series(
            greatest(0, all_passed - installed_judged)::bigint, least(all_passed, candidate_judged)::bigint
        )) as could_pass
    from strata
),

alternatives as (select unnest([0.75, 0.5, 0.25, 0.1]::double[]) as odds),

terms as (
    select
        key,
        stratum,
        odds,
        ln_choose(candidate_judged, could_pass) + ln_choose(installed_judged, all_passed - could_pass)
        - ln_choose(candidate_judged + installed_judged, all_passed)
        + (could_pass - candidate_passed) * ln(odds) as term
    from possibilities
    cross join alternatives
),

scaled as (
    select *, max(term) over (partition by stratum, odds) as largest
    from terms
),

ratios as (
    select key, odds, -largest - ln(sum(exp(term - largest))) as ln_ratio
    from scaled
    group by key, stratum, odds, largest
),

products as (
    select key, exp(least(sum(ln_ratio), 600)) as product
    from ratios
    group by key, odds
)

select key, avg(product) as evidence
from products
group by key
