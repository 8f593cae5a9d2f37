"""Assembling the result from the outcomes of a job's pieces."""

from functools import cache
from importlib import import_module
from importlib.metadata import version

import numpy as np
from msgspec.structs import replace

from foldwise.contract.checks import Check
from foldwise.contract.recipes import AppliedRecipe, Params
from foldwise.contract.results import (
    SCHEMA_VERSION,
    Aggregate,
    Baseline,
    FoldResult,
    NestedFold,
    NestedResult,
    Provenance,
    Result,
    Scores,
)
from foldwise.recipes.building import seeded
from foldwise.recipes.members import family, kind_of
from foldwise.scoring.aggregation import aggregate, estimate, values_of
from foldwise.scoring.gate import judge
from foldwise.scoring.metrics import METRICS, score
from foldwise.scoring.predictions import join
from foldwise_worker.evaluation.outcomes import FinalOutcome, FoldOutcome
from foldwise_worker.evaluation.prediction_table import out_of_fold_file
from foldwise_worker.evaluation.result_checks import result_checks, why_no_interval
from foldwise_worker.evaluation.work import Work

_version = cache(version)


def assemble(
    work: Work, outcomes: list[FoldOutcome], final: FinalOutcome, findings: list[Check]
) -> tuple[Result, bytes]:
    """Give the result, and the file of out-of-fold predictions."""
    spec, target, plan = work.spec, work.spec.target, work.plan.summary
    tests = [pair.test for pair in work.plan.folds]
    rows = np.concatenate(tests)
    truth, predictions = work.truth.take(rows), join([each.predictions for each in outcomes])
    search = final.choice.search if final.choice and spec.tuning else None
    distinct = set(work.plan.distinct_folds)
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
    if not why_no_interval(work, search):
        aggregates = _with_intervals(aggregates, folds, binary=target.positive is not None)
    result = Result(
        schema_version=SCHEMA_VERSION,
        job_id=work.job_id,
        plan_id=plan.id,
        task=target.task,
        target_column=target.column,
        weight_column=target.weight_column,
        classes=target.classes or None,
        positive_label=None if target.positive is None else target.classes[target.positive],
        primary_metric=spec.primary_metric,
        aggregated_metrics=aggregates,
        folds=folds,
        baseline=_baseline(work, outcomes),
        cv_config=plan.cv_config,
        recipe=_recipe(work, search.best_params if search else {}) if spec.model else None,
        tuning=search,
        nested_cv=_nested(work, outcomes, final, aggregates) if work.plan.nested else None,
        holdouts=final.holdouts,
        checks=[*plan.checks, *spec.checks, *findings],
        provenance=_provenance(work),
    )
    result = replace(result, checks=result.checks + result_checks(work, result, outcomes, final))
    result = replace(result, verdict=spec.gate and judge(spec.gate, result))
    numbers = np.repeat(np.arange(1, len(tests) + 1, dtype=np.int32), [len(test) for test in tests])
    return result, out_of_fold_file(target, rows, numbers, truth, predictions)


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


def _baseline(work: Work, outcomes: list[FoldOutcome]) -> Baseline:
    def mean(name: str) -> float | None:
        values = [outcome.baseline[name] for outcome in outcomes]
        return None if None in values else float(np.mean(np.array(values)))

    return Baseline(
        strategy="prior" if work.spec.target.classes else "mean",
        metrics={name: mean(name) for name in work.spec.metrics},
    )


def _recipe(work: Work, params: Params) -> AppliedRecipe:
    recipe, layout = work.candidate(params)
    return AppliedRecipe(
        feature_columns=work.spec.features,
        preprocessing=[stage.applied() for stage in layout.stages],
        model=seeded(recipe.model, work.context.seed),
        matrix="sparse" if layout.intake.sparse else "dense",
    )


def _nested(
    work: Work, outcomes: list[FoldOutcome], final: FinalOutcome, aggregates: dict[str, Aggregate]
) -> NestedResult:
    name = work.spec.primary_metric

    def oriented(value: float | None) -> float | None:
        return None if value is None else METRICS[name].oriented(value)

    return NestedResult(
        mean_score=oriented(aggregates[name].mean),
        std_score=aggregates[name].std,
        split_policy=work.plan.policy,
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
            for fold, outcome in zip(work.plan.summary.folds, outcomes, strict=True)
            if (choice := outcome.choice)
        ],
        final_splits=work.plan.summary.final_splits,
        threshold_selection=final.choice.threshold if final.choice else None,
    )


def _provenance(work: Work) -> Provenance:
    models = [model for model, _, _ in family(work.spec.model)] if work.spec.model else []
    extras = sorted({kind_of(model).library for model in models} - {"sklearn"})
    return Provenance(
        dataset_id=work.plan.summary.dataset_id,
        fingerprint=work.plan.summary.fingerprint,
        predictions_dataset_id=work.spec.predictions_dataset_id,
        versions={name: _version(name) for name in ("foldwise", "scikit-learn", "numpy")}
        | {name: import_module(name).__version__ for name in extras},
    )
