-- Money as written. Where none is written it is zero if a priced run spent no token there, else NULL.
-- function of: amount, known_total, is_run_priced
select coalesce(amount, case when is_run_priced and known_total = 0 then 0 end)
