"""The terminal's views as HTML, and a progress bar that needs no widget."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape

from rich.console import Console, RenderableType
from rich.terminal_theme import TerminalTheme

from foldwise.client.progress import Watcher
from foldwise.contract.jobs import Job
from foldwise.display.terminal import LOG_WIDTH, print_parts

# Colours that read on both a light and a dark page. Plain text keeps the page's own.
_COLOURS = ["808080", "d64545", "2f9e55", "b7791f", "3b82c4", "a855c7", "1597a8", "808080"]
_GREY = (128, 128, 128)
_THEME = TerminalTheme(_GREY, _GREY, [(r, g, b) for r, g, b in map(bytes.fromhex, _COLOURS)])
_BLOCK = '<pre style="overflow-x:auto;white-space:pre;line-height:1.4">{code}</pre>'


def as_html(parts: Iterable[RenderableType]) -> str:
    console = Console(file=io.StringIO(), record=True, width=LOG_WIDTH, force_jupyter=False)
    print_parts(console, parts)
    return console.export_html(theme=_THEME, code_format=_BLOCK, inline_styles=True)


@contextmanager
def progress_bar(description: str) -> Iterator[Watcher]:
    from IPython.display import display

    def show(job: Job) -> None:
        done, total = job.progress.completed, job.progress.total
        bar = f'<progress value="{done}" max="{total}"></progress>'
        handle.update({"text/html": f"{escape(description)} {bar} {done}/{total}"}, raw=True)

    handle = display({"text/html": ""}, raw=True, display_id=True)
    try:
        yield show
    finally:
        handle.update({"text/html": ""}, raw=True)
