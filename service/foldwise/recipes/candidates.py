"""The candidates of a search: checking the space, and listing or sampling it."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy import stats
from sklearn.model_selection import ParameterGrid, ParameterSampler

from foldwise.contract.problems import Refusal
from foldwise.contract.recipes import Params, Range, Tuning
from foldwise.recipes.building import build_model
from foldwise.recipes.context import Context
from foldwise.recipes.search_space import Recipe
from foldwise.recipes.steps import build_step
from foldwise.recipes.tags import outputs_of
from foldwise.scoring.predictions import Output

DEFAULT_TRIALS = 20
DECIDE_OUTPUTS = ("loss", "voting", "probability", "final_estimator.loss")


def settle(tuning: Tuning) -> Tuning:
    """Check a search's values, and set `n_trials`."""
    space = tuning.search_space
    if not space:
        detail = "`search_space` is empty. Name a parameter, or leave out `tuning`."
        raise Refusal("invalid_search_space", detail, "/tuning/search_space")
    for key, values in space.items():
        if fault := _fault(values, tuning.strategy):
            raise Refusal("invalid_search_space", f"`{key}` {fault}", f"/tuning/search_space/{key}")

    lists = [values for values in space.values() if isinstance(values, list)]
    combinations = prod(map(len, lists))
    trials = tuning.n_trials or (combinations if tuning.strategy == "grid" else DEFAULT_TRIALS)
    if tuning.strategy != "optuna" and len(lists) == len(space):
        trials = min(trials, combinations)
    return replace(tuning, n_trials=trials)


def typed_for(recipe: Recipe, tuning: Tuning, context: Context) -> Tuning:
    """Check a search's keys, and set whether each range is of whole numbers."""
    space: dict[str, list[Any] | Range] = {}
    for key, values in tuning.search_space.items():
        recipe.require_key(key, f"/tuning/search_space/{key}")
        space[key] = _typed(values, key, recipe, context) if isinstance(values, Range) else values
    return replace(tuning, search_space=space)


def accepts(recipe: Recipe, key: str, value: object, context: Context) -> bool:
    """Whether the value is within the parameter's own bounds."""
    steps, model = recipe.tuned({key: value})
    try:
        build_model(model, context)
        for step in steps:
            build_step(step, context)
    except Refusal:
        return False
    return True


def outputs_of_all(recipe: Recipe, tuning: Tuning | None, context: Context) -> set[Output]:
    """What every valid candidate gives, which may be more or less than the untuned model does."""
    space = tuning.search_space if tuning else {}
    deciding = {
        key: list({repr(value): value for value in values}.values())[:10]
        for key, values in space.items()
        if key in DECIDE_OUTPUTS and isinstance(values, list)
    }
    each = []
    for candidate in ParameterGrid(deciding):
        with suppress(Refusal):
            each.append(outputs_of(build_model(recipe.tuned(candidate).model, context)))
    return set.intersection(*each) if each else outputs_of(build_model(recipe.model, context))


def grid_size(tuning: Tuning) -> int:
    return prod(len(values) for values in tuning.search_space.values() if isinstance(values, list))


def listed_candidates(tuning: Tuning, seed: int) -> list[Params]:
    """The candidates of a settled grid or random search, in scikit-learn's order."""
    assert tuning.n_trials is not None
    if tuning.strategy == "grid":
        grid = ParameterGrid(tuning.search_space)
        return [candidate for _, candidate in zip(range(tuning.n_trials), grid, strict=False)]
    space: dict[str, Any] = {
        key: _Draws(values) if isinstance(values, Range) else values
        for key, values in tuning.search_space.items()
    }
    if grid_size(tuning) > sys.maxsize:
        # scikit-learn numbers the combinations, unless one parameter is a distribution.
        space = {key: _Picks(it) if isinstance(it, list) else it for key, it in space.items()}
    return list(ParameterSampler(space, tuning.n_trials, random_state=seed))


@dataclass(frozen=True)
class _Picks:
    values: list[Any]

    def rvs(self, random_state: np.random.RandomState) -> Any:
        return self.values[random_state.randint(len(self.values))]


@dataclass(frozen=True)
class _Draws:
    range: Range

    def rvs(self, random_state: np.random.RandomState) -> float:
        low, high, log = self.range.low, self.range.high, self.range.log
        if isinstance(low, int) and log:
            return int(min(high, stats.loguniform.rvs(low, high + 1, random_state=random_state)))
        if isinstance(low, int):
            return int(stats.randint.rvs(low, high + 1, random_state=random_state))
        if log:
            return float(stats.loguniform.rvs(low, high, random_state=random_state))
        return float(stats.uniform.rvs(low, high - low, random_state=random_state))


def _fault(values: list[Any] | Range, strategy: str) -> str | None:
    if isinstance(values, list):
        return None if values else "has no values. List at least one."
    if strategy == "grid":
        return "is a range, but a grid needs a list. List its values, or use `random` or `optuna`."
    if not -(2**62) < values.low < values.high < 2**62:
        return f"needs `low` below `high`, within ±2^62, but has {values.low} and {values.high}."
    if values.log and values.low <= 0:
        return f"has a `log` range, so `low` must be above 0, but it is {values.low}."
    return None


def _typed(bounds: Range, key: str, recipe: Recipe, context: Context) -> Range:
    """Decide by the parameter, since JSON writers differ on whether 1 and 1.0 are the same."""
    low, high = bounds.low, bounds.high
    whole = low == int(low) and high == int(high)
    # This one takes any float, but reads it as a share of the rows.
    counts_rows = key.endswith("max_samples") and low > 1
    if whole and (counts_rows or not accepts(recipe, key, high - 0.5, context)):
        return replace(bounds, low=int(low), high=int(high))
    return replace(bounds, low=float(low), high=float(high))
