"""The script that draws a report's charts: Vega, Vega-Lite and Vega-Embed in one."""

from contextlib import suppress

import vl_convert
from platformdirs import user_cache_path

from sjanalytics.lake import disk


def script() -> str:
    """As text for a `<script>` element. Bundling takes over a second, so the user's cache folder keeps it."""
    path = user_cache_path("sjanalytics") / f"vega-{vl_convert.__version__}.js"  # type: ignore[attr-defined]
    with suppress(OSError):
        return path.read_bytes().decode()
    bundle = vl_convert.javascript_bundle().replace("</script", "<\\/script")  # type: ignore[call-arg]
    with suppress(OSError):
        disk.put_whole(path, bundle.encode())
    return bundle
