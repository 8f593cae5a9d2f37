"""The caller's pass conditions, and the verdict that they give."""

from typing import Annotated, Literal

from msgspec import Meta

from foldwise.contract.base import Record, Request
from foldwise.contract.checks import Severity


class Acceptance(Request):
    """A finding that must not fail the gate, and why. Without `column`, on whichever it names."""

    code: str
    column: str | None = None
    reason: Annotated[str, Meta(pattern=r"\S")]


class Gate(Request):
    """The caller's pass conditions. `min` and `max` bound a metric's mean and each holdout."""

    min: dict[str, float] = {}
    max: dict[str, float] = {}
    beat_baseline: bool = False
    fail_on: Severity = "error"
    accept: list[Acceptance] = []


class Condition(Record):
    """One thing that the gate tested. `where` is `folds`, `checks` or `holdouts.<name>`.

    For `fail_on`, `bound` and `observed` are severities: the latter is the highest not accepted.
    """

    condition: Literal["min", "max", "beat_baseline", "fail_on"]
    where: str
    metric: str | None
    bound: float | str | None
    observed: float | str | None
    passed: bool


class Accepted(Record):
    """A finding that occurred, with the caller's reason for letting it through."""

    code: str
    column: str | None
    reason: str
    message: str


class Verdict(Record):
    """The outcome of the gate, with a reason for each failure."""

    passed: bool
    reasons: list[str]
    conditions: list[Condition] = []
    accepted: list[Accepted] = []
