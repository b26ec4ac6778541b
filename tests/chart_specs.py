"""Reads charts in tests: their rows, their tooltips, and the marks that Vega draws of them."""

import vl_convert

import sjanalytics as sj

NOT_SLICED = {"enable", "report", "compare_groups", "compare_periods"}
NOT_SLICED |= {"anchor_verdicts", "explain_change", "judge_drift", "judge_offsets", "scorecard"}
SLICED = [name for name in sj.charts.__all__ if name not in NOT_SLICED]


def panels(chart):
    return getattr(chart, "vconcat", [chart])


def rows(chart, panel=0):
    return panels(chart)[panel].data["values"]


def tooltips(chart, panel=0):
    """Each row's tooltip, by heading."""
    encodings = (layer.encoding.to_dict(validate=False) for layer in panels(chart)[panel].layer)
    fields = next(encoding["tooltip"] for encoding in encodings if "tooltip" in encoding)
    return [{field["title"]: row[field["field"]] for field in fields} for row in rows(chart, panel)]


def subtitle(chart):
    return " ".join(chart.title.get("subtitle", []))


def drawn(chart, role="mark"):
    """The scene's items of a role, by their type of mark. A line or a band is a list of its points."""
    found = {}

    def visit(node):
        if node.get("role") == role and node["items"]:
            is_path = node["marktype"] in ("line", "area")
            found.setdefault(node["marktype"], []).extend([node["items"]] if is_path else node["items"])
        for item in node.get("items", []):
            visit(item)

    visit(vl_convert.vegalite_to_scenegraph(chart.to_dict(validate=False))["scenegraph"])
    return found
