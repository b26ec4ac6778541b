-- One row per conversation, in an order that `seed` fixes and that ignores the scores: judge the first ones
-- again, at this head, to measure the judge without bias.
-- arguments: seed := 1, since := null, until := null, filters := []
select conversation, head_round, head_digest, judge, worked_on, path
from sliced('runs', 'all', null, since, until, filters)
where is_usable and not is_windowed
qualify rank = min(rank) over (partition by conversation)
order by md5(seed || '/' || conversation)
