-- One row: whether a candidate version of an agent is `worse` than the installed one. It compares only
-- samples of the same judge, model, rubric and UTC day of judging, and stays valid when asked every day.
-- arguments: of_agent, installed, candidate
with strata as (
    select
        1 as key,
        count(*) filter (version = installed) as installed_judged,
        count(*) filter (version = installed and verdict = 'pass') as installed_passed,
        count(*) filter (version = candidate) as candidate_judged,
        count(*) filter (version = candidate and verdict = 'pass') as candidate_passed
    from samples
    where agent = of_agent and verdict != 'error'
    group by judge, model, rubric_digest, make_timestamp(epoch_us(judged_at))::date
),

shared as (
    select * from strata
    where installed_judged > 0 and candidate_judged > 0
),

totals as (
    select
        coalesce(sum(installed_judged), 0)::bigint as installed_judged,
        coalesce(sum(installed_passed), 0)::bigint as installed_passed,
        coalesce(sum(candidate_judged), 0)::bigint as candidate_judged,
        coalesce(sum(candidate_passed), 0)::bigint as candidate_passed,
        (select coalesce(max(evidence), 1) from evidence_of_worse('shared')) as evidence
    from shared
)

select
    case
        when evidence >= 20 then 'worse'
        when least(installed_judged, candidate_judged) < 30 then 'too few samples'
        else 'not shown to be worse'
    end as answer,
    *
from totals
