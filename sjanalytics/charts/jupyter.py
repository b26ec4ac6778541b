"""Makes charts draw in a notebook without a network."""

from typing import Any

import vl_convert

from sjanalytics.charts.quick_altair import alt
from sjanalytics.charts.theme import Spec

# JupyterLab bundles Vega-Lite 5, and draws nothing for the type that Altair 6 announces.
_VEGA_LITE = "application/vnd.vegalite.v5+json"
_SCHEMA = "https://vega.github.io/schema/vega-lite/v5.json"


def enable() -> None:
    """Show every Altair chart in this kernel as an interactive spec for JupyterLab, with a PNG for GitHub.

    This changes Altair's renderer, which is global. `altair.renderers.enable("default")` undoes it.
    """
    alt.renderers.register("sjanalytics", _bundle)
    alt.renderers.enable("sjanalytics")


def _bundle(spec: Spec, **_: Any) -> Any:
    return {
        _VEGA_LITE: spec | {"$schema": _SCHEMA},
        "image/png": vl_convert.vegalite_to_png(spec),
        "text/plain": "<Altair chart>",
    }
