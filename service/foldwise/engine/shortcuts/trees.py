"""A seeded forest or booster is the first part of a longer one."""

from typing import Any

from foldwise.engine.fitting import TrainingData, fit
from foldwise.engine.shortcuts.views import altered, are_counts


def first_trees(
    parameter: str, trees: str, model: Any, lengths: list[Any], data: TrainingData, _: Any
) -> list[Any] | None:
    """`parameter` is the model's length, and `trees` the attribute that holds them."""
    if not are_counts(lengths):
        return None
    fit(model.set_params(**{parameter: max(lengths)}), data)
    return [altered(model, **{parameter: n, trees: getattr(model, trees)[:n]}) for n in lengths]
