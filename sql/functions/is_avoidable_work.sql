-- Whether a label of work counts as waste.
-- function of: work_label
select coalesce(work_label in (
    'avoidable_attempt', 'repeated', 'redundant_delegation', 'repair_own_mistake',
    'misdirected_delegation', 'misled_by_subtask'
), false)
