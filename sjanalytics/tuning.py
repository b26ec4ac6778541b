"""Settings for the processes that are ours alone: the command and its workers, never a caller's."""

import atexit
import gc
import os


def tune_process() -> None:
    """Call this before any data library is imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy comes with pyarrow; its threads slow the start
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # so that Arrow reuses what Python frees
    gc.set_threshold(100_000)  # imports make many objects and little garbage
    atexit.register(gc.freeze)  # and none needs collecting at the end
