-- One row per piece of evidence cited for a counted target, its verdict, its labels or its findings.
with checked as (
    select
        run_id,
        target,
        unnest(
            [{ 'cited_by': 'achievement', 'item': null::varchar, 'cite': cite }]
            || [{ 'cited_by': 'criterion', 'item': it.id, 'cite': it.cite } for it in criteria]
            || [{ 'cited_by': 'claim', 'item': it.text, 'cite': it.cite } for it in claims]
            || [{ 'cited_by': 'event', 'item': it.id, 'cite': it.cite } for it in events]
            || [{ 'cited_by': 'contradiction', 'item': it.event, 'cite': it.cite } for it in contradictions]
            || [
                { 'cited_by': 'rework', 'item': it.id, 'cite': it.attempt || it.trigger_cite || it.redo }
                for it in rework
            ]
        ) as citing
    from achievements
),

cited as (
    select run_id, target, citing.cited_by, citing.item, unnest(citing.cite) as evidence from checked
    union all
    select run_id, id as target, 'target' as cited_by, null as item, unnest(cite) as evidence from targets
    union all
    select run_id, target, 'label' as cited_by, talk as item, unnest(cite) as evidence from labels
    union all
    select run_id, target, 'finding' as cited_by, at_step as item, unnest(cite) as evidence from findings
)

select
    run_id,
    conversation,
    target,
    worked_on,
    cited_by,
    item,
    evidence.node,
    evidence.ref.seq as ref_seq,
    evidence.ref.row as ref_row,
    evidence.ref.block as ref_block
from cited
inner join target_facts using (run_id, target)
