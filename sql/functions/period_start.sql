-- The first day of the day, week (from Monday) or month that holds a day. NULL for the period `all`.
-- function of: grain, calendar_day
select case grain
    when 'day' then calendar_day
    when 'week' then date_trunc('week', calendar_day)::date
    when 'month' then date_trunc('month', calendar_day)::date
    when 'all' then null
    else error('period must be day, week, month or all')
end
