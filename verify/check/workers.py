"""Spreading jobs over processes, and leaving none behind. Entry: `spread`."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
Progress = Callable[[float], None]

_POLL_SECONDS = 0.1
# In a worker, the count of work done that it shares with its parent.
_done: Any = None


def spread(
    work: Callable[[Job, Progress], Result], jobs: Sequence[Job], sizes: Sequence[int], workers: int, progress: Progress
) -> Iterator[Result]:
    """The results in the order of the jobs, which start largest first. `work` tells its callback of each advance."""
    done, others = multiprocessing.Value("d"), set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, initializer=_start, initargs=(done,)) as pool:
        try:
            order = sorted(range(len(jobs)), key=lambda number: -sizes[number])
            futures = {number: pool.submit(work, jobs[number], _advance) for number in order}
            told = 0.0
            for number in range(len(jobs)):
                while wait([futures[number]], _POLL_SECONDS).not_done:
                    progress((now := done.get_obj().value) - told)
                    told = now
                yield futures.pop(number).result()
        except BaseException:
            # The pool would wait for the jobs that are running.
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _start(done: Any) -> None:
    global _done
    _done = done
    # Ctrl-C reaches every process of the group, and the parent alone answers it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _advance(amount: float) -> None:
    with _done.get_lock():
        _done.value += amount
