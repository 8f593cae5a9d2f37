"""Train on the past and test on what follows, in windows of rows or of the calendar."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from foldwise.contract.problems import Refusal
from foldwise.planning.clock import Instants
from foldwise.planning.cut import Cut
from foldwise.planning.durations import DAY, Duration
from foldwise.planning.folds import Folds, Integers, Windows
from foldwise.planning.wording import counted


class Window(NamedTuple):
    """Test rows, as positions in time order, and the instant at which their window opens."""

    start: int
    stop: int
    opens: Any = None


def time_series_split(cut: Cut) -> Folds:
    timeline = Timeline(cut)
    return timeline.folds(timeline.calendar() if cut.config.test_duration else timeline.by_rows())


@dataclass(frozen=True, eq=False)
class Timeline:
    """The rows of a cut, which are in time order."""

    cut: Cut

    def by_rows(self) -> list[Window]:
        cut, count = self.cut, len(self.cut.rows)
        size, gap = cut.config.test_size or count // (cut.n_folds + 1), cut.config.gap or 0
        first = count - cut.n_folds * size
        if size == 0 or first <= gap:
            raise self._too_few_rows(gap)
        return [Window(start, start + size) for start in range(first, count, size)]

    def calendar(self) -> list[Window]:
        """Windows counted back from the end of the day, hour or minute that has the last row."""
        length = self._duration("test_duration")
        end = (int(self._instants[-1]) // length.unit + 1) * length.unit
        edges = [length.before(end, times) for times in range(self.cut.n_folds, -1, -1)]
        return [Window(self._at(opens), self._at(ends), opens) for opens, ends in pairwise(edges)]

    def folds(self, windows: Sequence[Window]) -> Windows:
        """Give each test window the training rows that the settings allow."""
        cut, bounds, tied = self.cut, [], []
        for number, window in enumerate(windows, 1):
            start, stop = self._training(window)
            untied = max(start, self._before_ties(stop, window.start, number))
            bounds.append((start, untied, window.start, window.stop))
            tied.append(stop - untied)
        known_from: Integers = np.empty(0, np.uint8)
        if cut.roles.label_ends is not None:
            openings = [self._opening(window) for window in windows]
            known_from = np.searchsorted(openings, cut.roles.label_ends.take(cut.rows), "right")
        narrow = known_from.astype(np.min_scalar_type(len(windows)))
        return Windows(cut.rows, np.array(bounds), np.array(tied), narrow)

    def _training(self, window: Window) -> tuple[int, int]:
        config = self.cut.config
        stop = max(0, window.start - (config.gap or 0))
        closes = None if config.gap else window.opens
        if config.gap_duration:
            closes = self._duration("gap_duration").before(int(self._opening(window)))
            stop = self._at(closes)
        if config.max_train_duration:
            length = self._duration("max_train_duration")
            closes = self._instants[stop] if closes is None else closes
            return self._at(length.before(int(closes))), stop
        return max(0, stop - (config.max_train_size or stop)), stop

    def _before_ties(self, stop: int, test_start: int, number: int) -> int:
        """Where training must stop if it is to share no timestamp with the test rows."""
        rows, clock = self.cut.rows, self.cut.roles.clock
        if clock is None or stop == 0 or test_start == len(rows):
            return stop
        rank = int(clock.ranks[rows[test_start]])
        if rank == clock.never or clock.ranks[rows[stop - 1]] < rank:
            return stop
        if self.cut.config.time_ties == "reject":
            detail = (
                f"One timestamp cannot be on both sides, but {self.cut.label.format(number)} would "
                f"train and test on rows where `{clock.name}` is {clock.moment(rank)}. Set "
                "`time_ties` to `exclude` to leave the tied rows out of training."
            )
            raise Refusal("tied_timestamps", detail, "/cv_config/time_ties")
        return clock.first_at(rows, rank)

    def _opening(self, window: Window) -> Any:
        return self._instants[window.start] if window.opens is None else window.opens

    def _at(self, instant: int) -> int:
        return int(np.searchsorted(self._instants, instant))

    @cached_property
    def _instants(self) -> Instants:
        assert self.cut.roles.clock is not None
        return self.cut.roles.clock.instants(self.cut.rows)

    def _duration(self, setting: str) -> Duration:
        clock, text = self.cut.roles.clock, getattr(self.cut.config, setting)
        assert clock is not None
        duration = Duration.parse(text, setting)
        if not clock.is_calendar:
            fault = f"`{clock.name}` holds numbers. Use a clock of dates, or count in rows"
        elif clock.column.type == "date" and duration.unit != DAY:
            fault = f"`{clock.name}` holds dates without a time of day. Use whole days"
        elif not any(duration) and setting != "gap_duration":
            fault = "a window must have some length. Use a longer duration"
        else:
            return duration
        detail = f"`{setting}` is `{text}`, but {fault}."
        raise Refusal("invalid_duration", detail, f"/cv_config/{setting}")

    def _too_few_rows(self, gap: int) -> Refusal:
        cut, size = self.cut, self.cut.config.test_size
        if size:
            needed = cut.n_folds * size + gap + 1
        else:
            # The first fold trains on one share of the rows and the remainder, less the gap.
            share = max(1, gap + 1 - cut.n_folds, len(cut.rows) // (cut.n_folds + 1))
            needed = share * (cut.n_folds + 1) + max(0, gap + 1 - share)
        terms = [f"`{cut.setting}` {cut.n_folds:,}"]
        terms += [f"`{name}` {n:,}" for name, n in (("test_size", size), ("gap", gap)) if n]
        remedy = "Use fewer folds, a smaller `test_size` or `gap`, or more rows."
        if cut.setting == "inner_folds" and len(cut.rows) == cut.config.max_train_size:
            remedy = f"Raise `max_train_size` to {needed:,}, or use a smaller `test_size` or `gap`."
        detail = (
            f"Windows with {', '.join(terms)} need {counted(needed, 'row')}, but there are only "
            f"{len(cut.rows):,} in {cut.source}. {remedy}"
        )
        return Refusal("too_few_rows", detail, cut.pointer)
