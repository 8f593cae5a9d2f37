"""The caller's pass conditions, applied to a result."""

from collections.abc import Iterator
from math import isclose

from foldwise.contract.checks import SEVERITIES
from foldwise.contract.jobs import Gate
from foldwise.contract.results import Result, Verdict
from foldwise.scoring.metrics import METRICS


def judge(gate: Gate, result: Result) -> Verdict:
    reasons = list(_broken_bounds(gate, result))
    if gate.beat_baseline and not beats_baseline(result):
        reasons.append(against_baseline(result))
    failing = SEVERITIES[SEVERITIES.index(gate.fail_on) :]
    reasons += [
        f"Check `{check.code}` ({check.severity}): {check.message}"
        for check in result.checks
        if check.severity in failing
    ]
    return Verdict(passed=not reasons, reasons=reasons)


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


def _broken_bounds(gate: Gate, result: Result) -> Iterator[str]:
    for kind, side, sign, bounds in (
        ("minimum", "below", 1, gate.min),
        ("maximum", "above", -1, gate.max),
    ):
        for name, bound in bounds.items():
            mean = result.aggregated_metrics[name].mean
            if mean is None:
                yield f"`{name}` has no mean, so it cannot meet the {kind} of {bound:g}."
            # Three folds of 0.7 average to 0.6999999999999998, and do meet a minimum of 0.7.
            elif sign * (mean - bound) < 0 and not isclose(mean, bound, rel_tol=1e-12):
                yield f"Mean `{name}` is {mean:.6g}, {side} the {kind} of {bound:g}."
