-- The place of an outcome class from worst to best, and then those that are not scored.
-- function of: outcome_class
select list_position(
    ['contradicted', 'reverted', 'not_achieved', 'partly', 'achieved', 'cannot_verify', 'cancelled', 'replaced'],
    outcome_class
)
