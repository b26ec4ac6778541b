"""One chart for each question that a `Lake` answers, and the HTML report.

A function takes the lake, then the arguments of the `Lake` method of its name, and returns an Altair chart:

    sj.charts.score_trend(lake, "month", by="source").save("scores.png")
"""

from sjanalytics.charts.attribution import explain_change, judge_offsets
from sjanalytics.charts.change import compare_groups, compare_periods
from sjanalytics.charts.drift import anchor_verdicts, judge_drift
from sjanalytics.charts.findings import finding_trend, troubled_files
from sjanalytics.charts.judge import judge_bill, judge_health, trust
from sjanalytics.charts.jupyter import enable
from sjanalytics.charts.page import report
from sjanalytics.charts.sampling import scorecard
from sjanalytics.charts.scores import claim_accuracy, outcome_mix, score_trend, verdict_basis
from sjanalytics.charts.spend import cost_per_achieved, spend_breakdown, spend_trend
from sjanalytics.charts.waste import (
    avoidable_usage,
    costly_targets,
    rework_causes,
    subtask_usage,
    waste_trend,
)

__all__ = [
    "anchor_verdicts", "avoidable_usage", "claim_accuracy", "compare_groups", "compare_periods",
    "cost_per_achieved", "costly_targets", "enable", "explain_change", "finding_trend", "judge_bill",
    "judge_drift", "judge_health", "judge_offsets", "outcome_mix", "report", "rework_causes", "score_trend",
    "scorecard", "spend_breakdown", "spend_trend", "subtask_usage", "troubled_files", "trust",
    "verdict_basis", "waste_trend",
]  # fmt: skip
