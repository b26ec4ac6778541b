"""The script that draws a report's charts: Vega, Vega-Lite and Vega-Embed in one.

vl-convert takes over a second to bundle it, and holds the interpreter meanwhile. So another process does
that while the lake is queried, and the result is kept in the user's cache folder.
"""

import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from uuid import uuid4

import vl_convert
from platformdirs import user_cache_path

from sjanalytics.lake import disk

_BUNDLE = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"


@cache
def script() -> Future[str]:
    """Start getting the script, as text that can stand in a `<script>` element."""
    return ThreadPoolExecutor(1).submit(lambda: _kept().decode().replace("</script", "<\\/script"))


def _kept() -> bytes:
    path = user_cache_path("sjanalytics") / f"vega-{vl_convert.__version__}.js"  # type: ignore[attr-defined]
    with suppress(OSError):
        return path.read_bytes()
    bundle = _bundled()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{uuid4().hex}")
        disk.write_flushed(partial, bundle)
        os.replace(partial, path)
    return bundle


def _bundled() -> bytes:
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.run([sys.executable, "-P", "-c", _BUNDLE], capture_output=True, check=True).stdout
    return vl_convert.javascript_bundle().encode()  # type: ignore[call-arg]
