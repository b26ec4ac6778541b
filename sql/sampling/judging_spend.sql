-- One row per agent and UTC day: what its anchor checks and samples cost, which its daily budget bounds.
with charges as (
    select anchor_set as agent, checked_at as charged_at, cost_usd, true as is_anchor from anchors
    union all
    select agent, judged_at as charged_at, cost_usd, false as is_anchor from samples
    union all
    select agent, judged_at as charged_at, cost_usd, false as is_anchor from erased_samples
)

select
    agent,
    make_timestamp(epoch_us(charged_at))::date as utc_day,
    sum(cost_usd) as cost_usd,
    coalesce(sum(cost_usd) filter (is_anchor), 0) as anchors_usd
from charges
group by agent, utc_day
