"""Findings about a dataset, a plan or a result."""

from typing import Any, Literal, get_args

from foldwise.contract.base import Record

Severity = Literal["info", "warning", "error"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)


class Check(Record):
    """A finding. Its `code` is stable, and `evidence` holds the numbers behind the message."""

    code: str
    severity: Severity
    message: str
    remedy: str
    evidence: dict[str, Any] = {}


class Audit(Record):
    """A plan's checks, with those that need the feature values."""

    checks: list[Check]
