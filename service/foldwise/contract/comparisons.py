"""Paired comparisons of jobs that ran on the same folds."""

from typing import Annotated

from msgspec import Meta

from foldwise.contract.base import Record, Request
from foldwise.contract.checks import Check
from foldwise.contract.recipes import MetricName
from foldwise.contract.results import Interval


class ComparisonRequest(Request):
    """Jobs to compare. `metric` defaults to the first job's primary metric."""

    job_ids: Annotated[list[str], Meta(min_length=2, max_length=100)]
    metric: MetricName | None = None


class Ranked(Record):
    """A job's place; rank 1 is the best, and equal means share a rank."""

    rank: int
    job_id: str
    mean: float


class PairedDifference(Record):
    """Job `a` minus job `b`, fold by fold. `p_adjusted` is Holm's, over all pairs."""

    a: str
    b: str
    mean_difference: float
    interval: Interval | None = None
    t: float | None = None
    p_value: float | None = None
    p_adjusted: float | None = None


class Comparison(Record):
    """Jobs ranked on one metric, with a corrected t-test for each pair."""

    metric: str
    ranking: list[Ranked]
    pairs: list[PairedDifference]
    checks: list[Check] = []
