-- One row per anchor check with any verdict: a sequential test on each anchor's own history. It flags when the
-- evidence reaches 1,000 and stays there with any one of the last seven checks left out, so one bad day is no shift.
-- cached
with checks as (
    select
        anchor_set, set_version, check_id, check_number, checked_at,
        row_number() over (order by anchor_set, set_version, check_number) as check_key,
        row_number() over (partition by anchor_set, set_version order by check_number) as answered_checks
    from anchor_verdicts
    where verdict != 'error'
    group by anchor_set, set_version, check_id, check_number, checked_at
),

tallies as (
    select
        check_key,
        (sum((verdict = 'pass')::int) over so_far)::int as all_passed,
        (sum((verdict != 'error')::int) over so_far)::int as all_answered,
        (string_agg(case when verdict = 'pass' then '1' else '0' end, '') over last_eight)::bit::int as passed,
        (string_agg(case when verdict = 'error' then '0' else '1' end, '') over last_eight)::bit::int as answered
    from anchor_verdicts
    inner join checks using (anchor_set, set_version, check_number)
    window
        so_far as (partition by anchor_set, set_version, anchor order by check_number),
        last_eight as (so_far rows between 7 preceding and current row)
),

-- An anchor that never changed is no evidence either way.
histories as (
    select *, -1 as left_out
    from tallies
    where all_passed not in (0, all_answered)
),

whole as (select * from shift_evidence('histories')),

suspects as (  -- noqa: ST03
    select histories.* replace (gaps.gap as left_out)
    from histories
    cross join range(7) as gaps (gap)
    inner join whole using (check_key)
    where whole.evidence >= 1000
),

robust as (
    select check_key
    from shift_evidence('suspects')
    group by check_key
    having min(evidence) >= 1000
)

select
    checks.* exclude (check_key, check_number, checked_at),
    coalesce(whole.evidence, 1) as shift_evidence,
    robust.check_key is not null as is_shift,
    began.checked_at as shift_began_at
from checks
left join whole on checks.check_key = whole.check_key
left join robust on checks.check_key = robust.check_key
left join checks as began
    on began.check_key = robust.check_key - least(whole.likeliest_length, checks.answered_checks) + 1
