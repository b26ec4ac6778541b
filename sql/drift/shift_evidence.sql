-- One row per check and `left_out` of a relation of anchor histories: the evidence that verdicts changed
-- within the last seven checks. Bit i of `passed` and `answered` is the check i before this one, and so is the
-- bit `left_out` (-1 for none). While the judge is steady, the evidence averages 1.
-- arguments: relation
with gapped as (
    select *, case when left_out < 0 then 0 else 1 << greatest(left_out, 0) end as gap
    from query_table(relation)
),

windows as (
    select
        gapped.*,
        lengths.length,
        ((1 << case when left_out between 0 and length - 1 then length + 1 else length end) - 1) & ~gap as inside,
        all_passed - bit_count(passed & gap) as k,
        all_answered - bit_count(answered & gap) as t
    from gapped
    cross join range(1, 8) as lengths (length)
),

counts as (
    select *, bit_count(passed & inside)::int as j, bit_count(answered & inside)::int as a
    from windows
),

by_length as (
    select
        check_key,
        left_out,
        length,
        sum(ln(
            0.75 + 0.25 / (least(a, k) - greatest(0, a - (t - k)) + 1)
            * exp(ln_choose(t, a) - ln_choose(k, j) - ln_choose(t - k, a - j))
        )) as ln_evidence
    from counts
    group by check_key, left_out, length
)

select
    check_key,
    left_out,
    avg(exp(least(ln_evidence, 600))) as evidence,
    arg_max(length, (round(ln_evidence, 9), -length)) as likeliest_length
from by_length
group by check_key, left_out
