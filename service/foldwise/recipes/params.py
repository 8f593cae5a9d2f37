"""A caller's JSON parameters, checked and turned into an estimator's."""

import inspect
from collections.abc import Collection
from functools import cache
from typing import Any

from foldwise.contract.problems import Refusal, unknown
from foldwise.contract.recipes import Params

# How to run, not what to compute: foldwise owns cores, output and copies, so these are dropped.
# An estimator that worked in place would corrupt the matrix that candidates share.
MANAGED = frozenset({
    "n_jobs", "verbose", "verbosity", "warm_start", "copy", "copy_X", "sparse_output"
})  # fmt: skip

# These take code or paths, or change what the input or output means.
BARRED = frozenset({
    "callbacks", "decision_function_shape", "device", "dtype", "early_stopping_rounds",
    "eval_metric", "feature_name_combiner", "input", "kwargs", "preprocessor", "tokenizer",
})  # fmt: skip

# JSON has only lists, and scikit-learn wants these as tuples. True for pairs of counts.
PAIRS = {"degree": True, "ngram_range": True, "feature_range": False, "quantile_range": False}


@cache
def signature_defaults(estimator: type) -> Params:
    """The parameters that a caller may set, with the library's defaults."""
    # XGBoost spreads its parameters over base classes, and passes them on as keywords.
    defaults: Params = {}
    for base in (base for base in estimator.__mro__ if "__init__" in vars(base)):
        parameters = inspect.signature(base).parameters.values()
        defaults = {each.name: each.default for each in parameters} | defaults
        if not any(each.kind is each.VAR_KEYWORD for each in parameters):
            break
    return {
        name: None if default is inspect.Parameter.empty else default
        for name, default in defaults.items()
        if name not in BARRED
    }


def effective(given: Params, defaults: Params, known: Collection[str], pointer: str) -> Params:
    """Lay the caller's parameters over foldwise's defaults, and refuse unknown names."""
    for name in given:
        if name not in known and name not in defaults:
            raise unknown("parameter", name, {*known, *defaults} - MANAGED, f"{pointer}/{name}")
    return {name: value for name, value in (defaults | given).items() if name not in MANAGED}


def instantiate(estimator: type, params: Params, pointer: str) -> Any:
    """Make the estimator, and run now the checks that scikit-learn would run in `fit`."""
    for name in PAIRS.keys() & params.keys():
        if isinstance(params[name], list) and not _is_pair(params[name], PAIRS[name]):
            detail = f"`{name}` as a list must be a lower and an upper bound, not `{params[name]}`."
            raise invalid(detail, f"{pointer}/{name}")
    made = estimator(**{
        name: tuple(value) if name in PAIRS and isinstance(value, list) else value
        for name, value in params.items()
    })  # fmt: skip
    if hasattr(made, "_parameter_constraints"):
        try:
            made._validate_params()
        except (TypeError, ValueError) as error:
            culprit = next((f"/{name}" for name in params if f"'{name}'" in str(error)), "")
            raise invalid(str(error), pointer + culprit) from None
    return made


def _is_pair(values: list[Any], counts: bool) -> bool:
    kinds = int if counts else (int, float)
    if len(values) != 2 or not all(isinstance(value, kinds) for value in values):
        return False
    return bool(values[0] <= values[1] and (values[0] >= 0 or not counts))


def invalid(detail: str, pointer: str) -> Refusal:
    return Refusal("invalid_parameter", detail, pointer)


def fold_count(params: Params, pointer: str) -> int | None:
    """Read `cv`. Only a number is taken, because foldwise makes the folds by the plan's policy."""
    count: int | None = params.get("cv")
    if count is not None and (type(count) is not int or count < 2):
        detail = f"`cv` must be a number of folds, at least 2, but is `{count}`."
        raise invalid(detail, f"{pointer}/cv")
    return count
