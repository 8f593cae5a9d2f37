"""What an unfitted estimator takes and gives.

scikit-learn's own tag for sparse input says only that a fit may run, not that it gives the same.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from sklearn import decomposition, ensemble, impute, linear_model, neighbors, preprocessing
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.feature_selection import SelectKBest, chi2, f_classif, f_regression
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from foldwise.scoring.predictions import OUTPUTS, Output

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
    least_squares: bool = False
    has_intercept: bool = True


def input_tags(estimator: Any) -> InputTags:
    readers = _readers(estimator)
    if isinstance(estimator, _ADABOOST):
        takes_nan = False
    elif isinstance(estimator, impute.SimpleImputer):
        takes_nan = not _has_marker(estimator)
    else:
        takes_nan = all(it is not None and get_tags(it).input_tags.allow_nan for it in readers)
    return InputTags(
        reads_features=bool(readers),
        takes_nan=takes_nan,
        sparse=min(map(_on_sparse, readers), default=Sparse.SAME),
        sparse_takes_nan=takes_nan and all(map(_takes_sparse_nan, readers)),
        least_squares=any(map(changes_solver, readers)),
        has_intercept=all(getattr(reader, "fit_intercept", True) for reader in readers),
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


def _readers(estimator: Any) -> list[Any]:
    """The models that really read the matrix. None is an ensemble's default, a linear model."""
    if isinstance(estimator, DummyClassifier | DummyRegressor):
        return []
    if isinstance(estimator, _ADABOOST) and estimator.estimator is not None:
        return [estimator, *_readers(estimator.estimator)]
    if isinstance(estimator, CalibratedClassifierCV):
        members = [estimator.estimator]
    elif hasattr(estimator, "estimators"):
        members = [member for _, member in estimator.estimators]
        members += [estimator.final_estimator] if getattr(estimator, "passthrough", False) else []
    else:
        return [estimator]
    return [reader for member in members for reader in _readers(member)]


def _on_sparse(reader: Any) -> Sparse:
    if reader is None:
        return Sparse.DIFFERENT
    if not get_tags(reader).input_tags.sparse or _needs_dense(reader):
        return Sparse.WRONG
    # Stochastic solvers move the intercept more slowly, XGBoost takes a zero for a missing
    # value, and PCA changes its solver.
    stochastic = getattr(reader, "solver", None) in ("sag", "saga")
    other = isinstance(reader, linear_model.SGDClassifier | decomposition.PCA)
    return Sparse.DIFFERENT if stochastic or other or _is_of(reader, "xgboost") else Sparse.SAME


def _needs_dense(reader: Any) -> bool:
    match reader:
        case SelectKBest():  # mutual information takes every sparse column for discrete
            return reader.score_func not in (chi2, f_classif, f_regression)
        case decomposition.PCA():
            return not isinstance(reader.n_components, int)
        case impute.SimpleImputer():
            return bool(_has_marker(reader) or reader.add_indicator)
        case preprocessing.QuantileTransformer():
            return True
        case linear_model.Ridge():  # on a dense matrix, `max_iter` limits nothing
            return changes_solver(reader) and reader.max_iter is not None
        case neighbors.KNeighborsClassifier() | neighbors.KNeighborsRegressor():
            plain = reader.metric == "minkowski" and reader.p in (1, 2)
            known = plain or reader.metric in ("euclidean", "manhattan", "cosine", "l1", "l2")
            by_force = reader.algorithm in ("auto", "brute")
            return not (known and by_force) or bool(reader.metric_params)
    return False


def _takes_sparse_nan(reader: Any) -> bool:
    steps = impute.SimpleImputer | preprocessing.StandardScaler | preprocessing.RobustScaler
    return isinstance(reader, steps) or _is_of(reader, "lightgbm")


def _has_marker(imputer: Any) -> bool:
    """Whether it looks for another value than NaN, and so fails on NaN."""
    return bool(imputer.missing_values == imputer.missing_values)


def _is_of(estimator: Any, library: str) -> bool:
    return type(estimator).__module__.partition(".")[0] == library
