import pickle

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, cross_validate

from tests.support.examples import frame

TABLE = frame(seed=3)
X, Y = TABLE[["a", "b", "c"]], TABLE.y


def listed(splits):
    return [(train.tolist(), test.tolist()) for train, test in splits]


def test_scikit_learn_gets_foldwises_scores_from_a_plan(client):
    plan = client.plan(TABLE, target_column="y")
    assert listed(plan.split(X)) == listed(KFold(5, shuffle=True, random_state=42).split(X))
    theirs = cross_validate(Ridge(), X, Y, cv=plan)["test_score"]
    ours = client.evaluate(plan, model="ridge_regression").folds_frame()["r2"]
    np.testing.assert_allclose(ours, theirs, rtol=1e-9)


def test_positions_are_those_of_the_table_as_given_not_as_sorted(client):
    clock = np.random.default_rng(0).permutation(len(TABLE))
    config = {"cv_type": "time_series_split", "time_column": "at"}
    plan = client.plan(TABLE.assign(at=clock), cv_config=config)
    times = ((clock[train], clock[test]) for train, test in plan.split())
    assert listed(times) == listed(TimeSeriesSplit(5).split(clock))


def test_a_plan_pickles_and_needs_no_service(client):
    plan = client.get_plan(client.plan(TABLE, indices=False).id)
    client.close()
    search = GridSearchCV(Ridge(), {"alpha": [1, 1e6]}, cv=pickle.loads(pickle.dumps(plan)))
    assert search.fit(X, Y).best_params_ == {"alpha": 1}
    assert search.n_splits_ == 5


@pytest.mark.parametrize("rows", [59, 61])
def test_a_table_of_another_length_is_refused(client, rows):
    other = frame(rows)
    with pytest.raises(ValueError, match=f"splits 60 rows, but `X` has {rows}"):
        cross_validate(Ridge(), other[["a"]], other.y, cv=client.plan(TABLE))


@pytest.mark.parametrize("convert", [lambda it: it, pl.from_pandas, pa.table])
@pytest.mark.parametrize("name", ["distance", "amount", "city"])
def test_a_table_in_another_order_is_refused(client, orders, convert, name):
    orders = orders.astype({"city": "category"})
    plan = pickle.loads(pickle.dumps(client.plan(convert(orders))))
    assert len(list(plan.split(orders[[name]]))) == 5
    with pytest.raises(ValueError, match=f"`{name}` in another order"):
        plan.split(convert(orders.sort_values("customer", ignore_index=True)[[name]]))


def test_new_features_and_a_shuffled_target_are_no_other_order(client):
    plan = client.plan(TABLE, target_column="y")
    made = X.assign(a=-X.a, d=X.b.to_numpy()[::-1], e=[{}] * len(X)).set_axis(X.index[::-1])
    assert listed(plan.split(made, Y.sample(frac=1, random_state=0))) == listed(plan.split())


def test_a_plan_without_indices_says_why_it_cannot_split(client):
    with pytest.raises(ValueError, match="indices=False"):
        client.plan(TABLE, indices=False).split(X)


def test_a_jobs_spec_gives_that_jobs_plan(client):
    table = TABLE.assign(y=np.arange(60) % 3)  # classes, but for the model
    spec = {"target_column": "y", "model": "ridge_regression", "metrics": ["mae"]}
    assert client.plan(table, spec=spec).id == client.evaluate(table, spec=spec).plan_id
