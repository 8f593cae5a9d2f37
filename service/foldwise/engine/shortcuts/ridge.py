"""Ridge regression: many penalties from one Gram matrix, and a quicker solver for sparse input."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.linear_model import Ridge

from foldwise.engine.fitting import TrainingData, fit
from foldwise.engine.shortcuts.views import altered
from foldwise.recipes.building import SPARSE_TOLERANCE
from foldwise.recipes.tags import changes_solver

MOST_ITERATIONS = 1000


def ridge_path(model: Ridge, alphas: list[Any], data: TrainingData, _: Any) -> list[Any] | None:
    """Ridge takes a penalty for each target, so copies of the target share one Gram matrix."""
    closed_form = model.solver in ("auto", "cholesky") and not model.positive
    if not (closed_form and all(map(_is_real_penalty, alphas))) or sparse.issparse(data.X):
        return None
    # Each alpha is added to that matrix and taken off again, so a large one must not go first.
    ascending, places = np.unique(np.array(alphas, float), return_inverse=True)
    targets = np.repeat(np.asarray(data.y)[:, None], len(ascending), axis=1)
    fit(model.set_params(alpha=ascending), data._replace(y=targets))
    coefs, intercepts = (
        np.atleast_2d(model.coef_),
        np.broadcast_to(model.intercept_, len(ascending)),
    )
    return [altered(model, coef_=coefs[at], intercept_=intercepts[at]) for at in places]


def sparse_ridge(model: Any, data: TrainingData) -> Ridge | None:
    """Solve scikit-learn's equations as it does, but scaled by their diagonal.

    That takes a fraction of the iterations. Both stop at the same point only if `tol` is tiny.
    """
    if type(model) is not Ridge or not sparse.issparse(data.X) or model.tol > SPARSE_TOLERANCE:
        return None
    if not (changes_solver(model) and _is_real_penalty(model.alpha)) or model.max_iter:
        return None
    X, y = data.X, np.asarray(data.y, float)
    weights = np.ones(len(y)) if data.weights is None else data.weights
    shares = weights / weights.sum() * model.fit_intercept
    x_mean, y_mean = X.T @ shares, y @ shares

    def from_rows(residuals: Any) -> Any:
        return X.T @ (weights * residuals) - x_mean * (weights @ residuals)

    def normal_equations(coef: Any) -> Any:
        return from_rows(X @ coef - x_mean @ coef) + model.alpha * coef

    squares = np.maximum(X.power(2).T @ weights - weights.sum() * x_mean**2, 0)
    coef, failed = cg(
        LinearOperator((X.shape[1],) * 2, normal_equations, dtype=float),
        from_rows(y - y_mean),
        rtol=SPARSE_TOLERANCE,
        maxiter=MOST_ITERATIONS,
        M=sparse.diags(1 / (squares + model.alpha)),
    )
    return None if failed else altered(model, coef_=coef, intercept_=y_mean - x_mean @ coef)


def _is_real_penalty(alpha: object) -> bool:
    """Without one the system may be singular, which changes scikit-learn's solver."""
    return isinstance(alpha, int | float) and alpha >= 1e-6
