-- What an interval around a difference allows one to say.
-- function of: lowest, highest
select case
    when lowest > 0 then 'up'
    when highest < 0 then 'down'
    when lowest is not null then 'no clear change'
    else 'cannot tell'
end
