-- Whether a part of a change in score `moved` (5 points or more, and 2.33 standard errors from zero), is
-- `steady` (under 5 points, and 2.33 standard errors short of 10), or is `unclear`.
-- function of: estimate, its_error
select case
    when round(abs(estimate), 9) >= greatest(0.05, 2.33 * its_error) then 'moved'
    when round(abs(estimate), 9) < 0.05 and abs(estimate) + 2.33 * its_error < 0.1 then 'steady'
    else 'unclear'
end
