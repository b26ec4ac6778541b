-- The lower (side -1) or upper (side 1) end of Wilson's interval, where width is the quantile squared over n.
-- function of: centre, squared_width, side
select least(1, greatest(
    0,
    (centre + squared_width / 2 + side * sqrt(squared_width * (centre * (1 - centre) + squared_width / 4)))
    / (1 + squared_width)
))
