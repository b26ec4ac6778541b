-- One row per counted target, as in `counted_targets` but without its text, which is slow to read.
select * exclude (standing)
from target_standings
where standing = 'counted'
