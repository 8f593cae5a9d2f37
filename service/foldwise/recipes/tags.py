"""What an unfitted estimator takes and gives.

scikit-learn's own tag for sparse input says only that a fit may run, not that it gives the same.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal

from sklearn import decomposition, ensemble, impute, linear_model, neighbors, preprocessing
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.feature_selection import SelectKBest, chi2, f_classif, f_regression
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from foldwise.scoring.predictions import OUTPUTS, Output

_NEIGHBOURS = neighbors.KNeighborsClassifier | neighbors.KNeighborsRegressor
_ADABOOST = ensemble.AdaBoostClassifier | ensemble.AdaBoostRegressor


class Sparse(IntEnum):
    """What becomes of an estimator's answer if its matrix is sparse rather than dense."""

    WRONG = 0  # or the fit fails
    DIFFERENT = 1  # it comes from another sound algorithm
    SAME = 2  # but for rounding, and so for the way in which a tree breaks ties


@dataclass(frozen=True)
class InputTags:
    reads_features: bool = True
    takes_nan: bool = False
    sparse: Sparse = Sparse.WRONG
    sparse_takes_nan: bool = False
    # What very large numbers beside encoded columns call for. Ridge loses precision on a sparse
    # or wide matrix, and plain least squares on any. Scaling would change what a lasso fits.
    large_numbers: Literal["nothing", "dense", "scaling if wide", "scaling"] = "nothing"
    has_intercept: bool = True


def input_tags(estimator: Any) -> InputTags:
    models = _models_reading(estimator)
    if isinstance(estimator, _ADABOOST):
        takes_nan = False
    elif isinstance(estimator, impute.SimpleImputer):
        takes_nan = not _has_marker(estimator)
    else:
        takes_nan = all(it is not None and get_tags(it).input_tags.allow_nan for it in models)
    return InputTags(
        reads_features=bool(models),
        takes_nan=takes_nan,
        sparse=min(map(_on_sparse, models), default=Sparse.SAME),
        sparse_takes_nan=takes_nan and all(map(_takes_sparse_nan, models)),
        large_numbers=_large_numbers(models),
        has_intercept=all(getattr(model, "fit_intercept", True) for model in models),
    )


def changes_solver(estimator: Any) -> bool:
    """Whether it solves exactly on a dense matrix, but only to `tol` on a sparse one."""
    if isinstance(estimator, linear_model.Ridge):
        return bool(estimator.solver == "auto" and not estimator.positive)
    return isinstance(estimator, linear_model.LinearRegression)


def outputs_of(estimator: Any) -> set[Output]:
    if isinstance(estimator, Pipeline):
        return outputs_of(estimator[-1])
    # A stack makes its default final model, a logistic regression, only when it is fitted.
    is_stack = isinstance(estimator, ensemble.StackingClassifier)
    if (is_stack and estimator.final_estimator is None) or hasattr(estimator, "predict_proba"):
        return set(OUTPUTS)
    # With `ovo` there is a column for each pair of classes.
    by_class = getattr(estimator, "decision_function_shape", None) != "ovo"
    if by_class and hasattr(estimator, "decision_function"):
        return {"predictions", "ranking"}
    return {"predictions"}


def _models_reading(estimator: Any) -> list[Any]:
    """The models that really read the matrix. None is an ensemble's default, a linear model."""
    if isinstance(estimator, DummyClassifier | DummyRegressor):
        return []
    if isinstance(estimator, _ADABOOST) and estimator.estimator is not None:
        return [estimator, *_models_reading(estimator.estimator)]
    if isinstance(estimator, CalibratedClassifierCV):
        members = [estimator.estimator]
    elif hasattr(estimator, "estimators"):
        members = [member for _, member in estimator.estimators]
        members += [estimator.final_estimator] if getattr(estimator, "passthrough", False) else []
    else:
        return [estimator]
    return [model for member in members for model in _models_reading(member)]


def _large_numbers(models: list[Any]) -> Any:
    if any(isinstance(model, linear_model.LinearRegression) for model in models):
        return "scaling"
    if any(map(changes_solver, models)):
        return "scaling if wide"
    return "dense" if any(isinstance(it, linear_model.ElasticNet) for it in models) else "nothing"


def _on_sparse(model: Any) -> Sparse:
    if model is None:
        return Sparse.DIFFERENT
    if not get_tags(model).input_tags.sparse or _needs_dense(model):
        return Sparse.WRONG
    # Stochastic solvers move the intercept more slowly, XGBoost takes a zero for a missing
    # value, PCA changes its solver, and other neighbours win the many ties.
    stochastic = getattr(model, "solver", None) in ("sag", "saga")
    other = isinstance(model, linear_model.SGDClassifier | decomposition.PCA | _NEIGHBOURS)
    return Sparse.DIFFERENT if stochastic or other or _is_of(model, "xgboost") else Sparse.SAME


def _needs_dense(model: Any) -> bool:
    match model:
        case SelectKBest():  # mutual information takes every sparse column for discrete
            return model.score_func not in (chi2, f_classif, f_regression)
        case decomposition.PCA():
            return not isinstance(model.n_components, int)
        case impute.SimpleImputer():
            return bool(_has_marker(model) or model.add_indicator)
        case preprocessing.QuantileTransformer():
            return True
        case linear_model.Ridge():
            cut_short = changes_solver(model) and model.max_iter is not None
            return cut_short or model.solver in ("sag", "saga")
        case neighbors.KNeighborsClassifier() | neighbors.KNeighborsRegressor():
            plain = model.metric == "minkowski" and model.p in (1, 2)
            known = plain or model.metric in ("euclidean", "manhattan", "cosine", "l1", "l2")
            by_force = model.algorithm in ("auto", "brute")
            return not (known and by_force) or bool(model.metric_params)
    return False


def _takes_sparse_nan(model: Any) -> bool:
    steps = impute.SimpleImputer | preprocessing.StandardScaler | preprocessing.RobustScaler
    return isinstance(model, steps) or _is_of(model, "lightgbm")


def _has_marker(imputer: Any) -> bool:
    """Whether it looks for another value than NaN, and so fails on NaN."""
    return bool(imputer.missing_values == imputer.missing_values)


def _is_of(estimator: Any, library: str) -> bool:
    return type(estimator).__module__.partition(".")[0] == library
