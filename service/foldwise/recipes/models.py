"""The table of models."""

from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from inspect import ismethod
from typing import Any, Literal

from foldwise.contract.base import Task
from foldwise.contract.recipes import Params
from foldwise.recipes.params import signature_defaults


@dataclass(frozen=True)
class ModelKind:
    path: str
    task: Task
    # Cheap enough that a small job is not worth spreading over workers.
    quick: bool = False
    # `predict` is the likeliest class of `predict_proba`, so one call gives both.
    predicts_likeliest: bool = False
    # `n_jobs` speeds up a fit without changing it.
    threaded: bool = False
    # The parameters that hold other models.
    members: tuple[str, ...] = ()
    # It fits its members on folds or samples of the rows, not on all of them.
    resamples: bool = False
    # When a classifier must get its classes as 0, 1, 2...: some recode them before they read
    # `class_weight`, and would weight the wrong class; some take other numbers for positions.
    needs_ranks: Literal["never", "to name classes", "always"] = "never"
    # Parameters that its signature takes only as keywords.
    keywords: tuple[str, ...] = ()
    # Settings that keep another library quiet, on one thread and repeatable.
    fixed: Params = field(default_factory=dict)
    # Whole-number parameters of a library that declares no constraints.
    counts: tuple[str, ...] = ()

    @property
    def library(self) -> str:
        return self.path.partition(".")[0]

    @property
    def installed(self) -> bool:
        return find_spec(self.library) is not None

    @property
    def estimator(self) -> type:
        module, _, name = self.path.rpartition(".")
        estimator: type = getattr(import_module(module), name)
        return estimator

    @property
    def parameters(self) -> Params:
        return signature_defaults(self.estimator) | dict.fromkeys(self.keywords)


def _both(name: str, path: str, **traits: Any) -> dict[str, ModelKind]:
    return {
        f"{name}_classifier": ModelKind(f"{path}Classifier", "classification", **traits),
        f"{name}_regressor": ModelKind(f"{path}Regressor", "regression", **traits),
    }


def _linear(name: str, task: Task) -> ModelKind:
    return ModelKind(f"sklearn.linear_model.{name}", task, quick=True)


MODELS: dict[str, ModelKind] = {
    **_both("dummy", "sklearn.dummy.Dummy", quick=True),
    "logistic_regression": ModelKind("sklearn.linear_model.LogisticRegression", "classification"),
    "linear_regression": _linear("LinearRegression", "regression"),
    "ridge_regression": _linear("Ridge", "regression"),
    "lasso_regression": _linear("Lasso", "regression"),
    "elasticnet_regression": _linear("ElasticNet", "regression"),
    "sgd_classifier": _linear("SGDClassifier", "classification"),
    "svc": ModelKind("sklearn.svm.SVC", "classification"),
    "svr": ModelKind("sklearn.svm.SVR", "regression"),
    "gaussian_nb": ModelKind("sklearn.naive_bayes.GaussianNB", "classification", quick=True),
    **_both("decision_tree", "sklearn.tree.DecisionTree", quick=True, predicts_likeliest=True),
    **_both(
        "random_forest", "sklearn.ensemble.RandomForest", predicts_likeliest=True, threaded=True
    ),
    **_both("extra_trees", "sklearn.ensemble.ExtraTrees", predicts_likeliest=True, threaded=True),
    **_both("gradient_boosting", "sklearn.ensemble.GradientBoosting"),
    **_both(
        "hist_gradient_boosting",
        "sklearn.ensemble.HistGradientBoosting",
        predicts_likeliest=True,
        needs_ranks="to name classes",
    ),
    **_both("adaboost", "sklearn.ensemble.AdaBoost", members=("estimator",), resamples=True),
    **_both("k_neighbors", "sklearn.neighbors.KNeighbors", quick=True, predicts_likeliest=True),
    **_both("voting", "sklearn.ensemble.Voting", members=("estimators",), predicts_likeliest=True),
    **_both(
        "stacking",
        "sklearn.ensemble.Stacking",
        members=("estimators", "final_estimator"),
        resamples=True,
    ),
    "calibrated_classifier": ModelKind(
        "sklearn.calibration.CalibratedClassifierCV",
        "classification",
        predicts_likeliest=True,
        members=("estimator",),
        resamples=True,
        needs_ranks="always",
    ),
    **_both(
        "lgbm",
        "lightgbm.LGBM",
        predicts_likeliest=True,
        keywords=("scale_pos_weight", "is_unbalance", "max_bin", "monotone_constraints"),
        fixed={"n_jobs": 1, "verbose": -1, "deterministic": True, "force_col_wise": True},
        counts=("n_estimators", "num_leaves", "max_depth", "min_child_samples", "subsample_freq"),
    ),
    **_both(
        "xgboost",
        "xgboost.XGB",
        predicts_likeliest=True,
        needs_ranks="always",
        fixed={"n_jobs": 1, "verbosity": 0},
        counts=("n_estimators", "max_depth", "max_leaves", "max_bin", "num_parallel_tree"),
    ),
}


def kind_of_estimator(estimator: Any) -> ModelKind | None:
    """The catalog's entry for this very class. A subclass may behave otherwise, and has none."""
    return _kind_of_class(type(estimator).__module__, type(estimator).__name__)


@cache
def _kind_of_class(module: str, name: str) -> ModelKind | None:
    library = module.partition(".")[0]
    kinds = (kind for kind in MODELS.values() if kind.library == library)
    return next((kind for kind in kinds if kind.path.endswith(f".{name}")), None)


def unbind(fitted: Any) -> Any:
    """Drop the methods that a fit left among a model's attributes, as early stopping does.

    skops cannot write one, and in a copy it would still answer for the original.
    """
    for name in [name for name, value in vars(fitted).items() if ismethod(value)]:
        if hasattr(type(fitted), name):
            delattr(fitted, name)
    return fitted
