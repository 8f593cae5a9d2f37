"""Building an unfitted model."""

from contextlib import suppress
from typing import Any

from sklearn.ensemble import VotingClassifier
from sklearn.utils.validation import has_fit_parameter

from foldwise.contract.base import label_text
from foldwise.contract.problems import Refusal, unknown
from foldwise.contract.recipes import Model, Params
from foldwise.recipes.conflicts import require_no_conflict
from foldwise.recipes.context import Context
from foldwise.recipes.members import family, kind_of, members_of
from foldwise.recipes.params import effective, fold_count, instantiate, invalid
from foldwise.recipes.tags import changes_solver

# Solvers that are exact on a dense matrix must run this far on a sparse one to give the same.
SPARSE_TOLERANCE = 1e-12


def effective_model(model: Model, context: Context, pointer: str = "/model") -> Model:
    """The model with the parameters that it really gets."""
    kind = kind_of(model, pointer)
    params = effective(model.params, {}, kind.parameters, f"{pointer}/params")
    if "random_state" in kind.parameters and params.get("random_state") is None:
        params["random_state"] = context.seed
    if context.sparse and "tol" in kind.parameters and changes_solver(kind.estimator(**params)):
        params["tol"] = SPARSE_TOLERANCE
    return Model(type=model.type, params=params)


def build_model(model: Model, context: Context, pointer: str = "/model") -> Any:
    """Make a fresh estimator. Bad names and values are refused."""
    kind, at = kind_of(model, pointer), f"{pointer}/params"
    if kind.task != context.task:
        detail = f"`{model.type}` is for {kind.task}, but the task is {context.task}."
        raise Refusal("task_mismatch", f"{detail} Use a model for it.", f"{pointer}/type")
    needs_ranks = _needs_ranks(model, pointer) or _misreads_labels(model, context, pointer)
    if context.labels and needs_ranks and not _counts_from_zero(context.y_values):
        # A vote of one hands its member the classes as 0, 1, 2... and gives them back as they were.
        ranked = build_model(model, context.with_ranked_labels(), pointer)
        if hasattr(ranked, "predict_proba"):
            return VotingClassifier([(model.type, ranked)], voting="soft")
    params = effective_model(model, context, pointer).params
    params |= _members(model, context, pointer) | _labels(params, context, at)
    if "cv" in kind.parameters:
        params["cv"] = context.splitter(fold_count(params, at))
    for name in kind.counts:
        if not isinstance(params.get(name), int | None):
            detail = f"`{name}` must be a whole number, but is `{params[name]}`."
            raise invalid(detail, f"{at}/{name}")
    estimator = instantiate(kind.estimator, params | kind.fixed, at)
    require_no_conflict(estimator, context, at)
    return estimator


def takes_weights(model: Model) -> bool:
    """Whether this model itself does. An ensemble hands weights to its members."""
    kind = kind_of(model)
    return bool(kind.members) or has_fit_parameter(kind.estimator, "sample_weight")


def _members(model: Model, context: Context, pointer: str) -> Params:
    built: Params = {}
    if "estimators" in kind_of(model, pointer).members:
        built["estimators"], context = [], context.with_ranked_labels()
    for parameter, member, at in members_of(model, pointer):
        reads_matrix = parameter != "final_estimator" or bool(model.params.get("passthrough"))
        estimator = build_model(member, context.on_matrix(context.sparse and reads_matrix), at)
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
        keys = {_weight_key(y): y for y in context.y_values}
        if len(keys) < len(context.y_values):
            detail = "`class_weight` cannot tell apart labels that spell the same number."
            raise invalid(f"{detail} Rename one.", f"{pointer}/class_weight")
        keys |= {y: y for y in context.y_values}
        translated["class_weight"] = {key: by_value.get(y, 1) for key, y in keys.items()}
    if context.task == "classification" and params.get("constant") is not None:
        translated["constant"] = in_y(params["constant"], "constant")
    return translated


def _needs_ranks(model: Model, pointer: str) -> bool:
    need = kind_of(model, pointer).needs_ranks
    # AdaBoost hands its member the labels as they are, and could not weight a wrapped one.
    for parameter, member, at in members_of(model, pointer):
        if parameter == "estimator" and _needs_ranks(member, at):
            return True
    if need == "to name classes":
        named = (each.params for each, _, _ in family(model, pointer))
        return any(isinstance(p.get("class_weight"), dict) or "constant" in p for p in named)
    return need == "always"


def _weight_key(label: Any) -> Any:
    """scikit-learn 1.9 looks up the weight of the label `"1"` under the number 1."""
    with suppress(ValueError):
        return int(label) if isinstance(label, str) else label
    return label


def _misreads_labels(model: Model, context: Context, pointer: str) -> bool:
    weighted = any(each.params.get("class_weight") for each, _, _ in family(model, pointer))
    return weighted and any(_weight_key(label) != label for label in context.y_values)


def _counts_from_zero(values: list[Any]) -> bool:
    return all(type(value) is int and value == rank for rank, value in enumerate(values))
