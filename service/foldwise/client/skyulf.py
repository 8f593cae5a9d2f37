"""Skyulf's pipeline form, translated into a job request.

Names that need no change are passed on, and the service refuses those that it does not know.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from foldwise.client.errors import Refused
from foldwise.contract.problems import listing

Fields = dict[str, Any]

CV_SETTINGS = {
    "cv_type": "cv_type",
    "cv_folds": "n_folds",
    "cv_inner_folds": "inner_folds",
    "cv_nested_type": "cv_nested_type",
    "cv_group_column": "group_column",
    "cv_time_column": "time_column",
    "event_column": "time_column",
    "cv_gap": "gap",
    "cv_test_size": "test_size",
    "cv_max_train_size": "max_train_size",
    "cv_shuffle": "shuffle",
    "cv_random_state": "random_state",
}
# Skyulf writes these whatever the method, and they ask for nothing.
IDLE = {
    "cv_enabled": True,
    "cv_gap": 0,
    "cv_group_column": "",
    "cv_nested_type": "auto",
    "cv_time_column": "",
    "event_column": "",
    "strategy_params": {},
}
NO_EFFECT_ON_SCORES = ("node_id", "n_jobs", "parallel_backend", "progress")


class Twin(NamedTuple):
    """Our step. It behaves as the `fixed` parameters say, and has no use for the `idle` ones."""

    type: str
    fixed: Fields = {}
    idle: tuple[str, ...] = ()


_POLYNOMIAL = Twin("polynomial_features", {"include_input_features": False}, ("output_prefix",))
STEPS = {
    "SimpleImputer": Twin("simple_imputer"),
    "StandardScaler": Twin("standard_scaler"),
    "MinMaxScaler": Twin("min_max_scaler"),
    "RobustScaler": Twin("robust_scaler"),
    "PowerTransformer": Twin("power_transformer"),
    "QuantileTransformer": Twin("quantile_transformer"),
    "OneHotEncoder": Twin(
        "one_hot_encoder", {"drop_original": True}, ("include_missing", "column_names")
    ),
    "OrdinalEncoder": Twin("ordinal_encoder", {"categories_order": ""}),
    "TargetEncoder": Twin("target_encoder"),
    "tfidf_vectorizer": Twin("tfidf_vectorizer", {"drop_original": True}),
    "PolynomialFeatures": _POLYNOMIAL,
    "PolynomialFeaturesNode": _POLYNOMIAL,
    "UnivariateSelection": Twin(
        "select_k_best",
        {"method": "select_k_best", "drop_columns": True, "problem_type": "auto"},
    ),
    "VarianceThreshold": Twin("variance_threshold", {"drop_columns": True}),
}


def translate(pipeline: Mapping[str, Any]) -> Fields:
    """Fields of our own, such as `gate`, may stand beside `preprocessing` and `modeling`."""
    request = dict(pipeline)
    modeling = _fields(request.pop("modeling"), "/modeling")
    for name in (*CV_SETTINGS, "cv_enabled"):  # Databricks workflows keep these at the top
        if (value := request.pop(name, None)) is not None:
            _put(modeling, name, value, f"/{name}")
    for name in NO_EFFECT_ON_SCORES:
        modeling.pop(name, None)
    for name, idle in IDLE.items():
        if modeling.get(name) == idle:
            del modeling[name]
    if "cv_enabled" in modeling:
        raise _cannot("/modeling/cv_enabled", "foldwise always cross-validates. Set it to true.")

    _put(request, "cv_config", _cv_config(modeling), "/modeling")
    if modeling.get("type") == "hyperparameter_tuner":
        del modeling["type"]
        _put(request, "tuning", _tuning(modeling, request["cv_config"]), "/modeling")
        model = _fields(modeling.pop("base_model", None), "/modeling/base_model")
    else:
        model = {name: modeling.pop(name) for name in ("type", "params") if name in modeling}
    _put(request, "model", model, "/modeling")
    if "tune_threshold" in modeling:
        _put(request, "tune_threshold", modeling.pop("tune_threshold"), "/modeling/tune_threshold")
    for name in modeling:
        known = listing(["type", "params", "cv_enabled", *CV_SETTINGS, "tune_threshold"], 20)
        raise _cannot(f"/modeling/{name}", f"foldwise has no such setting. It reads {known}.")

    entries = request.get("preprocessing") or []
    if not isinstance(entries, list | tuple):
        raise _cannot("/preprocessing", "It must be a list of `{name, transformer, params}`.")
    steps = [_step(entry, request, f"/preprocessing/{at}") for at, entry in enumerate(entries)]
    return request | {"preprocessing": [step for step in steps if step]}


def _cv_config(modeling: Fields) -> Fields:
    temporal = "time_series_split" in (modeling.get("cv_type"), modeling.get("cv_nested_type"))
    if temporal and modeling.get("cv_shuffle") is True:  # Skyulf's default, which it then ignores
        del modeling["cv_shuffle"]
    config: Fields = {}
    for theirs, ours in CV_SETTINGS.items():
        if theirs not in modeling:
            continue
        if ours == "time_column" and not temporal:
            reason = "Only `time_series_split` has a clock. Move the column to `exclude_columns`."
            raise _cannot(f"/modeling/{theirs}", reason)
        _put(config, ours, modeling.pop(theirs), f"/modeling/{theirs}")
    return config


def _tuning(modeling: Fields, cv_config: Fields) -> Fields:
    names = ("strategy", "search_space", "metric", "n_trials", "timeout")
    tuning = {"strategy": "random"} | {n: modeling.pop(n) for n in names if n in modeling}
    if tuning["strategy"] == "grid":
        tuning.pop("n_trials", None)  # Skyulf runs the whole grid regardless
    if "random_state" in modeling:  # one seed serves our folds and our search
        _put(cv_config, "random_state", modeling.pop("random_state"), "/modeling/random_state")
    return tuning


def _step(given: object, request: Fields, pointer: str) -> Fields | None:
    entry = _fields(given, pointer)
    entry.pop("name", None)
    transformer = str(entry.pop("transformer", ""))
    written = entry.pop("params", {})
    params = _fields(written, f"{pointer}/params")
    if "subsample" in written:  # where null means every row
        params["subsample"] = written["subsample"]
    for name in entry:
        raise _cannot(f"{pointer}/{name}", "A step is written `{name, transformer, params}`.")
    if target := params.pop("target_column", None):
        _put(request, "target_column", target, f"{pointer}/params/target_column")
    if transformer == "feature_target_split" and not params:
        return None
    if transformer in ("TrainTestSplitter", "Split"):
        reason = f"foldwise makes the splits. Give `holdouts` in place of `{transformer}`."
        raise _cannot(f"{pointer}/transformer", reason)
    if transformer not in STEPS:
        reason = f"foldwise has no step like `{transformer}`. It has {listing(STEPS, 20)}."
        raise _cannot(f"{pointer}/transformer", reason)

    twin, columns = STEPS[transformer], params.pop("columns", None)
    for name in twin.idle:
        params.pop(name, None)
    if twin.type == "select_k_best":  # Skyulf's own defaults are spelled in these ways
        if params.get("method") == "SelectKBest":
            del params["method"]
        if params.get("score_func") in ("Auto", "auto"):
            del params["score_func"]
    for name, value in twin.fixed.items():
        if params.pop(name, value) != value:
            reason = f"Our `{twin.type}` always behaves as if it were `{value!r}`."
            raise _cannot(f"{pointer}/params/{name}", reason)
    if _does_nothing(twin.type, columns, params):
        return None
    if twin.type == "simple_imputer" and params.get("strategy") == "mode":
        params["strategy"] = "most_frequent"
    if twin.type == "one_hot_encoder" and params.pop("drop_first", False):
        params["drop"] = "first"
    if twin.type == "tfidf_vectorizer":
        joined = params.pop("column_mode", "joined") == "joined"
        if joined and isinstance(columns, list) and len(columns) > 1:
            reason = "Skyulf joins them into one text, but foldwise takes each column by itself."
            raise _cannot(f"{pointer}/params/columns", f"{reason} Write one step a column.")
    return {"type": twin.type, "params": params} | ({"columns": columns} if columns else {})


def _does_nothing(step: str, columns: object, params: Fields) -> bool:
    """Whether Skyulf would apply the step to no column, where ours would take them all."""
    if step == "polynomial_features":
        return not params.pop("auto_detect", False) and not columns
    if step == "tfidf_vectorizer":
        return not columns
    return columns == [] and step not in ("select_k_best", "variance_threshold")


def _fields(value: object, pointer: str) -> Fields:
    """A copy without its nulls, which mean unset."""
    if not isinstance(value, Mapping):
        raise _cannot(pointer, "It must be a mapping of names to values.")
    return {name: each for name, each in value.items() if each is not None}


def _put(fields: Fields, name: str, value: object, pointer: str) -> None:
    if fields.setdefault(name, value) != value:
        raise _cannot(pointer, f"`{name}` is already `{fields[name]}`. Give it only once.")


def _cannot(pointer: str, reason: str) -> Refused:
    name = pointer[1:].replace("/", ".")
    return Refused("untranslatable", f"`{name}` cannot be translated. {reason}", pointer)
