"""Generated tables."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

NUMBERS = [f"number_{index}" for index in range(12)]
TEXT = {"plan": 4, "channel": 8, "region": 12, "product": 30}
FEATURES = [*NUMBERS, *TEXT]


def words(prefix: str, codes: NDArray[np.integer]) -> NDArray[np.object_]:
    return np.array([f"{prefix}-{code}" for code in range(codes.max() + 1)], object)[codes]


def mixed(rows: int, seed: int = 0) -> pd.DataFrame:
    """12 numeric and 4 text features, a number `price` and a text label `late`."""
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(rows, len(NUMBERS)))
    signal = numbers[:, :6] @ rng.normal(size=6) + numbers[:, 0] * numbers[:, 1]
    frame = pd.DataFrame((numbers * rng.uniform(1, 50, len(NUMBERS))).round(5), columns=NUMBERS)
    for name, count in TEXT.items():
        codes = rng.integers(count, size=rows)
        frame[name] = words(name, codes)
        signal += rng.normal(0, 0.5, count)[codes]
    price = signal + rng.normal(0, 1.5, rows)
    return frame.assign(
        price=price.round(5), late=np.where(price > np.quantile(price, 0.7), "yes", "no")
    )


def events(rows: int, groups: int, classes: int = 3) -> pd.DataFrame:
    """Text group ids, text labels, and distinct timestamps out of order."""
    rng = np.random.default_rng(0)
    shares = np.arange(classes, 0, -1) / np.arange(classes + 1).sum()
    ids = rng.permutation(rows) if groups == rows else rng.integers(groups, size=rows)
    return pd.DataFrame(
        {
            "customer": words("customer", ids),
            "label": words("class", rng.choice(classes, rows, p=shares)),
            "at": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.permutation(rows), "s"),
        }
    )
