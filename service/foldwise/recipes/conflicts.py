"""Parameters that are valid one by one, but that would fail in a fit or mean the wrong thing."""

from collections.abc import Callable, Iterator
from typing import Any

from sklearn import dummy, ensemble, linear_model
from sklearn.utils.validation import has_fit_parameter

from foldwise.recipes.context import Context
from foldwise.recipes.params import invalid
from foldwise.recipes.tags import outputs_of

# Each rule yields the parameter at fault, and what is wrong.
Rule = Callable[[Any, Context], Iterator[tuple[str, str]]]


def require_no_conflict(estimator: Any, context: Context, pointer: str) -> None:
    for rule in _RULES:
        for parameter, detail in rule(estimator, context):
            raise invalid(detail, f"{pointer}/{parameter}")


def _solver_suits_penalty(model: Any, _: Context) -> Iterator[tuple[str, str]]:
    if isinstance(model, linear_model.LogisticRegression):
        has_l1 = model.l1_ratio or getattr(model, "penalty", None) in ("l1", "elasticnet")
        if has_l1 and model.solver in ("lbfgs", "newton-cg", "newton-cholesky", "sag"):
            yield "solver", f"The solver `{model.solver}` cannot fit an L1 penalty. Use `saga`."


def _votes_add_up(model: Any, _: Context) -> Iterator[tuple[str, str]]:
    if isinstance(model, ensemble.VotingClassifier | ensemble.VotingRegressor):
        if model.weights is not None and len(model.weights) != len(model.estimators):
            counts = f"{len(model.weights)} weights for {len(model.estimators)} members"
            yield "weights", f"`weights` needs one number for each member, but has {counts}."
        for name, member in model.estimators if getattr(model, "voting", "") == "soft" else ():
            if "probabilities" not in outputs_of(member):
                detail = f"Soft voting needs probabilities, which `{name}` does not give."
                yield "voting", f"{detail} Wrap it in a `calibrated_classifier`."


def _boosted_model_takes_weights(model: Any, _: Context) -> Iterator[tuple[str, str]]:
    member = model.estimator if isinstance(model, ensemble.AdaBoostClassifier) else None
    if member is not None and not has_fit_parameter(member, "sample_weight"):
        yield "estimator", "AdaBoost weights rows, and this member cannot. Use another."


def _dummy_has_its_value(model: Any, _: Context) -> Iterator[tuple[str, str]]:
    if isinstance(model, dummy.DummyClassifier | dummy.DummyRegressor):
        name = model.strategy
        if name in ("constant", "quantile") and getattr(model, name) is None:
            yield name, f"The strategy `{name}` needs a `{name}` that the training rows allow."


def _reads_a_feature_matrix(model: Any, _: Context) -> Iterator[tuple[str, str]]:
    for name in ("kernel", "metric"):
        if getattr(model, name, None) == "precomputed":
            yield name, f"A model here reads features, so `{name}` cannot be `precomputed`."
    for name in ("categorical_features", "monotonic_cst"):
        value = getattr(model, name, None)
        if isinstance(value, list | dict) and any(isinstance(each, str) for each in value):
            yield name, f"The model's matrix has no column names. Give `{name}` by position."


def _positive_class_sorts_last(model: Any, context: Context) -> Iterator[tuple[str, str]]:
    names = ("scale_pos_weight", "monotonic_cst", "monotone_constraints")
    for name in names if context.positive == 0 else ():
        if getattr(model, name, None) is not None:
            first, last = context.labels
            detail = (
                f"`{name}` refers to the class that sorts last, `{last}`, but the positive class "
                f"is `{first}`. Write the target as 0 and 1, with 1 for `{first}`."
            )
            yield name, detail


_RULES: tuple[Rule, ...] = (
    _solver_suits_penalty,
    _votes_add_up,
    _boosted_model_takes_weights,
    _dummy_has_its_value,
    _reads_a_feature_matrix,
    _positive_class_sorts_last,
)
