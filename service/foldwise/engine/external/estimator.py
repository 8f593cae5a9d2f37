"""The caller's estimator with the values that its search may set, which need not be JSON."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from inspect import signature
from typing import Any

import msgspec
from sklearn import get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from foldwise.contract.base import Task
from foldwise.contract.jobs import JobRequest
from foldwise.contract.problems import Refusal, listing, unknown
from foldwise.contract.recipes import Params, Range
from foldwise.engine.external.describing import describe, plain
from foldwise.engine.failures import cause_of
from foldwise.engine.fitting import model_of, weighted_part
from foldwise.recipes.tags import outputs_of
from foldwise.scoring.predictions import Output

TASKS: dict[str | None, Task] = {"classifier": "classification", "regressor": "regression"}


class ExternalEstimator:
    def __init__(self, estimator: Any) -> None:
        self.estimator = _unfitted(estimator)
        # For each search key, the caller's values by their form in the request.
        self._values: dict[str, dict[bytes, Any]] = {}

    def in_request(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """The request, with plain data in place of the estimator and the searched values."""
        written = {**request, "model": describe(self.estimator)}
        own, asked = self._task(), request.get("task")
        if own and asked not in (None, own):
            detail = f"`task` is {asked}, but the model is one for {own}. Change one of them."
            raise Refusal("task_mismatch", detail, "/task")
        written["task"] = own or asked
        tuning = request.get("tuning")
        if isinstance(tuning, Mapping) and isinstance(space := tuning.get("search_space"), Mapping):
            values = {key: self._searched(key, space) for key in space}
            written["tuning"] = {**tuning, "search_space": values}
        return written

    def require_able(self, request: JobRequest) -> None:
        if request.weight_column and (obstacle := self._weights_obstacle()):
            raise Refusal(
                "weights_unsupported", f"`weight_column` is set, but {obstacle}", "/model"
            )
        if request.tune_threshold and self._task() is None:
            detail = "`tune_threshold` needs a classifier. Let the model inherit `ClassifierMixin`."
            raise Refusal("threshold_unavailable", detail, "/tune_threshold")

    def candidate(self, params: Params) -> Any:
        given = {
            key: fresh_copy(self._values.get(key, {}).get(msgspec.json.encode(value), value))
            for key, value in params.items()
        }
        fresh = fresh_copy(self.estimator)
        if given:
            fresh.set_params(**given)
        return fresh

    def variants(self) -> list[Any]:
        """The estimator as each listed value leaves it, if that value can change its parts."""
        found = []
        for key, values in self._values.items():
            for written, value in values.items():
                if type(value) not in (int, float) or key.rpartition("__")[2] == "cv":
                    with suppress(Exception):  # its trials will report it
                        found.append(self.candidate({key: msgspec.json.decode(written)}))
        return found or [self.estimator]

    def outputs(self) -> set[Output]:
        """What every candidate gives."""
        return set.intersection(*map(outputs_of, self.variants()))

    def accepts(self, key: str, value: object) -> bool:
        try:
            owner = self._owner(self.candidate({key: value}), key)
            if hasattr(owner, "_parameter_constraints"):
                owner._validate_params()
        except (KeyError, TypeError, ValueError):
            return False
        return True

    def _weights_obstacle(self) -> str | None:
        if get_config()["enable_metadata_routing"]:
            return None
        model = weighted_part(self.estimator)[1]
        name, keywords = type(model).__name__, signature(model.fit).parameters.values()
        # Ensembles take any keyword, and hand it on.
        if not any(it.name == "sample_weight" or it.kind is it.VAR_KEYWORD for it in keywords):
            return f"`{name}` cannot take weights. Use another model."
        if any(isinstance(part, Pipeline) for part in model.get_params(deep=True).values()):
            return (
                f"`{name}` cannot hand weights to the pipeline inside it. Turn on scikit-learn's "
                "metadata routing, and request them with `set_fit_request`."
            )
        return None

    def _task(self) -> Task | None:
        with suppress(AttributeError):  # a class with no tags
            return TASKS.get(get_tags(self.estimator).estimator_type)
        return None

    def _searched(self, key: str, space: Mapping[str, Any]) -> Any:
        values, pointer = space[key], f"/tuning/search_space/{key}"
        if isinstance(values, Range):
            values = msgspec.structs.asdict(values)
        if isinstance(values, Mapping):
            self._require_key(key, values.get("low"), space, pointer)
            return self._typed(key, values)
        if isinstance(values, str) or not isinstance(values, Iterable):
            detail = f"`{key}` needs a list of values, or a range `{{low, high, log}}`."
            raise Refusal("invalid_search_space", detail, pointer)
        values, written = list(values), []
        self._require_key(key, next(iter(values), None), space, pointer)
        known = self._values[key] = {}
        for position, value in enumerate(values, 1):
            form = plain(value)
            twin = known.get(msgspec.json.encode(form), value)
            if twin is not value and isinstance(form, str | list | dict):  # they only print alike
                form = f"{form} #{position}"
            known[msgspec.json.encode(form)] = value
            written.append(form)
        return written

    def _require_key(self, key: str, value: Any, space: Mapping[str, Any], pointer: str) -> None:
        """CatBoost lists only the parameters that are set, so `set_params` has the last word."""
        names = self.estimator.get_params(deep=True)
        if key not in names and not any(str(key).startswith(f"{other}__") for other in space):
            try:
                fresh_copy(self.estimator).set_params(**{key: value})
            except (AttributeError, TypeError, ValueError):
                raise unknown("parameter", str(key), names, pointer) from None

    def _typed(self, key: str, bounds: Mapping[str, Any]) -> Mapping[str, Any]:
        """Whole bounds give whole numbers, unless the parameter is known to take fractions."""
        low, high = plain(bounds.get("low")), plain(bounds.get("high"))
        if type(low) not in (int, float) or type(high) not in (int, float):
            return bounds
        whole = type(low) is int and type(high) is int
        if whole and not (key.endswith("max_samples") and low > 1):
            with suppress(KeyError):
                if hasattr(self._owner(self.estimator, key), "_parameter_constraints"):
                    whole = not self.accepts(key, high - 0.5)
                else:
                    whole = not isinstance(self.estimator.get_params(deep=True)[key], float)
        return {**bounds, "low": low, "high": high} | (
            {} if whole else {"low": float(low), "high": float(high)}
        )

    @staticmethod
    def _owner(estimator: Any, key: str) -> Any:
        path = key.rpartition("__")[0]
        return estimator.get_params(deep=True)[path] if path else estimator


def fresh_copy(value: Any) -> Any:
    """As `clone`, which refuses a CatBoost model with `cat_features` for copying that list."""
    try:
        return clone(value, safe=False)
    except RuntimeError:
        if isinstance(value, list | tuple):
            return type(value)(map(fresh_copy, value))
        params = value.get_params(deep=False)
        made = type(value)(**{name: fresh_copy(it) for name, it in params.items()})
        if plain(made.get_params(deep=False)) != plain(params):
            raise
        return made


def _unfitted(estimator: Any) -> Any:
    if isinstance(estimator, type):
        detail = f"`model` is the class `{estimator.__name__}`. Give an instance of it."
        raise Refusal("invalid_model", detail, "/model")
    # By class too, since a stack shows `predict` only once it is fitted.
    model, needed = model_of(estimator), ("fit", "predict", "get_params")
    lacks = [name for name in needed if not (hasattr(model, name) or hasattr(type(model), name))]
    if lacks:
        detail = (
            f"`model` must be a name or a scikit-learn estimator, but `{type(model).__name__}` "
            f"has no {listing(lacks)}. A class of your own can inherit `BaseEstimator`."
        )
        raise Refusal("invalid_model", detail, "/model")
    try:
        return fresh_copy(estimator)
    except Exception as error:
        detail = f"Each fold needs a fresh copy of the model, but `clone` failed. {cause_of(error)}"
        raise Refusal("invalid_model", detail, "/model") from error
