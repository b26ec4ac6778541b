-- How much variance a part of this size can take on, beyond what it has, before `movement` is unclear.
-- function of: estimate, own_variance
select (greatest(abs(estimate), 0.1 - abs(estimate)) / 2.33) ** 2 - own_variance
