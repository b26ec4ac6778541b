-- Whether more judging can fall in the period that holds a day of judging: it is that of the latest close.
-- function of: grain, judged_on
select judged_on >= (
    select coalesce(period_start(grain, local_day(judged_until)), local_day(judged_until)) from lake_clock
)
