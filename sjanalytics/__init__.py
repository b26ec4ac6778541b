"""Score trends, avoidable usage and judge drift across archives of `.sj` judgments.

import sjanalytics as sj

sj.refresh("~/asz-data", lake="lake")
sj.open("lake").score_trend(period="week")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sjanalytics.errors import FormatError, LakeError, SjError, UsageError

if TYPE_CHECKING:
    from sjanalytics import charts
    from sjanalytics.ingest.refresh import refresh
    from sjanalytics.lake.lake import Lake, open
    from sjanalytics.samples import open_samples
    from sjanalytics.sj import read

__version__ = "0.2.0"
__all__ = [
    "FormatError",
    "Lake",
    "LakeError",
    "SjError",
    "UsageError",
    "charts",
    "open",
    "open_samples",
    "read",
    "refresh",
]

# Each name is imported on first use, so that `import sjanalytics` loads no data library.
_HOMES = {"Lake": "lake.lake", "open": "lake.lake", "read": "sj", "refresh": "ingest.refresh"}
_HOMES |= {"open_samples": "samples"}


def __getattr__(name: str) -> Any:
    if name == "charts":
        return import_module("sjanalytics.charts")
    if name in _HOMES:
        return getattr(import_module(f"sjanalytics.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'sjanalytics' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
