-- One row per usable run, with a key for what it saw: its conversation, its head and its talks. Runs that
-- share a key differ only in the judging.
-- cached
with talk_sets as (
    select run_id, bit_xor(md5_number_lower(talk)) as talks_digest
    from talk_standings
    where run_id in (select runs.run_id from runs qualify count(*) over (partition by conversation, head_digest) > 1)
    group by run_id
)

select
    run_id,
    conversation,
    min(run_id) over same_work as work_key,
    row_number() over (same_work order by judged_at, run_id) as judgment,
    count(*) over same_work as judgments,
    judge,
    judged_at,
    worked_on
from runs
left join talk_sets using (run_id)
where is_usable
window same_work as (partition by conversation, head_digest, talks_digest)
