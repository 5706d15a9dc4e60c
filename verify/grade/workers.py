"""Processes that can be killed, each under limits of time and memory. Entry: `run_jobs`.

A job is a list of parts, answered one by one. When a part hangs or kills its process, only that part is lost: a fresh
process takes up the rest.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import wait
from typing import Any

from verify.grade.errors import GradeError

Work = Callable[[Any, Sequence[int]], Iterable[Any]]
_START_UP_SECONDS = 600
# Time is counted on the processor, so that a busy machine changes no mark. The clock is only a backstop.
_CLOCK_FACTOR = 1 if sys.platform == "win32" else 8
# Terms are interned for good, so a process is replaced before it has seen enough of them to near its limit.
_JOBS_PER_PROCESS = 500


@dataclass(frozen=True)
class Limits:
    """`seconds` of processor time are for one part of a job, and `megabytes` for one process."""

    seconds: float = 30
    megabytes: int = 1500


@dataclass(frozen=True)
class Failure:
    """Stands in for the answer to a part that was stopped."""

    reason: str


@dataclass
class _Job:
    number: int
    payload: Any
    answers: list[Any] = field(default_factory=list)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _allow(seconds: float) -> None:
    """The signal ends the process even in the middle of a library's own code."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _serve(pipe: Any, prepare: Callable[[], Work], limits: Limits) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    # Standard output may be carrying JSON, and each thread of a solver would take its own share of the memory.
    os.dup2(2, 1)
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1"))
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (limits.megabytes << 20, limits.megabytes << 20))
    try:
        work = prepare()
        pipe.send(None)
        while True:
            job = pipe.recv()
            _allow(limits.seconds)
            for answer in work(*job):
                _allow(limits.seconds)
                pipe.send(answer)
            _allow(0)
    except EOFError:
        return
    except MemoryError:
        reason = f"checking needed more than the limit of {limits.megabytes} MB of memory"
    except Exception as error:
        reason = f"the checker failed ({type(error).__name__}: {str(error)[:200]})"
    pipe.send(Failure(reason))


class _Worker:
    def __init__(self, prepare: Callable[[], Work], limits: Limits) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, prepare, limits), daemon=True)
        self.process.start()
        theirs.close()
        self.job: _Job | None = None
        self.jobs_done = 0
        self.too_slow = Failure(f"checking took longer than the time limit of {limits.seconds:g} s")
        self.deadline = time.monotonic() + _START_UP_SECONDS

    def receive(self) -> Any:
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            self.process.join(5)
            if sys.platform != "win32" and self.process.exitcode == -signal.SIGPROF:
                return self.too_slow
            return Failure("the checker's process died, most likely for lack of memory")

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def run_jobs(
    prepare: Callable[[], Work], payloads: Sequence[Any], parts: int, workers: int, limits: Limits
) -> Iterator[tuple[int, list[Any]]]:
    """Each payload's position and the answers to its parts, as it is finished.

    `prepare` runs once in each process, outside the time limit, and gives the function that answers chosen parts.
    """
    waiting = deque(_Job(number, payload) for number, payload in enumerate(payloads))
    running: list[_Worker] = []
    try:
        while waiting or any(worker.job for worker in running):
            while len(running) < workers and len(waiting) > sum(not worker.job for worker in running):
                running.append(_Worker(prepare, limits))
            patience = min(worker.deadline for worker in running) - time.monotonic()
            ready = wait([worker.pipe for worker in running], max(patience, 0))
            for worker in list(running):
                if worker.pipe in ready:
                    answer = worker.receive()
                elif time.monotonic() >= worker.deadline and not worker.pipe.poll():
                    answer = worker.too_slow
                else:
                    continue
                job, failed = worker.job, isinstance(answer, Failure)
                if job:
                    job.answers.append(answer)
                    if len(job.answers) == parts:
                        worker.job, worker.jobs_done = None, worker.jobs_done + 1
                        yield job.number, job.answers
                    elif failed:
                        waiting.appendleft(job)
                elif failed:
                    raise GradeError(f"grading could not start: {answer.reason}")
                if failed or (not worker.job and (not waiting or worker.jobs_done >= _JOBS_PER_PROCESS)):
                    worker.stop()
                    running.remove(worker)
                    continue
                if not worker.job:
                    worker.job = waiting.popleft()
                    with suppress(OSError):  # A process that has died is noticed when its pipe is next read.
                        worker.pipe.send((worker.job.payload, range(len(worker.job.answers), parts)))
                worker.deadline = time.monotonic() + _CLOCK_FACTOR * limits.seconds
    finally:
        for worker in running:
            worker.stop()
