-- An aggregate: the sum of tokens or money, but NULL rather than zero when calls were left out of it.
-- function of: amount, calls_left_out
select case when sum(amount) != 0 or coalesce(sum(calls_left_out), 0) = 0 then sum(amount) end
