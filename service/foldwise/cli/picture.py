"""A plan's folds as lines of text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from rich.console import Console, ConsoleOptions
from rich.text import Text

from foldwise.client import Plan

MOST_FOLDS = 12
# Past this many indices, the download would take longer than a picture is worth.
MOST_CELLS = 50_000_000
WIDEST = 72

UNUSED, TRAIN, TEST, HOLDOUT = range(4)
NAMES = ("unused", "train", "test", "holdout")
STYLES = ("dim", "blue", "yellow", "magenta")
BLOCKS, ASCII = "·━█░", ".=#H"


def can_draw(plan: Plan) -> bool:
    return plan.rows * len(plan.folds) <= MOST_CELLS


def roles(plan: Plan, width: int) -> list[list[int]]:
    """For the first folds, the role of the row at each of `width` evenly spaced places.

    Rows are ordered by the first fold that tests them. Those that none tests come before, and
    holdouts after. For a temporal plan, that is their order in time.
    """
    import numpy as np

    last_role = np.full(plan.rows, UNUSED, np.int8)
    trained, tested = [], []
    for train, test in plan.split():
        trained.append(train[last_role[train] == UNUSED])
        tested.append(test[last_role[test] != TEST])
        last_role[trained[-1]], last_role[test] = TRAIN, TEST
    only_trained = np.concatenate(trained)
    only_trained = only_trained[last_role[only_trained] == TRAIN]
    unused = np.flatnonzero(last_role == UNUSED)
    # Unused rows all look alike, so any of them can stand for the holdouts.
    held = sum(holdout.rows for holdout in plan.holdouts.values() if holdout.fraction)
    order = np.concatenate([unused[held:], only_trained, *tested, unused[:held]])
    shown = order[((np.arange(width) + 0.5) * plan.rows / width).astype(int)]

    lines = []
    for train, test in islice(plan.split(), MOST_FOLDS):
        role = np.full(plan.rows, UNUSED, np.int8)
        role[unused[:held]], role[train], role[test] = HOLDOUT, TRAIN, TEST
        lines.append(role[shown].tolist())
    return lines


@dataclass(frozen=True)
class Picture:
    plan: Plan

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> Iterator[Text]:
        marks = ASCII if options.ascii_only else BLOCKS
        lines = roles(self.plan, max(10, min(WIDEST, options.max_width - 6)))
        for number, line in enumerate(lines, 1):
            yield Text.assemble(f"{number:>4}  ", *((marks[role], STYLES[role]) for role in line))
        legend = Text(" " * 6)
        for role in (TRAIN, TEST, UNUSED, HOLDOUT):
            if any(role in line for line in lines):
                legend.append(marks[role], STYLES[role]).append(f" {NAMES[role]}  ", "dim")
        config = self.plan.cv_config
        temporal = "time_series_split" in (config.cv_type, config.cv_nested_type)
        yield legend.append(f"(rows in order of {'time' if temporal else 'test fold'})", "dim")
