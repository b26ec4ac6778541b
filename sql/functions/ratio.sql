-- A quotient that is NULL when there is nothing to divide by.
-- function of: numerator, denominator
select numerator / nullif(denominator, 0)
