"""Write orders.csv, the made-up table that the README and the docs use."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS, CUSTOMERS = 400, 60

rng = np.random.default_rng(7)
customer = rng.integers(CUSTOMERS, size=ROWS)
orders = pd.DataFrame(
    {
        "ordered_at": pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(ROWS) * 19, "h"),
        "customer": [f"C{number:03}" for number in customer],
        "city": np.array(["Oslo", "Lima", "Pune", "Accra"])[customer % 4],
        "carrier": rng.choice(["air", "rail", "road"], ROWS),
        "distance": rng.gamma(3, 120, ROWS).round(),
        "amount": rng.lognormal(4, 0.6, ROWS).round(2),
    }
)
slowness = (
    orders.carrier.map({"air": 0, "rail": 1.2, "road": 2}) + rng.normal(0, 0.4, CUSTOMERS)[customer]
)
days = 1.5 + slowness + orders.distance / 200 + rng.gamma(3, 0.6, ROWS)
orders["late"] = np.where(days > 7, "yes", "no")
orders.loc[rng.random(ROWS) < 0.03, "amount"] = np.nan
orders.astype({"distance": int}).to_csv(Path(__file__).with_name("orders.csv"), index=False)
