"""Progress, in a notebook or on a terminal's stderr. Activities that overlap share one display."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING

from foldwise.contract.jobs import Job

if TYPE_CHECKING:
    from rich.progress import Progress

Watcher = Callable[[Job], object]

_changing = threading.Lock()


def _on_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def watching(progress: bool | Watcher, model: str | None) -> AbstractContextManager[Watcher | None]:
    """The caller's own function, or a bar if one is wanted and can be shown."""
    if callable(progress):
        return nullcontext(progress)
    if progress and _in_notebook():
        from foldwise.display.notebook import progress_bar

        return progress_bar(model or "predictions")
    return activity(model or "predictions") if progress and _on_terminal() else nullcontext()


@contextmanager
def activity(description: str) -> Iterator[Watcher]:
    """A moving bar. It fills as the function that is yielded gets told of a job's state."""
    if not _on_terminal():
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
