"""A fitted model as it would be after another fit."""

from copy import copy
from typing import Any

from foldwise.recipes.models import unbind


def altered(estimator: Any, **attributes: Any) -> Any:
    view = unbind(copy(estimator))
    vars(view).update(attributes)
    return view


def are_counts(values: list[Any]) -> bool:
    return all(type(value) is int and value >= 1 for value in values)
