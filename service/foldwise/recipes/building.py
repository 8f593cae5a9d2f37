"""Building an unfitted model, and finding out what it takes and gives."""

from dataclasses import dataclass
from typing import Any

from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from foldwise.contract.base import label_text
from foldwise.contract.problems import Refusal, unknown
from foldwise.contract.recipes import Model, Params
from foldwise.recipes.context import Context
from foldwise.recipes.members import kind_of, members_of
from foldwise.recipes.params import effective, fold_count, instantiate, invalid
from foldwise.scoring.predictions import Output


@dataclass(frozen=True)
class Appetite:
    """What a model accepts as its matrix."""

    reads_features: bool
    takes_nan: bool
    takes_sparse: bool


def seeded(model: Model, seed: int, pointer: str = "/model") -> Model:
    """The model with the parameters that it really gets."""
    known = kind_of(model, pointer).parameters
    params = effective(model.params, {}, known, f"{pointer}/params")
    if "random_state" in known and params.get("random_state") is None:
        params["random_state"] = seed
    return Model(type=model.type, params=params)


def build_model(model: Model, context: Context, pointer: str = "/model") -> Any:
    """Make a fresh estimator. Bad names and values are refused."""
    kind, at = kind_of(model, pointer), f"{pointer}/params"
    if kind.task != context.task:
        detail = f"`{model.type}` is for {kind.task}, but the task is {context.task}."
        raise Refusal("task_mismatch", f"{detail} Use a model for it.", f"{pointer}/type")
    params = seeded(model, context.seed, pointer).params
    params |= _members(model, context, pointer) | _labels(params, context, at)
    if "cv" in kind.parameters:
        params["cv"] = context.splitter(fold_count(params, at))
    for name in kind.counts:
        if not isinstance(params.get(name), int | None):
            detail = f"`{name}` must be a whole number, but is `{params[name]}`."
            raise invalid(detail, f"{at}/{name}")
    estimator = instantiate(kind.estimator, params | kind.fixed, at)
    if model.type == "xgboost_classifier" and not _counts_from_zero(context.y_values):
        # XGBoost takes only the classes 0, 1, 2...; a vote of one recodes them.
        return VotingClassifier([("xgboost", estimator)], voting="soft")
    return estimator


def appetite_of(model: Model, estimator: Any) -> Appetite:
    if model.type.startswith("dummy_"):
        return Appetite(reads_features=False, takes_nan=True, takes_sparse=True)
    tags = get_tags(estimator).input_tags
    return Appetite(reads_features=True, takes_nan=tags.allow_nan, takes_sparse=tags.sparse)


def outputs_of(estimator: Any) -> set[Output]:
    # A stack makes its default final model, a logistic regression, only when it is fitted.
    default_stack = isinstance(estimator, StackingClassifier) and estimator.final_estimator is None
    if default_stack or hasattr(estimator, "predict_proba"):
        return {"predictions", "ranking", "probabilities"}
    if hasattr(estimator, "decision_function"):
        return {"predictions", "ranking"}
    return {"predictions"}


def takes_weights(model: Model) -> bool:
    """Whether this model itself does. An ensemble hands weights to its members."""
    kind = kind_of(model)
    return bool(kind.members) or has_fit_parameter(kind.estimator, "sample_weight")


def _members(model: Model, context: Context, pointer: str) -> Params:
    built: Params = {}
    if "estimators" in kind_of(model, pointer).members:
        built["estimators"], context = [], context.with_ranked_labels()
    for parameter, member, at in members_of(model, pointer):
        estimator = build_model(member, context, at)
        if parameter == "estimators":
            built[parameter].append((member.name, estimator))
        else:
            built[parameter] = estimator
    return built


def _labels(params: Params, context: Context, pointer: str) -> Params:
    """Translate the parameters that name classes into the values that `y` holds."""

    def in_y(label: Any, parameter: str) -> Any:
        if label_text(label) not in context.labels:
            raise unknown("class", label_text(label), context.labels, f"{pointer}/{parameter}")
        return context.labels[label_text(label)]

    translated: Params = {}
    if isinstance(weights := params.get("class_weight"), dict):
        by_value = {in_y(label, "class_weight"): weight for label, weight in weights.items()}
        translated["class_weight"] = {y: w for y, w in by_value.items() if y is not None}
    if context.task == "classification" and params.get("constant") is not None:
        translated["constant"] = in_y(params["constant"], "constant")
    return translated


def _counts_from_zero(values: list[Any]) -> bool:
    return all(type(value) is int and value == rank for rank, value in enumerate(values))
