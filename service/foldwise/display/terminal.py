"""Writing to the terminal. Whatever came from a table or a request is shown, never obeyed."""

import io
import json
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from rich.console import Console, ConsoleOptions, RenderableType
from rich.table import Table
from rich.text import Text

# Controls, characters that reorder or hide text, line breaks, and halves of characters.
UNSAFE_CATEGORIES = ("Cc", "Cf", "Zl", "Zp", "Cs")
JOINERS = "\u200c\u200d"  # several scripts spell with them
LOG_WIDTH = 100


def printable(value: object) -> str:
    def is_safe(character: str) -> bool:
        return character in JOINERS or unicodedata.category(character) not in UNSAFE_CATEGORIES

    return "".join(it if is_safe(it) else ascii(it)[1:-1] for it in str(value))


def text(value: object, style: str = "") -> Text:
    return value if isinstance(value, Text) else Text(printable(value), style)


def number(value: float | None) -> str:
    if value is None:
        return "-"
    size = abs(value)
    if size >= 1e9 or 0 < size < 0.001:
        return f"{value:.2e}"
    return f"{value:,.0f}" if size >= 1000 else f"{value:.2f}" if size >= 10 else f"{value:.4f}"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A heading that ends in `>` has its column set to the right."""
    grid = Table(box=None, pad_edge=False, header_style="dim", show_header=any(headings))
    for heading in headings:
        right = heading.endswith(">")
        title = text(heading.removesuffix(">"))
        grid.add_column(title, justify="right" if right else "left", overflow="fold")
    for row in rows:
        grid.add_row(*map(text, row))
    return grid


class Figures:
    """A table whose cells never wrap. Columns that do not fit go below, beside the first again."""

    def __init__(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        self._columns = list(zip(headings, *rows, strict=True))

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        def width(columns: Sequence[Sequence[object]]) -> int:
            return sum(max(text(cell).cell_len for cell in cells) + 2 for cells in columns) - 2

        names, second, *others = self._columns
        parts = [[names, second]]
        for column in others:
            if width([*parts[-1], column]) > options.max_width:
                parts.append([names])
            parts[-1].append(column)
        for place, part in enumerate(parts):
            if place:
                yield Text()
            headings, *rows = zip(*part, strict=True)
            yield table(headings, rows)


def show(parts: Iterable[RenderableType]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    width = None if sys.stdout.isatty() else LOG_WIDTH
    console = Console(width=width)
    console.width = min(console.width, 120)
    print_parts(console, parts)


def print_parts(console: Console, parts: Iterable[RenderableType]) -> None:
    for place, part in enumerate(parts):
        if place:
            console.line()
        console.print(part, markup=False, emoji=False, highlight=False)


def show_json(answer: object) -> None:
    print(json.dumps(msgspec.to_builtins(answer), indent=2), flush=True)
