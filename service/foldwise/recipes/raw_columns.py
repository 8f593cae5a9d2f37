"""The first step of every pipeline: reading a DataFrame's columns as the upload read them.

It is made of pandas and NumPy calls alone, since a saved model must load without foldwise.
"""

import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from foldwise.tables import Column
from foldwise.tables.names import SPACE

Calls = dict[str, Callable[[pd.DataFrame], pd.DataFrame]]

# Any other word among numbers or dates is an error, never a silent gap.
USUAL_GAPS = ("NA", "N/A", "n/a", "NaN", "null", "NULL", "#N/A")
BOOLEANS = {
    spell(word): digit
    for word, digit in (("true", "1"), ("false", "0"))
    for spell in (str.lower, str.title, str.upper)
}


def by_kind(columns: Iterable[Column]) -> dict[str, list[Column]]:
    """The columns in the order in which `read_step` gives them."""
    kinds: dict[str, list[Column]] = {}
    for column in columns:
        kind = "dates" if column.is_temporal else "text" if column.type == "text" else "numbers"
        kinds.setdefault(kind, []).append(column)
    return kinds


def read_step(columns: Iterable[Column]) -> ColumnTransformer:
    """Gives a frame of floats and text, with NaN for gaps. It learns nothing from the rows."""
    readers = {"numbers": _numbers, "text": _text, "dates": _days}
    parts = [
        (kind, _chained(readers[kind](alike)), [column.name for column in alike])
        for kind, alike in by_kind(columns).items()
    ]
    return ColumnTransformer(parts, verbose_feature_names_out=False).set_output(transform="pandas")


def applying(function: Callable[..., Any], **keywords: Any) -> FunctionTransformer:
    """A step that keeps its columns."""
    return FunctionTransformer(function, kw_args=keywords or None, feature_names_out="one-to-one")


def _chained(calls: Calls) -> Pipeline:
    return Pipeline([(name, applying(call)) for name, call in calls.items()])


def _numbers(columns: list[Column]) -> Calls:
    return {
        "gaps": methodcaller("replace", _gaps(columns), np.nan),
        "booleans": methodcaller("replace", list(BOOLEANS), list(BOOLEANS.values())),
        "floats": methodcaller("astype", "float64"),
    }


def _text(columns: list[Column]) -> Calls:
    return {
        "strings": methodcaller("astype", "string"),
        "categories": methodcaller("astype", "category"),  # so that each value is tidied once
        "trimmed": methodcaller("map", methodcaller("strip", SPACE), "ignore"),
        "composed": methodcaller("map", partial(unicodedata.normalize, "NFC"), "ignore"),
        "objects": methodcaller("astype", "object"),
        "gaps": methodcaller("replace", [None, *_declared_gaps(columns)], np.nan),
    }


def _days(columns: list[Column]) -> Calls:
    return {
        "gaps": methodcaller("replace", _gaps(columns), np.nan),
        "parsed": methodcaller("apply", partial(pd.to_datetime, utc=True, format="ISO8601")),
        "in_utc": methodcaller("apply", methodcaller("to_numpy", "datetime64[us]")),
        "since_1970": methodcaller("sub", np.datetime64(0, "us")),
        "days": methodcaller("truediv", np.timedelta64(1, "D")),
    }


def _declared_gaps(columns: list[Column]) -> list[str]:
    return sorted({"", *(word for each in columns for word in each.spelling.missing_values or ())})


def _gaps(columns: list[Column]) -> list[Any]:
    declared = _declared_gaps(columns)
    gaps: list[Any] = sorted({*declared, *USUAL_GAPS, *(w for each in columns for w in each.gaps)})
    for word in declared:
        with suppress(ValueError):  # a declared -999 may arrive as a number
            gaps.append(float(word))
    return gaps
