"""A progress bar on standard error, which appears only in a terminal and only once a run has proved long."""

import sys
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE_SECONDS = 0.7


class ProgressBar:
    def __init__(self, title: str, total: float) -> None:
        self._title, self._total, self._done = title, total, 0.0
        self._due = time.monotonic() + _PATIENCE_SECONDS if sys.stderr.isatty() else float("inf")
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.erase()

    def advance(self, amount: float) -> None:
        self._done += amount
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=self._done)
        elif time.monotonic() > self._due:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn

            columns = self._title, BarColumn(), TaskProgressColumn()
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(self._title, total=self._total, completed=int(self._done))
            self._bar.start()

    def erase(self) -> None:
        """Make way for other output. The next advance brings the bar back."""
        if self._bar:
            self._bar.stop()
            self._bar = None
