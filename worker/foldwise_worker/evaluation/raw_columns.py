"""Pipeline steps that read a DataFrame's raw columns as the upload read them.

They are made of pandas and NumPy calls alone, since the saved model must load without foldwise.
"""

from contextlib import suppress
from operator import attrgetter, itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from foldwise.tables import Column
from foldwise.tables.names import SPACE

Steps = list[tuple[str, Any]]

# Any other word among numbers or dates is an error, never a silent gap.
USUAL_GAPS = ("NA", "N/A", "n/a", "NaN", "null", "NULL", "#N/A")
BOOLEANS = {
    spell(word): digit
    for word, digit in (("true", "1"), ("false", "0"))
    for spell in (str.lower, str.title, str.upper)
}


def call(function: Any, **keywords: Any) -> FunctionTransformer:
    return FunctionTransformer(function, kw_args=keywords or None)


def reading_of(column: Column) -> tuple[str, str]:
    """Columns with the same answer are read together; dates are read one by one."""
    if column.is_temporal:
        return "days", column.name
    return "text" if column.type == "text" else "numbers", ""


def read(columns: list[Column]) -> Steps:
    first = columns[0]
    return (_days if first.is_temporal else _text if first.type == "text" else _numbers)(columns)


def _numbers(columns: list[Column]) -> Steps:
    return [
        ("columns", call(itemgetter([column.name for column in columns]))),
        ("gaps", _blank(_gaps(columns))),
        ("booleans", call(methodcaller("replace", list(BOOLEANS), list(BOOLEANS.values())))),
        ("numbers", call(methodcaller("astype", "float64"))),
    ]


def _text(columns: list[Column]) -> Steps:
    return [
        ("columns", call(itemgetter([column.name for column in columns]))),
        ("text", call(methodcaller("astype", "string"))),
        ("cells", call(np.ravel)),
        ("series", call(pd.Series, dtype="string")),
        ("to_trim", call(attrgetter("str"))),
        ("trimmed", call(methodcaller("strip", SPACE))),
        ("to_compose", call(attrgetter("str"))),
        ("composed", call(methodcaller("normalize", "NFC"))),
        ("gaps", _blank(_declared_gaps(columns))),
        ("objects", call(methodcaller("to_numpy", "object", True, np.nan))),
        ("rows", call(methodcaller("reshape", -1, len(columns)))),
    ]


def _days(columns: list[Column]) -> Steps:
    return [
        ("column", call(itemgetter(columns[0].name))),
        ("gaps", _blank(_gaps(columns))),
        ("parsed", call(pd.to_datetime, utc=True, format="ISO8601")),
        ("instants", call(methodcaller("to_numpy", "datetime64[us]"))),
        ("since_1970", call(methodcaller("__sub__", np.datetime64(0, "us")))),
        ("days", call(methodcaller("__truediv__", np.timedelta64(1, "D")))),
        ("rows", call(methodcaller("reshape", -1, 1))),
    ]


def _blank(values: list[Any]) -> FunctionTransformer:
    return call(methodcaller("replace", values, np.nan))


def _declared_gaps(columns: list[Column]) -> list[str]:
    return sorted({"", *(word for each in columns for word in each.spelling.missing_values or ())})


def _gaps(columns: list[Column]) -> list[Any]:
    declared = _declared_gaps(columns)
    gaps: list[Any] = sorted({*declared, *USUAL_GAPS, *(w for each in columns for w in each.gaps)})
    for word in declared:
        with suppress(ValueError):  # a declared -999 may arrive as a number
            gaps.append(float(word))
    return gaps
