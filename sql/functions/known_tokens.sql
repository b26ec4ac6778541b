-- A count of tokens, or NULL when it is zero only because the usage of its calls is unknown.
-- function of: amount, all_tokens, calls_unknown, is_recorded
select case when is_recorded and (all_tokens != 0 or calls_unknown = 0) then amount end
