"""Paired comparisons of results on the same folds."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from foldwise.contract.comparisons import Comparison, PairedDifference, Ranked
from foldwise.contract.problems import Refusal, listing, look_up
from foldwise.contract.results import Result
from foldwise.scoring.aggregation import estimate, values_of
from foldwise.scoring.metrics import METRICS

Facts = dict[str, Callable[[Result], object]]

SAME_DATASET: Facts = {"dataset": lambda result: result.provenance.dataset_id}
MUST_AGREE: Facts = {
    "target": lambda result: result.target_column,
    "task": lambda result: result.task,
    "positive label": lambda result: result.positive_label,
    "weight column": lambda result: result.weight_column,
    "plan fingerprint": lambda result: result.provenance.fingerprint,
}


def compare(results: Sequence[Result], metric: str | None) -> Comparison:
    name = results[0].primary_metric if metric is None else metric
    oriented = look_up("metric", name, METRICS, "/metric").oriented
    means = {}
    for position, result in enumerate(results):
        pointer = f"/job_ids/{position}"
        if result.job_id in means:
            raise _refusal(f"Job `{result.job_id}` is listed twice. List each once.", pointer)
        _require_comparable(results[0], result, pointer)
        means[result.job_id] = _mean(result, name, pointer)

    ranking = [
        Ranked(
            rank=1 + sum(oriented(other) > oriented(mean) for other in means.values()),
            job_id=job_id,
            mean=mean,
        )
        for job_id, mean in means.items()
    ]
    untestable = [check for each in results for check in each.checks if check.code == "no_interval"]
    return Comparison(
        metric=name,
        ranking=sorted(ranking, key=lambda ranked: ranked.rank),
        pairs=_holm([_difference(a, b, name) for a, b in combinations(results, 2)]),
        checks=untestable[:1],
    )


def _refusal(detail: str, pointer: str) -> Refusal:
    return Refusal("not_comparable", detail, pointer)


def _require_comparable(first: Result, result: Result, pointer: str) -> None:
    if any(check.code == "selection_bias" for check in result.checks):
        raise _refusal(
            f"Job `{result.job_id}` chose its parameters on the folds that scored it, so its "
            "scores are optimistic (`selection_bias`). Run it with `nested_cv`.",
            pointer,
        )
    # One table has different ids as a file, as a frame, and with one more feature.
    truth = result.provenance.truth_fingerprint
    same_truth = truth is not None and truth == first.provenance.truth_fingerprint
    for what, of in (MUST_AGREE if same_truth else SAME_DATASET | MUST_AGREE).items():
        if of(result) != of(first):
            raise _refusal(
                f"Compared jobs must have the same {what}, but job `{first.job_id}` has "
                f"`{of(first)}` and job `{result.job_id}` has `{of(result)}`. "
                "Run both on one plan, with the same target settings.",
                pointer,
            )


def _mean(result: Result, metric: str, pointer: str) -> float:
    if metric not in result.aggregated_metrics:
        raise _refusal(
            f"Job `{result.job_id}` did not compute `{metric}`. "
            f"Set `metric` to one that it has: {listing(result.aggregated_metrics)}.",
            pointer,
        )
    mean = result.aggregated_metrics[metric].mean
    if mean is None:
        raise _refusal(
            f"`{metric}` is undefined on some folds of job `{result.job_id}`, so it has no mean. "
            "Compare on another metric.",
            pointer,
        )
    return mean


def _difference(a: Result, b: Result, metric: str) -> PairedDifference:
    ours, theirs = values_of(metric, a.folds), values_of(metric, b.folds)
    differences = np.subtract(ours, theirs)
    pair = PairedDifference(a=a.job_id, b=b.job_id, mean_difference=float(differences.mean()))
    varies = np.ptp(differences) > 1e-12 * np.abs([ours, theirs]).max()
    if not (varies and all(each.aggregated_metrics[metric].interval for each in (a, b))):
        return pair
    test = estimate(differences.tolist(), a.folds)
    return replace(pair, interval=test.interval(), t=test.t, p_value=test.p_value)


def _holm(pairs: list[PairedDifference]) -> list[PairedDifference]:
    tested = sorted((pair.p_value, at) for at, pair in enumerate(pairs) if pair.p_value is not None)
    adjusted, floor = list(pairs), 0.0
    for place, (p_value, at) in enumerate(tested):
        floor = max(floor, min(1.0, (len(tested) - place) * p_value))
        adjusted[at] = replace(pairs[at], p_adjusted=floor)
    return adjusted
