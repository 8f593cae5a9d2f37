"""Checking a job against its dataset and plan, so that what cannot work is never queued."""

from collections.abc import Mapping

from msgspec.structs import replace

from foldwise.contract.checks import Check
from foldwise.contract.jobs import JobRequest
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from foldwise.jobs.agreement import agreed_target
from foldwise.jobs.choosing_metrics import choose_metrics, choose_threshold_metric
from foldwise.jobs.features import choose_features
from foldwise.jobs.given_predictions import given_outputs, read_predictions
from foldwise.jobs.holdouts import holdout_data
from foldwise.jobs.recipe_rules import check_recipe, context_of
from foldwise.jobs.room import require_training_weight
from foldwise.jobs.schedule import count_fits, schedule
from foldwise.jobs.spec import JobSpec
from foldwise.jobs.target import describe_target, read_truth
from foldwise.planning import SplitPlan
from foldwise.recipes.candidates import outputs_of_all, settle
from foldwise.recipes.search_space import Recipe
from foldwise.tables import Table


def prepare_job(
    request: JobRequest, table: Table, plan: SplitPlan, others: Mapping[str, Table], limits: Limits
) -> JobSpec:
    column, task = agreed_target(request, table, plan, limits)
    target = describe_target(request, table, column, task, plan.rows)
    require_training_weight(read_truth(table, target, plan.rows), plan)
    features, steps = choose_features(request, table, plan, target)
    fits_final_model = _fits_final_model(request, plan)
    tuning = request.tuning
    checks: list[Check] = []
    if request.model is None:
        given = others[str(request.predictions_dataset_id)]
        outputs = given_outputs(read_predictions(given, table, plan, target))
    else:
        recipe = Recipe(steps, request.model)
        features, checks = check_recipe(recipe, features, table, plan, target, limits)
        tuning = tuning and settle(tuning, recipe, context_of(plan, target))
        outputs = outputs_of_all(recipe, tuning, context_of(plan, target))
        for name in plan.holdout_rows:
            holdout_data(name, table, plan, others, target, features)

    metrics = choose_metrics(request, target, outputs)
    primary = (tuning and tuning.metric) or metrics[0]
    fits = count_fits(plan, tuning, fits_final_model)
    limits.enforce("max_fits", fits, f"The job needs {fits:,} fits", "/tuning")
    timeout = request.timeout or limits.max_job_seconds
    limits.enforce("max_job_seconds", timeout, f"`timeout` is {timeout:,} seconds", "/timeout")
    return JobSpec(
        target=target,
        features=features,
        steps=steps,
        model=request.model,
        predictions_dataset_id=request.predictions_dataset_id,
        metrics=metrics,
        primary_metric=primary,
        tuning=tuning and replace(tuning, metric=primary),
        threshold_metric=choose_threshold_metric(request, target, outputs, primary, plan.nested),
        gate=request.gate,
        fits_final_model=fits_final_model,
        checks=checks,
        timeout=timeout,
        max_dense_cells=limits.max_dense_cells,
        stages=schedule(plan, request.model, tuning, fits_final_model, len(features)),
    )


def _fits_final_model(request: JobRequest, plan: SplitPlan) -> bool:
    if request.model is None and (plan.nested or plan.holdout_rows):
        raise Refusal(
            "conflicting_fields",
            "Predictions made elsewhere are scored on ordinary folds, but this plan is nested or "
            "has holdouts, which need a model. Use a plan without them.",
            "/predictions_dataset_id",
        )
    if request.refit is False and plan.holdout_rows:
        detail = "Holdouts are scored by the final model, so `refit` cannot be false."
        raise Refusal("conflicting_fields", detail, "/refit")
    if request.refit is None:
        return bool(plan.nested or request.tuning or plan.holdout_rows)
    return request.refit
