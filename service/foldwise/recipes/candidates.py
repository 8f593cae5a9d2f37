"""The candidates of a search: checking the space, and listing or sampling it."""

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

DEFAULT_TRIALS = 20


def settle(tuning: Tuning, recipe: Recipe, context: Context) -> Tuning:
    """Check a search, and set `n_trials` and whether each range is of whole numbers."""
    if not tuning.search_space:
        detail = "`search_space` is empty. Name a parameter, or leave out `tuning`."
        raise Refusal("invalid_search_space", detail, "/tuning/search_space")
    space: dict[str, list[Any] | Range] = {}
    for key, values in tuning.search_space.items():
        pointer = f"/tuning/search_space/{key}"
        recipe.require_key(key, pointer)
        if fault := _fault(values, tuning.strategy):
            raise Refusal("invalid_search_space", f"`{key}` {fault}", pointer)
        space[key] = _typed(values, key, recipe, context) if isinstance(values, Range) else values

    lists = [values for values in space.values() if isinstance(values, list)]
    combinations = prod(map(len, lists))
    trials = tuning.n_trials or (combinations if tuning.strategy == "grid" else DEFAULT_TRIALS)
    if tuning.strategy != "optuna" and len(lists) == len(space):
        trials = min(trials, combinations)
    return replace(tuning, search_space=space, n_trials=trials)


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


def grid_size(tuning: Tuning) -> int:
    return prod(len(values) for values in tuning.search_space.values() if isinstance(values, list))


def listed_candidates(tuning: Tuning, seed: int) -> list[Params]:
    """The candidates of a settled grid or random search, in scikit-learn's order."""
    assert tuning.n_trials is not None
    if tuning.strategy == "grid":
        grid = ParameterGrid(tuning.search_space)
        return [candidate for _, candidate in zip(range(tuning.n_trials), grid, strict=False)]
    space = {
        key: _Draws(values) if isinstance(values, Range) else values
        for key, values in tuning.search_space.items()
    }
    return list(ParameterSampler(space, tuning.n_trials, random_state=seed))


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
    if whole and not accepts(recipe, key, high - 0.5, context):
        return replace(bounds, low=int(low), high=int(high))
    return replace(bounds, low=float(low), high=float(high))
