"""The checks on how a search went."""

from collections.abc import Iterator
from math import log
from typing import Any

from foldwise.contract.checks import Check
from foldwise.contract.recipes import Range, Tuning
from foldwise.contract.results import NestedFold, Result, SearchResult
from foldwise.engine.learners import Learner

# The share of a range, at either end, that counts as its edge.
EDGE = 0.05


def had_a_choice(search: SearchResult) -> bool:
    return any(trial.params != search.trials[0].params for trial in search.trials)


def search_checks(result: Result) -> Iterator[Check]:
    if (final := result.tuning) is None:
        return
    if not result.nested_cv and had_a_choice(final):
        yield Check(
            code="selection_bias",
            severity="error",
            message=f"The best of {len(final.trials)} trials was chosen on the same folds that "
            "score it, so these scores are optimistic.",
            remedy="Set `cv_type` to `nested_cv` for an honest estimate.",
            evidence={"trials": len(final.trials)},
        )
    yield from _incomplete([final, *(result.nested_cv.folds if result.nested_cv else ())])


def parameters_at_edge(tuning: Tuning, final: SearchResult, learner: Learner) -> list[Check]:
    return [
        Check(
            code="parameter_at_edge",
            severity="warning",
            message=f"The best `{key}`, {best:g}, is at the edge of the values searched.",
            remedy=f"Search further {'down' if beyond < best else 'up'}.",
            evidence={"parameter": key, "value": best},
        )
        for key, best in final.best_params.items()
        if (beyond := _beyond_edge(key, tuning.search_space[key], final)) is not None
        and learner.accepts(key, beyond)
    ]


def _incomplete(searches: list[SearchResult | NestedFold]) -> Iterator[Check]:
    if short := [len(search.trials) for search in searches if search.cut_short]:
        yield Check(
            code="search_cut_short",
            severity="warning",
            message=f"{len(short)} of {len(searches)} searches stopped before their last "
            f"candidate, one after {min(short)} trials.",
            remedy="Raise the tuning `timeout` or `n_trials`, or search fewer candidates.",
            evidence={"searches": len(short), "fewest_trials": min(short)},
        )
    if errors := [trial.error for search in searches for trial in search.trials if trial.error]:
        yield Check(
            code="failed_trials",
            severity="warning",
            message=f"{len(errors)} trials could not be scored, and so could not win. "
            f"The first: {errors[0]}",
            remedy="See each trial's `error`, and take those values out of `search_space`.",
            evidence={"trials": len(errors)},
        )


def _beyond_edge(key: str, values: list[Any] | Range, search: SearchResult) -> float | None:
    """A value just past the end that the winner sits at, if it sits at one."""
    winners = {
        repr(trial.params[key]) for trial in search.trials if trial.score == search.best_score
    }
    best = search.best_params[key]
    if len(winners) > 1:  # a tie with another value says nothing about going further
        return None
    if isinstance(values, Range):
        low, high, scale = values.low, values.high, log if values.log else float
        place = (scale(best) - scale(low)) / (scale(high) - scale(low))
    elif all(type(value) in (int, float) for value in values) and len(set(values)) > 2:
        low, high = min(values), max(values)
        place = {low: 0.0, high: 1.0}.get(best, 0.5)
    else:
        return None
    if EDGE < place < 1 - EDGE:
        return None
    end, direction = (low, -1) if place <= EDGE else (high, 1)
    if isinstance(low, int) and isinstance(high, int):
        return end + direction
    return end + direction * (abs(end) or 1) * 1e-3
