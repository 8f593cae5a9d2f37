"""Assembling the result from the outcomes of a job's pieces."""

import numpy as np
from msgspec.structs import replace

from foldwise.contract.checks import Check
from foldwise.contract.results import (
    SCHEMA_VERSION,
    Aggregate,
    Baseline,
    FoldResult,
    NestedFold,
    NestedResult,
    Result,
    Scores,
)
from foldwise.engine.inputs import Inputs
from foldwise.engine.outcomes import Assembled, FinalOutcome, FoldOutcome
from foldwise.engine.results.checks import result_checks, why_no_interval
from foldwise.engine.results.prediction_table import prediction_table
from foldwise.engine.results.provenance import applied_recipe, provenance
from foldwise.scoring.aggregation import aggregate, estimate, values_of
from foldwise.scoring.gate import judge
from foldwise.scoring.metrics import METRICS, score
from foldwise.scoring.predictions import join


def assemble(
    inputs: Inputs, outcomes: list[FoldOutcome], final: FinalOutcome, findings: list[Check]
) -> Assembled:
    spec, target, plan = inputs.spec, inputs.spec.target, inputs.plan.summary
    tests = [pair.test for pair in inputs.plan.folds]
    truth = inputs.truth.take(np.concatenate(tests))
    predictions = join([each.predictions for each in outcomes])
    search = final.choice.search if final.choice and spec.tuning else None
    distinct = set(inputs.plan.distinct_folds)
    folds = [
        FoldResult(
            fold=fold.fold,
            metrics=outcome.metrics,
            split=fold.split,
            fit_seconds=outcome.fit_seconds,
            duplicate=fold.fold - 1 not in distinct,
        )
        for fold, outcome in zip(plan.folds, outcomes, strict=True)
    ]
    aggregates = _aggregates(outcomes, score(spec.metrics, truth, predictions))
    if not why_no_interval(inputs, search):
        aggregates = _with_intervals(aggregates, folds, binary=target.positive is not None)
    result = Result(
        schema_version=SCHEMA_VERSION,
        job_id=inputs.job_id,
        plan_id=plan.id,
        task=target.task,
        target_column=target.column,
        weight_column=target.weight_column,
        classes=target.classes or None,
        positive_label=None if target.positive is None else target.classes[target.positive],
        primary_metric=spec.primary_metric,
        aggregated_metrics=aggregates,
        folds=folds,
        baseline=_baseline(inputs, outcomes),
        cv_config=plan.cv_config,
        recipe=applied_recipe(inputs, search.best_params if search else {}),
        tuning=search,
        nested_cv=_nested(inputs, outcomes, final, aggregates) if inputs.plan.nested else None,
        holdouts=final.holdouts,
        gate=spec.gate,
        checks=[*plan.checks, *spec.checks, *findings],
        provenance=provenance(inputs),
    )
    result = replace(result, checks=result.checks + result_checks(inputs, result, outcomes, final))
    result = replace(result, verdict=spec.gate and judge(spec.gate, result))
    return Assembled(result, prediction_table(target, tests, inputs.truth, predictions))


def _aggregates(outcomes: list[FoldOutcome], pooled: Scores) -> dict[str, Aggregate]:
    weights = [outcome.test_weight for outcome in outcomes]
    return {
        name: aggregate([outcome.metrics[name] for outcome in outcomes], weights, value)
        for name, value in pooled.items()
    }


def _with_intervals(
    aggregates: dict[str, Aggregate], folds: list[FoldResult], binary: bool
) -> dict[str, Aggregate]:
    def with_interval(name: str, summary: Aggregate) -> Aggregate:
        if summary.mean is None:
            return summary
        bounds = METRICS[name].bounds(binary)
        return replace(summary, interval=estimate(values_of(name, folds), folds).interval(*bounds))

    return {name: with_interval(name, summary) for name, summary in aggregates.items()}


def _baseline(inputs: Inputs, outcomes: list[FoldOutcome]) -> Baseline:
    def mean(name: str) -> float | None:
        values = [outcome.baseline[name] for outcome in outcomes]
        return None if None in values else float(np.mean(np.array(values)))

    return Baseline(
        strategy="prior" if inputs.spec.target.classes else "mean",
        metrics={name: mean(name) for name in inputs.spec.metrics},
    )


def _nested(
    inputs: Inputs,
    outcomes: list[FoldOutcome],
    final: FinalOutcome,
    aggregates: dict[str, Aggregate],
) -> NestedResult:
    name = inputs.spec.primary_metric

    def oriented(value: float | None) -> float | None:
        return None if value is None else METRICS[name].oriented(value)

    return NestedResult(
        mean_score=oriented(aggregates[name].mean),
        std_score=aggregates[name].std,
        split_policy=inputs.plan.policy,
        folds=[
            NestedFold(
                fold=fold.fold,
                best_params=choice.search.best_params,
                inner_best_score=choice.search.best_score,
                outer_score=oriented(outcome.metrics[name]),
                split=fold.split,
                inner_splits=fold.inner_splits,
                threshold_selection=choice.threshold,
                trials=choice.search.trials,
                cut_short=choice.search.cut_short,
            )
            for fold, outcome in zip(inputs.plan.summary.folds, outcomes, strict=True)
            if (choice := outcome.choice)
        ],
        final_splits=inputs.plan.summary.final_splits,
        threshold_selection=final.choice.threshold if final.choice else None,
    )
