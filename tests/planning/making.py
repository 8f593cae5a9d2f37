"""Tables and plans for tests, from plain Python values."""

import msgspec
import numpy as np
import pytest

from foldwise.contract.limits import Limits
from foldwise.contract.plans import PlanRequest
from foldwise.contract.problems import Refusal
from foldwise.planning import make_plan
from foldwise.tables import Table
from tests.support.tables import typed

REQUEST_FIELDS = ("target_column", "task", "missing_target", "holdouts")


def table_of(columns):
    return columns if isinstance(columns, Table) else typed(columns)


def plan_of(columns, cv_type=None, *, supplied=None, limits=None, **fields):
    """`fields` are those of the request and of its `cv_config`. A column `y` is the target."""
    table = table_of(columns)
    request = {"dataset_id": "training", "target_column": "y" if "y" in table.names else None}
    request |= {name: fields.pop(name) for name in REQUEST_FIELDS if name in fields}
    request["cv_config"] = {"cv_type": cv_type} | fields
    others = {name: table_of(other) for name, other in (supplied or {}).items()}
    return make_plan(msgspec.convert(request, PlanRequest), table, others, limits or Limits())


def refusal_of(columns, cv_type=None, **fields):
    with pytest.raises(Refusal) as caught:
        plan_of(columns, cv_type, **fields)
    return caught.value


def listed(pairs):
    return [(list(map(int, train)), list(map(int, test))) for train, test in pairs]


def codes_of(checks):
    return [check.code for check in checks]


def days(offsets):
    return np.datetime64("2024-01-01") + np.asarray(offsets).astype("timedelta64[D]")


def random_columns(seed, rows=None):
    """Three classes, groups of uneven size with text and numeric ids, and unique shuffled times."""
    random = np.random.default_rng(seed)
    rows = rows or int(random.integers(300, 400))
    groups = (random.random(rows) ** 2 * 45).astype(int)
    return {
        "y": random.choice(["pear", "Fig", "apple"], rows, p=[0.4, 0.35, 0.25]),
        "amount": random.normal(size=rows),
        "shop": np.array([f"shop {group}" for group in groups]),
        "number": groups * 7,
        "when": days(random.permutation(rows)),
    }
