-- One row per target of every run and input that created it. Inputs keep their ids from run to run.
with acted as (
    select run_id, node as input, unnest(actions) as effect
    from inputs
)

select distinct run_id, input, effect.target
from acted
where effect.action = 'create'
