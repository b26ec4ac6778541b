-- The day on which a moment falls in the lake's time zone.
-- function of: moment
select case
    when lake_zone() = 'UTC' then make_timestamp(epoch_us(moment))  -- ten times as fast
    else timezone(lake_zone(), moment)
end::date
