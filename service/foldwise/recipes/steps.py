"""The table of preprocessing steps."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import comb
from typing import Any, Literal

from sklearn import decomposition, feature_selection, impute, preprocessing
from sklearn.feature_extraction.text import TfidfVectorizer

from foldwise.contract.problems import look_up
from foldwise.contract.recipes import Params, Step
from foldwise.recipes.context import Context
from foldwise.recipes.params import effective, fold_count, instantiate, invalid, signature_defaults

SCORE_FUNCTIONS: dict[str, dict[str, Any]] = {
    "classification": {
        "f_classif": feature_selection.f_classif,
        "chi2": feature_selection.chi2,
        "mutual_info_classif": feature_selection.mutual_info_classif,
    },
    "regression": {
        "f_regression": feature_selection.f_regression,
        "mutual_info_regression": feature_selection.mutual_info_regression,
    },
}


def _at_most(parameter: str, default: int | None) -> Callable[[Params, float], float]:
    def width(params: Params, inputs: float) -> float:
        most = params.get(parameter, default)
        return min(most, inputs) if isinstance(most, int) else inputs

    return width


def _highest_degree(params: Params) -> int:
    degree = params.get("degree", 2)
    return int(min(max(degree) if isinstance(degree, list) else degree, 20))


def _polynomial_width(params: Params, inputs: float) -> float:
    degree, columns = _highest_degree(params), round(inputs)
    if params.get("interaction_only"):
        return sum(comb(columns, each) for each in range(degree + 1))
    return comb(columns + degree, degree)


@dataclass(frozen=True)
class StepKind:
    estimator: type
    # `numbers` refuses text; `matrix` has it one-hot encoded first; `categories` also takes
    # numbers that are named; `documents` is fitted to each text column alone.
    takes: Literal["numbers", "matrix", "categories", "documents", "imputable"] = "numbers"
    # What becomes of its inputs: `one` output for each, `several` for each, `some` of them are
    # kept, or all are `mixed`.
    gives: Literal["one", "several", "some", "mixed"] = "one"
    # The expected number of outputs, from the number of inputs (for encoders, of values or words).
    expected_width: Callable[[Params, float], float] = lambda _, inputs: inputs
    # Its output is mostly zeros, a column for each value or word.
    makes_zeros: bool = False
    # Given a sparse matrix, it gives one.
    keeps_zeros: bool = True
    # Whether its outputs are of about unit size, whatever its inputs are.
    scales: Callable[[Params], bool] = lambda _: False
    fills_gaps: bool = False
    defaults: Callable[[Context], Params] = lambda _: {}

    @property
    def parameters(self) -> Params:
        return signature_defaults(self.estimator)


def _seed(context: Context) -> Params:
    return {"random_state": context.seed}


def _target_encoder_defaults(context: Context) -> Params:
    # scikit-learn would take a regression target of whole numbers for classes.
    return _seed(context) | {
        "target_type": "continuous" if context.task == "regression" else "auto"
    }


def _unless_off(parameter: str) -> Callable[[Params], bool]:
    return lambda params: bool(params.get(parameter, True))


STEPS: dict[str, StepKind] = {
    "simple_imputer": StepKind(impute.SimpleImputer, "imputable", fills_gaps=True),
    "standard_scaler": StepKind(preprocessing.StandardScaler, scales=_unless_off("with_std")),
    "min_max_scaler": StepKind(preprocessing.MinMaxScaler, scales=lambda _: True),
    "robust_scaler": StepKind(preprocessing.RobustScaler, scales=_unless_off("with_scaling")),
    "power_transformer": StepKind(
        preprocessing.PowerTransformer, scales=_unless_off("standardize")
    ),
    "quantile_transformer": StepKind(
        preprocessing.QuantileTransformer, scales=lambda _: True, defaults=_seed
    ),
    "one_hot_encoder": StepKind(
        preprocessing.OneHotEncoder,
        "categories",
        "several",
        _at_most("max_categories", None),
        makes_zeros=True,
        fills_gaps=True,
        defaults=lambda _: {"handle_unknown": "ignore"},
    ),
    "ordinal_encoder": StepKind(
        preprocessing.OrdinalEncoder,
        "categories",
        defaults=lambda _: {"handle_unknown": "use_encoded_value", "unknown_value": -1},
    ),
    "target_encoder": StepKind(
        preprocessing.TargetEncoder,
        "categories",
        "several",
        fills_gaps=True,
        defaults=_target_encoder_defaults,
    ),
    "tfidf_vectorizer": StepKind(
        TfidfVectorizer,
        "documents",
        "several",
        _at_most("max_features", None),
        makes_zeros=True,
        fills_gaps=True,
    ),
    "polynomial_features": StepKind(
        preprocessing.PolynomialFeatures, "matrix", "mixed", _polynomial_width
    ),
    "pca": StepKind(
        decomposition.PCA,
        "matrix",
        "mixed",
        _at_most("n_components", None),
        keeps_zeros=False,
        defaults=_seed,
    ),
    "select_k_best": StepKind(
        feature_selection.SelectKBest,
        "matrix",
        "some",
        _at_most("k", 10),
        defaults=lambda context: {"score_func": next(iter(SCORE_FUNCTIONS[context.task]))},
    ),
    "variance_threshold": StepKind(feature_selection.VarianceThreshold, "matrix", "some"),
}


def kind_of_step(step: Step, pointer: str) -> StepKind:
    return look_up("step", step.type, STEPS, f"{pointer}/type")


def step_params(step: Step, context: Context, pointer: str) -> Params:
    """The parameters that the step really gets, still as JSON."""
    kind = kind_of_step(step, pointer)
    defaults = kind.defaults(context)
    params = effective(step.params, defaults, kind.parameters, f"{pointer}/params")
    if "random_state" in defaults and params["random_state"] is None:
        params["random_state"] = context.seed
    if params.get("missing_values") is None:  # JSON's way to write NaN
        params.pop("missing_values", None)
    if params.get("target_type") == "continuous" and context.task == "classification":
        detail = "`target_type` is `continuous`, but the target holds classes. Leave it out."
        raise invalid(detail, f"{pointer}/params/target_type")
    if params.get("handle_unknown") == "error" and "unknown_value" not in step.params:
        params.pop("unknown_value", None)
    return params


def build_step(step: Step, context: Context, pointer: str = "") -> Any:
    """Make a fresh transformer. Bad names and values are refused."""
    kind, params = kind_of_step(step, pointer), step_params(step, context, pointer)
    at = f"{pointer}/params"
    if "score_func" in params:
        name, choices = str(params["score_func"]), SCORE_FUNCTIONS[context.task]
        function = look_up("score_func", name, choices, f"{at}/score_func")
        random = name.startswith("mutual_info")
        params["score_func"] = partial(function, random_state=context.seed) if random else function
    if "cv" in kind.parameters:
        instantiate(kind.estimator, params, at)  # checks the two that go into the splitter
        shuffle, seed = params.pop("shuffle", True), params.pop("random_state")
        params["cv"] = context.splitter(fold_count(params, at), shuffle, seed)
    return instantiate(kind.estimator, params, at)


def degree_of(step: Step) -> int:
    """The highest power of its inputs that a step gives."""
    return _highest_degree(step.params) if "degree" in STEPS[step.type].parameters else 1


def lists_by_column(step: Step) -> list[str]:
    """The names of the step's parameters that have an entry for each of its columns."""
    return [name for name in ("categories", "drop") if isinstance(step.params.get(name), list)]


def reads_words(step: Step) -> bool:
    """Whether the step needs text as written. All others give the same on its sorted codes."""
    params = step.params
    return (
        STEPS[step.type].takes == "documents"
        or params.get("strategy") == "constant"
        or "missing_values" in params
        or bool(lists_by_column(step))
    )
