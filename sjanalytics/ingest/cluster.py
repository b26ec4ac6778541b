"""Connects to a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from sjanalytics.errors import UsageError, needing_extra

_CONNECT_SECONDS = 10


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """An executor on the scheduler at `address`. Dask runs a shard again if its worker dies."""
    with needing_extra("dask"):
        from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise UsageError(
            "No Dask scheduler answers at that address. It looks like tcp://host:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise UsageError("The Dask scheduler has no workers. Start some with `dask worker`.") from None
        yield client.get_executor(pure=False)
