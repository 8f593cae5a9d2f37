"""What a job request says by itself, before its dataset and plan are loaded."""

import msgspec

from foldwise.contract.base import Task
from foldwise.contract.external import ExternalModel
from foldwise.contract.jobs import JobRequest
from foldwise.contract.plans import CvConfig, Holdouts, Plan, PlanRequest
from foldwise.contract.problems import Refusal
from foldwise.recipes.members import kind_of

_DEFAULTS = JobRequest()
_PLAN_FIELDS = ("cv_config", "holdouts", "missing_target")
_FITTING_FIELDS = ("model", "preprocessing", "tuning", "tune_threshold", "refit")


def plan_request_of(request: JobRequest) -> PlanRequest | None:
    """The plan that the job describes, or None if it names a stored one."""
    task = task_of(request)
    if request.plan_id is not None:
        _refuse_any(request, _PLAN_FIELDS, "`plan_id`, whose plan has settled it")
        return None
    if request.dataset_id is None:
        raise missing("dataset_id", "Give it, or the `plan_id` of a stored plan.")
    if request.target_column is None:
        raise missing("target_column", "Name the column to predict.")
    return PlanRequest(
        dataset_id=request.dataset_id,
        target_column=request.target_column,
        task=task,
        missing_target=request.missing_target,
        cv_config=request.cv_config or CvConfig(),
        holdouts=request.holdouts or Holdouts(),
    )


def task_of(request: JobRequest) -> Task | None:
    """The model's task. An external model, or predictions alone, have the one that is given."""
    if request.is_external:
        _require_external(request)
        return request.task
    _refuse_any(request, ("caller_fits",), "a model that is not `external`")
    if request.is_given:
        _refuse_any(request, _FITTING_FIELDS, "`predictions_dataset_id`, which fits nothing")
        return request.task
    if request.model is None:
        raise missing("model", "Give it, or a `predictions_dataset_id` to score.")
    task = kind_of(request.model).task
    if request.task not in (None, task):
        detail = f"`task` is {request.task}, but `{request.model.type}` is a model for {task}."
        raise Refusal("task_mismatch", f"{detail} Change one of them.", "/task")
    return task


def other_datasets(request: JobRequest, plan: Plan) -> list[str]:
    ids = [request.predictions_dataset_id, *(each.dataset_id for each in plan.holdouts.values())]
    ids += request.caller_fits.holdout_dataset_ids.values() if request.caller_fits else ()
    return [dataset_id for dataset_id in ids if dataset_id is not None]


def missing(field: str, remedy: str) -> Refusal:
    return Refusal("missing_field", f"A job needs `{field}`. {remedy}", f"/{field}")


def _require_external(request: JobRequest) -> None:
    assert request.model is not None
    _refuse_any(request, ("preprocessing",), "your own estimator, to which foldwise adds no step")
    try:
        msgspec.convert(request.model.params, ExternalModel)
    except msgspec.ValidationError as error:
        detail = f"An `external` model's `params` are `{{class, params, versions}}`: {error}."
        raise Refusal("invalid_parameter", detail, "/model/params") from None
    if request.is_given and not request.caller_fits:
        raise missing("caller_fits", "It holds the records of an `external` model's fits.")


def _refuse_any(request: JobRequest, names: tuple[str, ...], rival: str) -> None:
    for name in names:
        if getattr(request, name) != getattr(_DEFAULTS, name):
            detail = f"`{name}` cannot go with {rival}. Leave out one of them."
            raise Refusal("conflicting_fields", detail, f"/{name}")
