"""A plan's picture as lines of text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rich.console import Console, ConsoleOptions
from rich.text import Text

from foldwise.contract.summaries import Band, Picture

MOST_FOLDS = 12
WIDEST = 72

# Each role has a shape of its own, so that colour is never needed: mark, ASCII mark, style.
LOOKS = {
    "train": ("━", "=", "blue"),
    "test": ("█", "#", "yellow"),
    "gap": ("~", "~", "dim"),
    "validation_holdout": ("▒", "V", "cyan"),
    "test_holdout": ("░", "H", "magenta"),
    "unused": ("·", ".", "dim"),
}
HOLDOUTS = ("test_holdout", "validation_holdout")
ORDERS = {"dataset": "rows as in the file", "group": "rows by group", "time": "rows by time"}


def _lines(bands: Sequence[Band], width: int) -> Iterator[list[str]]:
    """A role for each place of each band. Holdouts are placed once, so that they stay put."""
    holdouts = _in_turns(
        {"": sum(_in_folds(shares).values())} | {it: shares[it] for it in shares if it in HOLDOUTS}
        for shares in _places(bands[0], width)
    )
    free = [place for place, role in enumerate(holdouts) if not role]
    for band in bands:
        places, line = _places(band, width), list(holdouts)
        roles = _in_turns(_in_folds(places[place]) or places[place] for place in free)
        for place, role in zip(free, roles, strict=True):
            line[place] = role
        if "test" not in line:  # however few its rows, a fold has them
            line[max(range(width), key=lambda place: places[place].get("test", 0))] = "test"
        yield line


def _in_folds(shares: dict[str, float]) -> dict[str, float]:
    return {role: rows for role, rows in shares.items() if role not in HOLDOUTS}


def _in_turns(places: Iterable[dict[str, float]]) -> list[str]:
    """Give each place to the role in it that has so far been drawn least for its rows."""
    owed: dict[str, float] = defaultdict(float)
    line = []
    for shares in places:
        for role, rows in shares.items():
            owed[role] += rows
        line.append(max(filter(shares.__getitem__, shares), key=owed.__getitem__))
        owed[line[-1]] -= sum(shares.values())
    return line


def _places(band: Band, width: int) -> list[dict[str, float]]:
    """How many rows of each role lie in each of `width` equal parts."""
    rows = band.edges[-1]
    places: list[dict[str, float]] = [{} for _ in range(width)]
    for stretch, (start, end) in enumerate(pairwise(edge * width for edge in band.edges)):
        for place in range(start // rows, (end - 1) // rows + 1):
            part = (min(end, (place + 1) * rows) - max(start, place * rows)) / (end - start)
            for role, counts in band.counts.items():
                if counts[stretch]:
                    places[place][role] = places[place].get(role, 0) + part * counts[stretch]
    return places


@dataclass(frozen=True)
class Drawing:
    picture: Picture

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> Iterator[Text]:
        marks = {
            role: (plain if options.ascii_only else mark, style)
            for role, (mark, plain, style) in LOOKS.items()
        }
        width, drawn = max(10, min(WIDEST, options.max_width - 6)), set()
        for number, line in enumerate(_lines(self.picture.folds[:MOST_FOLDS], width), 1):
            drawn.update(line)
            yield Text.assemble(f"{number:>4}  ", *(marks[role] for role in line))
        legend = Text(" " * 6)
        for role in filter(drawn.__contains__, LOOKS):
            legend.append(*marks[role]).append(f" {role.replace('_', ' ')}  ", "dim")
        yield legend.append(f"({ORDERS[self.picture.order]})", "dim")
