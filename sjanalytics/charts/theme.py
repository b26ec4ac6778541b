"""The look of every chart.

It is written into each axis, legend and title, not into a `config`, so Altair's global theme stays as it
is and charts can still be joined with `|` and `&`.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

Spec = dict[str, Any]

WIDTH = 620
INK, QUIET, GREY, FAINT = "#1f2933", "#5b6670", "#b8bec4", "#e8ebee"
FADED = 0.45  # the opacity of what is provisional

# After Okabe and Ito's and Paul Tol's palettes. A test keeps them apart for colour-blind readers.
BLUE, SKY, TEAL, INDIGO, SLATE = "#0072b2", "#56b4e9", "#009e73", "#332288", "#686c71"
RED, ORANGE, SAND, PINK, WINE, BROWN = "#d55e00", "#e69f00", "#eedd88", "#cc79a7", "#882255", "#4a2c12"

GROUP_COLOURS = (BLUE, ORANGE, TEAL, PINK, SKY, RED, INDIGO, BROWN, WINE, SLATE)
JUDGE_COLOURS = ("#ddcc77", INDIGO, "#44aa99", WINE, "#999933", "#aa4499", BROWN, "#88ccee")

# The format's labels, in the order in which they stack. Blues are good news, warm colours bad, greys unknown.
LABELS = {
    "outcomes": {
        "achieved": BLUE, "partly": SKY, "not_achieved": ORANGE, "reverted": RED, "contradicted": WINE,
        "cannot_verify": "#22262b", "cancelled": "#786c6c", "replaced": "#a3ab98", "not_judged": "#dde1e4",
    },
    "bases": {
        "person_accepted": BLUE, "observed_result": SKY, "delivered_answer": TEAL, "agent_claim_only": ORANGE,
    },
    "work": {
        "useful": BLUE, "exploration": SKY, "verification": TEAL, "rework_requirement_change": INDIGO,
        "avoidable_attempt": ORANGE, "repair_own_mistake": WINE, "misdirected_delegation": PINK,
        "misled_by_subtask": BROWN, "redundant_delegation": SAND, "repeated": RED,
        "not_reviewed": GREY, "outside_targets": SLATE,
    },
    "culprits": {"main": RED, "subtask": INDIGO},
    "causes": {"agent_error": RED, "requirement_change": INDIGO},
    "uses": {"used": BLUE, "unused": ORANGE, "misled": BROWN},
    "tokens": {"output": INDIGO, "input": TEAL, "cache_write": BLUE, "cache_read": SKY},
    "stages": {
        "targets": INDIGO, "achievement": BLUE, "subtasks": TEAL, "efficiency": ORANGE, "reference": SKY,
        "divergence": PINK, "regroup": SAND, "asz": SLATE,
    },
    "endings": {"failed": RED, "partial": SAND},
}  # fmt: skip
_COLOURS = {label: colour for kind in LABELS.values() for label, colour in kind.items()} | {"unknown": GREY}

TITLE: Spec = {
    "anchor": "start", "frame": "bounds", "offset": 14, "fontSize": 16, "color": INK,
    "subtitleFontSize": 11.5, "subtitleColor": QUIET, "subtitlePadding": 6, "subtitleLineHeight": 15,
}  # fmt: skip
PANEL_TITLE: Spec = {"anchor": "start", "frame": "group", "fontSize": 12, "color": INK, "limit": WIDTH}
_GUIDE: Spec = {
    "labelFontSize": 11, "labelColor": QUIET, "titleFontSize": 11, "titleColor": QUIET,
    "titleFontWeight": "normal",
}  # fmt: skip
LEGEND: Spec = _GUIDE | {"labelColor": INK, "labelLimit": 220, "symbolOpacity": 1}
VALUE_AXIS: Spec = _GUIDE | {
    "domain": False,
    "ticks": False,
    "labelPadding": 6,
    "gridColor": FAINT,
    "tickCount": 5,
}
PERIOD_AXIS: Spec = _GUIDE | {"domainColor": GREY, "tickColor": GREY, "labelAngle": 0, "titlePadding": 8}
NAME_AXIS: Spec = _GUIDE | {
    "domain": False, "ticks": False, "title": None, "labelColor": INK, "labelPadding": 8, "labelLimit": 340,
}  # fmt: skip


def label_colours(labels: Iterable[str]) -> dict[str, str]:
    """The colour of each label, in stacking order. One that is not listed takes a spare colour."""
    present = set(labels)
    known = {label: colour for label, colour in _COLOURS.items() if label in present}
    spare = [colour for colour in GROUP_COLOURS if colour not in known.values()]
    return known | dealt(present - known.keys(), spare or GROUP_COLOURS)


def dealt(names: Iterable[str], palette: Sequence[str]) -> dict[str, str]:
    """A palette dealt out to names in alphabetical order."""
    return dict(zip(sorted(names), cycle(palette)))


def coloured(field: str, title: str, colours: Mapping[str, str], **legend: Any) -> Spec:
    """A colour channel that has a legend."""
    return {
        "field": field,
        "type": "nominal",
        "scale": {"domain": list(colours), "range": list(colours.values())},
        "legend": LEGEND | {"title": title} | legend,
    }
