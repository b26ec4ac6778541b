-- One row per anchor check, beside its baseline: the first complete check of its version. The judge has
-- drifted when it agrees with `min_drop` points fewer of the anchors and `min_flips` of them have flipped.
-- arguments: min_drop := 15, min_flips := 2
with checks as (
    select
        anchor_set,
        set_version,
        check_id,
        checked_at,
        check_number,
        count(*) as anchors,
        count(*) filter (verdict = 'error') as errors,
        errors = 0 as is_complete,
        count(*) filter (verdict = expected) as agreed,
        avg((verdict = 'pass')::int) filter (expected = 'pass' and verdict != 'error') as agreement_on_passes,
        avg((verdict = 'fail')::int) filter (expected = 'fail' and verdict != 'error') as agreement_on_fails,
        avg((verdict = 'pass')::int) filter (verdict != 'error') as judge_passes,
        avg((expected = 'pass')::int) filter (verdict != 'error') as person_passes,
        max(judge) as judge,
        nullif(array_to_string(list_sort(list_distinct(list(model))), ', '), '') as model,
        sum(cost_usd) as cost_usd
    from anchor_verdicts
    group by anchor_set, set_version, check_id, checked_at, check_number
),

baselines as (
    select * from checks
    where is_complete
    qualify check_number = min(check_number) over (partition by anchor_set, set_version)
),

flips as (
    select
        anchor_set,
        set_version,
        later.check_id,
        list(anchor order by anchor) as flipped_anchors,
        sum(case when later.verdict = 'fail' then 1 else -1 end) as net_fails
    from anchor_verdicts as later
    inner join anchor_verdicts as earlier using (anchor_set, set_version, anchor)
    inner join baselines using (anchor_set, set_version)
    where earlier.check_id = baselines.check_id and later.verdict not in (earlier.verdict, 'error')
    group by anchor_set, set_version, later.check_id
)

select
    checks.* exclude (check_number, judge_passes, person_passes),
    checks.errors / checks.anchors as error_rate,
    ratio(checks.agreed, checks.anchors - checks.errors) as agreement,
    1 - ratio(
        1 - ratio(checks.agreed, checks.anchors - checks.errors),
        checks.judge_passes + checks.person_passes - 2 * checks.judge_passes * checks.person_passes
    ) as kappa,
    baselines.check_id as baseline_check_id,
    baselines.agreed as baseline_agreed,
    baselines.agreed / baselines.anchors as baseline_agreement,
    baselines.model as baseline_model,
    baselines.agreed / baselines.anchors - min_drop / 100 as threshold,
    coalesce(len(flipped_anchors), 0) as flipped,
    coalesce(flipped_anchors, []) as flipped_anchors,
    case when net_fails > 0 then 'stricter' when net_fails < 0 then 'laxer' end as leaning,
    checks.is_complete
    and (baselines.agreed - checks.agreed) * 100 >= min_drop * checks.anchors
    and coalesce(len(flipped_anchors), 0) >= min_flips as is_drift,
    coalesce(is_shift, false) as is_shift,
    shift_evidence,
    shift_began_at,
    case
        when checks.anchors < 20 then 'too few anchors'
        when count(answered_checks) over (partition by anchor_set, set_version order by checks.check_number) < 7
            then 'too few checks'
        else 'enough'
    end as shift_power
from checks
left join judge_shifts using (anchor_set, set_version, check_id)
left join flips using (anchor_set, set_version, check_id)
left join baselines using (anchor_set, set_version)
order by checks.anchor_set, checks.checked_at, checks.check_id
