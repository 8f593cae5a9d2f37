"""Plans and predictions, summarised so that they can be drawn however many rows they have."""

from typing import Any, Literal

from foldwise.contract.base import Record
from foldwise.contract.plans import Moment, Plan


class Band(Record):
    """One fold, laid along the picture's rows and cut into stretches at `edges`.

    `counts[role][i]` rows between `edges[i]` and `edges[i + 1]` have that role: `train`, `test`,
    `gap`, `test_holdout`, `validation_holdout` or `unused`. A role with no row is left out.
    """

    fold: int
    edges: list[int]
    counts: dict[str, list[int]]
    inner_splits: list["Band"] = []


class Tick(Record):
    """The clock's value at one position among a picture's rows."""

    position: int
    moment: Moment


class Picture(Record):
    """A plan's first folds, over the rows that have a target, sorted as `order` says."""

    rows: int
    order: Literal["dataset", "group", "time"]
    ticks: list[Tick]
    folds: list[Band]
    final_splits: list[Band]


class Preview(Record):
    """The plan that a request would give, without indices, and its picture."""

    plan: Plan
    picture: Picture


class Points(Record):
    """Points of a chart, in order."""

    x: list[float]
    y: list[float]


class ClassCurves(Record):
    """One class against the rest. Each curve is thinned to some of its own points.

    `roc` has the true against the false positive rate, `precision_recall` precision against recall,
    and `calibration` the class's share against its mean probability, in ten equal bins.
    """

    label: str
    share: float
    roc: Points
    precision_recall: Points
    calibration: Points | None


class Confusion(Record):
    """`cells[actual][predicted]`, in rows or weight. A null label stands for all rarer classes."""

    labels: list[str | None]
    cells: list[list[float]]


class Histogram(Record):
    """The rows, or their weight, between each edge and the next."""

    edges: list[float]
    heights: list[float]


class Charts(Record):
    """What out-of-fold predictions look like: those of one `fold`, or of all if that is null.

    Regression has `sample`, predicted against actual, and `residuals`, actual minus predicted.
    Classification has `confusion` and, if the model ranks rows, `curves`.
    """

    fold: int | None
    rows: int
    confusion: Confusion | None = None
    curves: list[ClassCurves] = []
    sample: Points | None = None
    residuals: Histogram | None = None


class PredictionPage(Record):
    """Predictions in the dataset's order. Pass `next_cursor` as `cursor` to get the next page."""

    items: list[dict[str, Any]]
    total: int
    next_cursor: int | None
