"""Progress on stderr, if that is a terminal. Activities that overlap share one display."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from foldwise.contract.jobs import Job

if TYPE_CHECKING:
    from rich.progress import Progress

Watcher = Callable[[Job], object]

_changing = threading.Lock()


def on_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


@contextmanager
def activity(description: str) -> Iterator[Watcher]:
    """A moving bar. It fills as the function that is yielded gets told of a job's state."""
    if not on_terminal():
        yield lambda _: None
        return
    display = _display()
    with _changing:
        task = display.add_task(description, total=None, state="")
        display.start()

    def show(job: Job) -> None:
        done, total = job.progress.completed, job.progress.total
        state = "queued" if job.status == "queued" else f"{done}/{total}"
        display.update(task, completed=done, total=total if done else None, state=state)

    try:
        yield show
    finally:
        with _changing:
            display.remove_task(task)
            if not display.tasks:
                display.stop()


@cache
def _display() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=24, complete_style="cyan", pulse_style="cyan"),
        TextColumn("{task.fields[state]}", markup=False),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # or it would move a pipe's output to stderr
    )
