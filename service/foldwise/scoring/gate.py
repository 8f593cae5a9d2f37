"""The caller's pass conditions, applied to a result."""

from collections.abc import Iterator
from math import isclose
from typing import Literal

from foldwise.contract.checks import SEVERITIES, Check
from foldwise.contract.gates import Acceptance, Accepted, Condition, Gate, Verdict
from foldwise.contract.results import Result
from foldwise.scoring.metrics import METRICS

# A condition, and why it failed if it did.
Tested = tuple[Condition, list[str]]


def judge(gate: Gate, result: Result) -> Verdict:
    covering = [(check, _acceptances(check, gate)) for check in result.checks]
    tested = [
        *_bounds(gate, result),
        *([_baseline(result)] if gate.beat_baseline else []),
        _findings(gate, [check for check, acceptances in covering if not acceptances]),
    ]
    return Verdict(
        passed=all(condition.passed for condition, _ in tested),
        reasons=[reason for _, reasons in tested for reason in reasons],
        conditions=[condition for condition, _ in tested],
        accepted=[
            Accepted(code=it.code, column=it.column, reason=it.reason, message=check.message)
            for check, acceptances in covering
            for it in acceptances
        ],
    )


def beats_baseline(result: Result) -> bool | None:
    """Whether the primary metric's mean is strictly better; None if it is undefined."""
    name = result.primary_metric
    mean, baseline = result.aggregated_metrics[name].mean, result.baseline.metrics[name]
    if mean is None or baseline is None:
        return None
    return METRICS[name].oriented(mean - baseline) > 0 and not isclose(mean, baseline)


def against_baseline(result: Result) -> str:
    """Say why a result does not beat its baseline."""
    name = result.primary_metric
    mean, baseline = result.aggregated_metrics[name].mean, result.baseline.metrics[name]
    if mean is None or baseline is None:
        return f"`{name}` has no mean, so it cannot beat the baseline."
    return f"Mean `{name}` is {mean:.6g}, which does not beat the baseline's {baseline:.6g}."


def _bounds(gate: Gate, result: Result) -> Iterator[Tested]:
    for name, bound in gate.min.items():
        yield from _bound("min", name, bound, result)
    for name, bound in gate.max.items():
        yield from _bound("max", name, bound, result)


def _bound(
    kind: Literal["min", "max"], name: str, bound: float, result: Result
) -> Iterator[Tested]:
    limit, side, sign = ("minimum", "below", 1) if kind == "min" else ("maximum", "above", -1)
    places = [("folds", f"Mean `{name}`", "has no mean", result.aggregated_metrics[name].mean)]
    places += [
        (
            f"holdouts.{key}",
            f"The {key} holdout's `{name}`",
            f"is null on the {key} holdout",
            it.metrics[name],
        )
        for key, it in result.holdouts.items()
    ]
    for where, subject, undefined, value in places:
        reasons = []
        if value is None:
            reasons = [f"`{name}` {undefined}, so it cannot meet the {limit} of {bound:g}."]
        # Three folds of 0.7 average to 0.6999999999999998, and do meet a minimum of 0.7.
        elif sign * (value - bound) < 0 and not isclose(value, bound, rel_tol=1e-12):
            reasons = [f"{subject} is {value:.6g}, {side} the {limit} of {bound:g}."]
        condition = Condition(
            condition=kind,
            where=where,
            metric=name,
            bound=bound,
            observed=value,
            passed=not reasons,
        )
        yield condition, reasons


def _baseline(result: Result) -> Tested:
    name = result.primary_metric
    condition = Condition(
        condition="beat_baseline",
        where="folds",
        metric=name,
        bound=result.baseline.metrics[name],
        observed=result.aggregated_metrics[name].mean,
        passed=bool(beats_baseline(result)),
    )
    return condition, [] if condition.passed else [against_baseline(result)]


def _findings(gate: Gate, checks: list[Check]) -> Tested:
    failing = SEVERITIES[SEVERITIES.index(gate.fail_on) :]
    reasons = [
        f"Check `{check.code}` ({check.severity}): {check.message}"
        for check in checks
        if check.severity in failing
    ]
    condition = Condition(
        condition="fail_on",
        where="checks",
        metric=None,
        bound=gate.fail_on,
        observed=max((check.severity for check in checks), key=SEVERITIES.index, default=None),
        passed=not reasons,
    )
    return condition, reasons


def _acceptances(check: Check, gate: Gate) -> list[Acceptance]:
    """Those that let the check through. If it names several columns, each must be accepted."""
    of_code = [it for it in gate.accept if it.code == check.code]
    if general := [it for it in of_code if it.column is None]:
        return general[:1]
    named = check.evidence.get("columns") or [check.evidence.get("column")]
    by_column = {it.column: it for it in of_code}
    return [by_column[name] for name in named] if by_column.keys() >= set(named) else []
