"""A fitted pipeline as a skops file, which loads without running code from the file."""

from collections.abc import Iterator
from typing import Any

import skops.io
from sklearn.base import BaseEstimator

from foldwise.contract.problems import Refusal, listing
from foldwise.recipes.models import unbind

# All that a catalog model is made of.
TRUSTED = (
    "sklearn.", "numpy.", "scipy.sparse.", "pandas.", "lightgbm.", "xgboost.",
    "operator.attrgetter", "operator.itemgetter", "operator.methodcaller", "functools.partial",
    "collections.", "string.Formatter", "unicodedata.normalize",
)  # fmt: skip


def save(pipeline: Any) -> bytes:
    for estimator in _estimators_in(pipeline[-1]):
        unbind(estimator)
    return bytes(skops.io.dumps(pipeline))


def load(file: bytes) -> Any:
    types = skops.io.get_untrusted_types(data=file)
    if foreign := [name for name in types if not name.startswith(TRUSTED)]:
        detail = f"The stored model holds {listing(foreign)}, which foldwise never saves."
        raise Refusal("model_untrusted", detail)
    return skops.io.loads(file, trusted=types)


def _estimators_in(value: Any) -> Iterator[Any]:
    """Every estimator that a fitted model holds, however deep."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from _estimators_in(item)
    elif isinstance(value, BaseEstimator) or hasattr(value, "estimator"):
        yield value
        yield from _estimators_in(list(vars(value).values()))
