"""Checking a job against its dataset and plan, so that what cannot work is never queued."""

from collections.abc import Mapping

from msgspec.structs import replace

from foldwise.contract.checks import Check
from foldwise.contract.jobs import JobRequest
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from foldwise.engine.given_predictions import given_for_folds, given_outputs
from foldwise.engine.holdouts import holdout_data
from foldwise.engine.learners.recipe import context_of
from foldwise.engine.preparing.caller_fits import require_whole_records
from foldwise.engine.preparing.features import choose_features
from foldwise.engine.preparing.metrics import choose_metrics, choose_threshold_metric
from foldwise.engine.preparing.plan_match import matching_target
from foldwise.engine.preparing.recipe import check_recipe
from foldwise.engine.preparing.requests import missing
from foldwise.engine.preparing.schedule import count_fits, schedule
from foldwise.engine.preparing.training_size import require_training_weight
from foldwise.engine.spec import JobSpec
from foldwise.engine.target import describe_target, read_truth
from foldwise.planning import SplitPlan
from foldwise.recipes.candidates import outputs_of_all, settle
from foldwise.recipes.search_space import Recipe
from foldwise.scoring.predictions import Output
from foldwise.tables import Table


def prepare_job(
    request: JobRequest,
    table: Table,
    plan: SplitPlan,
    others: Mapping[str, Table],
    limits: Limits,
    external_outputs: set[Output] | None = None,
) -> JobSpec:
    """`external_outputs` is what the caller's estimator gives, if it is yet to be fitted."""
    column, task = matching_target(request, table, plan, limits)
    target = describe_target(request, table, column, task, plan.rows)
    truth = read_truth(table, target, plan.rows)
    require_training_weight(truth, plan)
    features, steps = choose_features(request, table, plan, target)
    fits_final_model, caller_fits = _fits_final_model(request, plan), request.caller_fits
    tuning, is_given = request.tuning and settle(request.tuning), request.is_given
    checks: list[Check] = caller_fits.checks if caller_fits else []
    if is_given:
        given = others[str(request.predictions_dataset_id)]
        outputs = given_outputs(given_for_folds(given, truth, plan, target, caller_fits))
    elif request.model and not request.is_external:
        recipe, context = Recipe(steps, request.model), context_of(plan, target)
        features, tuning, checks = check_recipe(
            recipe, tuning, features, table, plan, target, limits
        )
        outputs = outputs_of_all(recipe, tuning, context)
    elif external_outputs:
        outputs = external_outputs
    else:
        raise missing("predictions_dataset_id", "The service cannot fit an `external` model.")

    metrics = choose_metrics(request, target, outputs)
    primary = (tuning and tuning.metric) or metrics[0]
    if not is_given:
        fits = count_fits(plan, tuning, fits_final_model)
        limits.enforce("max_fits", fits, f"The job needs {fits:,} fits", "/tuning")
    timeout = request.timeout or limits.max_job_seconds
    limits.enforce("max_job_seconds", timeout, f"`timeout` is {timeout:,} seconds", "/timeout")
    to_fit = None if is_given else request.model
    spec = JobSpec(
        target=target,
        features=features,
        steps=steps,
        model=request.model,
        predictions_dataset_id=request.predictions_dataset_id,
        caller_fits=caller_fits,
        metrics=metrics,
        primary_metric=primary,
        tuning=tuning and replace(tuning, metric=primary),
        threshold_metric=choose_threshold_metric(request, target, outputs, primary, plan.nested),
        gate=request.gate,
        fits_final_model=fits_final_model,
        checks=checks,
        timeout=timeout,
        max_dense_cells=limits.max_dense_cells,
        stages=schedule(plan, to_fit, tuning, fits_final_model, len(features)),
    )
    for name in plan.holdout_rows:
        holdout_data(name, table, plan, others, target, spec.typed_features)
    if caller_fits:
        require_whole_records(caller_fits, spec, table, plan, others)
    return spec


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
