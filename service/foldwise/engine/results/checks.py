"""The checks that can only be made once a job has its scores."""

from collections import defaultdict
from collections.abc import Iterator

from foldwise.contract.checks import Check
from foldwise.contract.problems import listing
from foldwise.contract.results import Result, SearchResult
from foldwise.engine.inputs import Inputs
from foldwise.engine.outcomes import FinalOutcome, FoldOutcome
from foldwise.engine.results.search_checks import had_a_choice, search_checks
from foldwise.scoring.gate import against_baseline, beats_baseline
from foldwise.scoring.metrics import METRICS

MOST_WARNINGS = 20


def result_checks(
    inputs: Inputs, result: Result, outcomes: list[FoldOutcome], final: FinalOutcome
) -> list[Check]:
    return [
        *search_checks(result),
        *final.checks,
        *_undefined_metrics(result),
        *_no_predicted_positive(result, outcomes),
        *_no_better_than_baseline(result),
        *_fit_warnings(outcomes, final),
        *_no_interval(inputs, result),
    ]


def why_no_interval(inputs: Inputs, search: SearchResult | None) -> str | None:
    plan = inputs.plan
    if search and not plan.nested and had_a_choice(search):
        return "the parameters were chosen on these folds"
    if plan.temporal:
        return "temporal folds are no random sample: they differ in period and in training size"
    if all(fold.split.test_rows == 1 for fold in plan.summary.folds):
        return "the correction for overlapping training rows does not hold for one-row folds"
    if len(plan.distinct_folds) < 2:
        return "one fold has no spread"
    return None


def _no_interval(inputs: Inputs, result: Result) -> Iterator[Check]:
    if reason := why_no_interval(inputs, result.tuning):
        yield Check(
            code="no_interval",
            severity="info",
            message=f"No interval or test is given, because {reason}.",
            remedy="Read the folds' scores one by one, and `pooled`.",
        )


def _undefined_metrics(result: Result) -> Iterator[Check]:
    for name in result.aggregated_metrics:
        folds = [fold.fold for fold in result.folds if fold.metrics[name] is None]
        holdouts = [key for key, each in result.holdouts.items() if each.metrics[name] is None]
        if folds or holdouts:
            places = [
                f"{kind} {listing(found)}"
                for kind, found in (("folds", folds), ("holdouts", holdouts))
                if found
            ]
            yield Check(
                code="undefined_metric",
                severity="warning",
                message=f"`{name}` is null on {' and '.join(places)}: it is undefined on test "
                f"rows with {METRICS[name].undefined_with}.",
                remedy="Read `pooled`, or use larger or stratified folds, or another metric.",
                evidence={"metric": name, "folds": folds, "holdouts": holdouts},
            )


def _no_predicted_positive(result: Result, outcomes: list[FoldOutcome]) -> Iterator[Check]:
    folds = [number for number, each in enumerate(outcomes, 1) if each.no_predicted_positive]
    if folds and "precision" in result.aggregated_metrics:
        yield Check(
            code="no_predicted_positive",
            severity="warning",
            message=f"No row of folds {listing(folds)} was predicted as "
            f"`{result.positive_label}`, so `precision` counts as 0 there.",
            remedy="Use `tune_threshold` or `class_weight`, or judge by `pr_auc`.",
            evidence={"folds": folds},
        )


def _no_better_than_baseline(result: Result) -> Iterator[Check]:
    if beats_baseline(result) is False:
        name = result.primary_metric
        yield Check(
            code="no_better_than_baseline",
            severity="warning",
            message=against_baseline(result),
            remedy="Try other features or another model.",
            evidence={
                "metric": name,
                "mean": result.aggregated_metrics[name].mean,
                "baseline": result.baseline.metrics[name],
            },
        )


def _fit_warnings(outcomes: list[FoldOutcome], final: FinalOutcome) -> Iterator[Check]:
    folds: dict[str, list[int]] = defaultdict(list, {message: [] for message in final.warnings})
    for number, outcome in enumerate(outcomes, 1):
        for message in outcome.warnings:
            folds[message].append(number)
    for message in list(folds)[:MOST_WARNINGS]:
        unconverged = message.startswith("ConvergenceWarning")
        yield Check(
            code="fit_warning",
            severity="warning",
            message=message,
            remedy="Scale the features, or raise `max_iter`."
            if unconverged
            else "Change the parameter or column that the message names.",
            evidence={"folds": folds[message], "final_model": message in final.warnings},
        )
