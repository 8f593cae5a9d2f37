"""Generated tables for jobs."""

import numpy as np
import pandas as pd

NUMBERS, TEXT = ["amount", "age", "visits"], ["city", "plan"]
FEATURES = ["amount", "city", "age", "plan", "visits"]


def mixed(rows=150, seed=0, gaps=True):
    """Interleaved numbers and text, with gaps and with values that only one fold sees."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({
        "amount": rng.normal(size=rows),
        "city": rng.choice(["Oslo", "Lima", "Zug", "aachen", "Évora"], rows),
        "age": rng.uniform(0, 3, rows),
        "plan": rng.choice(["low", "mid", "top"], rows),
        "visits": rng.integers(5, size=rows),
    })  # fmt: skip
    signal = frame.amount + (frame.city == "Lima") - frame.age / 2 + rng.normal(size=rows)
    frame["price"] = signal * 3 + 20
    frame["late"] = np.where(signal > 0.2, "yes", "no")
    frame["size"] = pd.qcut(signal, 3, labels=["s", "m", "l"]).astype(str)
    frame["customer"] = [f"c{number}" for number in rng.integers(rows // 5, size=rows)]
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.permutation(rows), "D")
    frame.loc[[3, 77], "city"] = ["Kyoto", "Bern"]
    if gaps:
        for name in ("amount", "city"):
            frame.loc[rng.random(rows) < 0.1, name] = np.nan
    return frame
