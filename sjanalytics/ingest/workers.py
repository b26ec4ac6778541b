"""Runs shards on all cores, on a caller's executor, or in this process when there is little to do."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from functools import cache
from typing import Self, TypeVar

from sjanalytics.errors import SjError
from sjanalytics.ingest.shard import warm_up
from sjanalytics.tuning import tune_process

Task = TypeVar("Task")
Result = TypeVar("Result")

_RUNS_FOR_A_TASK, _FEWEST_TASKS, _MOST_TASKS = 1_000, 4, 256
_TICK_SECONDS = 0.2


class Workers:
    """This process alone, until `spread` starts one more for each other core. Or a caller's executor."""

    def __init__(self, executor: Executor | None = None) -> None:
        self._executor = executor
        self.are_ours = executor is None
        self._pool: Executor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(wait=True, kill_workers=True)  # type: ignore[call-arg]

    def spread(self) -> None:
        """Start the processes. loky neither forks this one nor runs its main script again."""
        if self._executor is None and (cores := _cores()) > 1:
            from loky import ProcessPoolExecutor

            # Where psutil is installed, loky takes the memory that a large shard needs for a leak.
            warnings.filterwarnings("ignore", "A worker was restarted", module="loky")
            pool = ProcessPoolExecutor(cores - 1, initializer=_start, initargs=(os.getpid(),))
            pool.submit(os.getpid)
            self._pool = self._executor = pool

    def count_for(self, runs: int) -> int:
        """How many shards to work on at once. A caller's executor does not say how large it is."""
        if self.are_ours:
            return _cores() if self._pool else 1
        return min(max(runs // _RUNS_FOR_A_TASK, _FEWEST_TASKS), _MOST_TASKS)

    def run(
        self, work: Callable[[Task], Result], tasks: list[Task], meanwhile: Callable[[], None] = lambda: None
    ) -> Iterator[tuple[Task, Result]]:
        """Each task with its result, as they finish. The caller may add to `tasks` between two of them.

        `meanwhile` is called while others work.
        """
        running: dict[Future[Result], Task] = {}
        own: list[Task] = []
        try:
            while tasks or own or running:
                for number, task in enumerate(tasks):
                    if self._executor and not (self.are_ours and number % _cores() == 0):
                        running[self._executor.submit(work, task)] = task
                    else:
                        own.append(task)
                tasks.clear()
                if running:
                    meanwhile()
                if own:
                    yield own[0], work(own.pop(0))
                for future in wait(running, 0 if own or tasks else _TICK_SECONDS, FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        except BrokenExecutor as error:
            raise SjError(
                "A worker process died, perhaps for want of memory. What was finished is kept; refresh again."
            ) from error
        except Exception as error:
            if self.are_ours or isinstance(error, SjError | OSError):
                raise
            raise SjError(
                f"The workers could not finish a shard ({type(error).__name__}). Check that they and their "
                "scheduler are running, with this version of sjanalytics. "
                "What was finished is kept; refresh again."
            ) from error
        finally:
            if not self.are_ours:
                for future in running:
                    future.cancel()


def _start(coordinator: int) -> None:
    def leave_with_it() -> None:
        while os.getppid() == parent:
            time.sleep(_TICK_SECONDS)
        os._exit(1)

    # Without this a worker would outlive a killed coordinator. Ctrl-C is the coordinator's to handle.
    parent = os.getppid() if os.name == "nt" else coordinator
    threading.Thread(target=leave_with_it, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_process()
    warm_up()


@cache
def _cores() -> int:
    from loky import cpu_count

    return int(cpu_count())
