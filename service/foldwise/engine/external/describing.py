"""An estimator and its parameters as plain data, for the record."""

import re
import sys
from collections.abc import Mapping
from math import isfinite
from typing import Any

import msgspec
import numpy as np

from foldwise.contract.external import EXTERNAL, ExternalModel
from foldwise.contract.recipes import Model
from foldwise.tables.flaws import excerpt

MOST_ITEMS, LONGEST_TEXT = 100, 200


def describe(estimator: Any) -> Model:
    params = estimator.get_params(deep=True)
    parts = [estimator, *filter(is_estimator, params.values())]
    libraries = {type(part).__module__.partition(".")[0] for part in parts} | {"sklearn", "numpy"}
    versions = {
        "scikit-learn" if name == "sklearn" else name: str(version)
        for name in sorted(libraries)
        if (version := getattr(sys.modules.get(name), "__version__", None))
    }
    kind = type(estimator)
    model = ExternalModel(
        class_name=f"{kind.__module__}.{kind.__qualname__}",
        params={name: plain(value) for name, value in params.items()},
        versions=versions,
    )
    return Model(type=EXTERNAL, params=msgspec.to_builtins(model))


def is_estimator(value: object) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def plain(value: Any) -> Any:
    """The value if JSON can hold it, and otherwise a short text that stands for it."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or type(value) in (bool, str):
        return value
    if (type(value) is float and isfinite(value)) or (type(value) is int and abs(value) < 2**63):
        return value
    if isinstance(value, Mapping) and len(value) <= MOST_ITEMS:
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple) and len(value) <= MOST_ITEMS:
        return [plain(item) for item in value]
    text = getattr(value, "__qualname__", None) or re.sub(" at 0x[0-9a-f]+", "", repr(value))
    return excerpt(" ".join(text.split()), LONGEST_TEXT)
