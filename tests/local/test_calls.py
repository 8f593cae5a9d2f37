"""`evaluate`, `plan` and `compare` with no service."""

import os
import pickle
import subprocess
import sys
import time

import joblib
import msgspec
import nbclient
import nbformat
import numpy as np
import pytest
import sklearn
from distributed import Client as DaskClient
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

import foldwise
from foldwise.client import JobFailed, Refused
from tests.engine.own_models import Scripted, pipeline
from tests.engine.samples import FEATURES, mixed
from tests.support.processes import environment

LATE = {"target_column": "late", "feature_columns": FEATURES}
PRICE = {"target_column": "price", "feature_columns": ["age"]}
NESTED = {"cv_type": "nested_cv", "n_folds": 2, "inner_folds": 2}


def numbers(result):
    return msgspec.to_builtins([result.aggregated_metrics, result.nested_cv, result.holdouts])


def test_a_plan_splits_for_scikit_learn_and_for_foldwise_alike():
    frame = mixed()
    plan = foldwise.plan(frame, target_column="late")
    theirs = cross_val_score(GaussianNB(), frame[["age"]], frame.late, cv=plan)
    frame["age"] = 0  # the plan keeps the table as it was
    ours = foldwise.evaluate(plan, model=GaussianNB(), feature_columns=["age"])
    assert [fold.metrics["accuracy"] for fold in ours.folds] == pytest.approx(theirs)
    assert ours.plan_id == plan.id


def test_results_compare_if_their_folds_and_truth_are_equal_whatever_their_tables():
    frame = mixed()
    one = foldwise.evaluate(frame, model="gaussian_nb", **LATE)
    other = foldwise.evaluate(frame.assign(extra=1), model=pipeline(), **LATE)
    [pair] = foldwise.compare([one, other]).pairs
    assert pair.mean_difference == pytest.approx(one.score - other.score)

    shifted = [
        foldwise.evaluate(frame.assign(price=frame.price + it), model="svr", **PRICE)
        for it in (0, 1)
    ]
    with pytest.raises(Refused, match="same dataset"):
        foldwise.compare(shifted)


def test_read_options_apply_to_a_file(tmp_path):
    (path := tmp_path / "table.csv").write_text("zip;y\n" + "7;1,5\n8;2,5\n" * 5)
    dataset = foldwise.read(path, column_types={"zip": "text"})
    result = foldwise.evaluate(dataset, target_column="y", model="linear_regression")
    assert result.recipe.preprocessing[0].type == "one_hot_encoder"
    assert result.score == pytest.approx(0)


def test_a_result_has_its_predictions_model_and_report(tmp_path):
    frame = mixed().rename(columns={"late": "<b>late</b>"})
    job = {"target_column": "<b>late</b>", "feature_columns": FEATURES, "model": "gaussian_nb"}
    result = foldwise.evaluate(frame, **job)
    assert list(result.predictions_frame().actual) == list(mixed().late)
    result.save_report(tmp_path / "report.html")
    for page in (tmp_path / "report.html").read_text(), result._repr_html_():
        assert "roc_auc" in page and "<b>late" not in page
    with pytest.raises(Refused, match="`refit`"):
        result.final_model()

    copy = pickle.loads(pickle.dumps(result))
    assert copy == result
    with pytest.raises(Refused, match="a copy"):
        copy.predictions_frame()


def test_progress_rises_to_the_end():
    seen = []
    foldwise.evaluate(mixed(), model=pipeline(), progress=seen.append, **LATE)
    done = [job.progress.completed for job in seen]
    assert done == sorted(done) and set(done) == set(range(8))
    assert [job.status for job in seen[-2:]] == ["running", "succeeded"]


@pytest.mark.parametrize(
    ("fields", "pointer"),
    [
        ({"webhook": {"url": "https://example.org"}}, "/webhook"),
        ({"holdouts": {"test": {"dataset_id": "abc"}}}, "/holdouts/test"),
        ({"n_folds": 3}, "/n_folds"),
    ],
)
def test_what_needs_a_service_or_is_unknown_is_refused(fields, pointer):
    with pytest.raises(Refused) as caught:
        foldwise.evaluate(mixed(), model="gaussian_nb", **LATE, **fields)
    assert caught.value.pointer == pointer


def test_a_timeout_stops_a_fit_that_is_under_way():
    with pytest.raises(JobFailed) as caught:
        foldwise.evaluate(
            mixed(), model=Scripted(lambda X: time.sleep(999)), timeout=1, n_jobs=2, **PRICE
        )
    assert caught.value.code == "timeout"


def test_a_process_that_dies_fails_the_job_with_a_remedy():
    with pytest.raises(JobFailed, match="n_jobs=1"):
        foldwise.evaluate(mixed(), model=Scripted(lambda X: os._exit(1)), n_jobs=2, **PRICE)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_n_jobs_says_where_fits_run(n_jobs):
    model = Scripted(lambda X: np.full(len(X), os.getpid()))
    result = foldwise.evaluate(mixed(), model=model, n_jobs=n_jobs, **PRICE)
    assert (os.getpid() in set(result.predictions_frame().prediction)) == (n_jobs == 1)


def test_the_callers_scikit_learn_settings_do_not_reach_a_recipe():
    job = LATE | {"model": "logistic_regression", "holdouts": {"test": {"fraction": 0.2}}}
    expected = numbers(foldwise.evaluate(mixed(), **job))
    with sklearn.config_context(transform_output="polars", enable_metadata_routing=True):
        assert numbers(foldwise.evaluate(mixed(), **job)) == expected


@pytest.mark.parametrize("model", ["logistic_regression", pipeline()], ids=["catalog", "own"])
def test_any_joblib_backend_gives_the_same_numbers(model):
    space = {"C" if isinstance(model, str) else "model__C": [0.1, 1]}
    job = LATE | {"model": model, "cv_config": NESTED, "tuning": {"search_space": space}}
    expected = numbers(foldwise.evaluate(mixed(), n_jobs=1, **job))
    assert numbers(foldwise.evaluate(mixed(), n_jobs=2, **job)) == expected
    with joblib.parallel_config("threading", n_jobs=2):
        assert numbers(foldwise.evaluate(mixed(), **job)) == expected


def test_fits_run_on_a_dask_cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    job = LATE | {"model": "logistic_regression", "refit": True}
    with DaskClient(host="127.0.0.1", **options) as dask, joblib.parallel_config("dask"):
        spread = foldwise.evaluate(mixed(), **job)
        model = Scripted(lambda X: np.full(len(X), os.getpid()))
        used = set(foldwise.evaluate(mixed(), model=model, **PRICE).predictions_frame().prediction)
        assert used <= set(dask.run(os.getpid).values())
    assert numbers(spread) == numbers(foldwise.evaluate(mixed(), n_jobs=1, **job))
    assert len(spread.final_model().predict(mixed())) == 150


def test_a_short_job_starts_no_process_and_loads_no_service():
    code = (
        "import sys, foldwise, psutil;"
        "foldwise.evaluate(b'x,y\\n' + b'1,2\\n2,5\\n' * 9, target_column='y', model='svr');"
        "print(psutil.Process().children(), {'redis', 'litestar', 'arq'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment(), text=True)
    assert printed.strip() == "[] set()"


NOTEBOOK = """
import foldwise, pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin

class Doubler(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.slope_ = y.sum() / X.x.sum()
        return self

    def predict(self, X):
        return X.x * self.slope_

frame = pd.DataFrame({"x": range(1, 21), "y": range(2, 42, 2)})
result = foldwise.evaluate(frame, target_column="y", model=Doubler(), refit=True, n_jobs=2)
assert isinstance(result.final_model(), Doubler) and result.score == 0
result
"""


def test_a_class_from_a_notebook_is_validated_and_its_result_shows_there(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(NOTEBOOK)])
    bar, shown = nbclient.execute(notebook, cwd=str(tmp_path)).cells[0].outputs
    assert bar.data["text/html"] == ""  # cleared at the end
    assert "Doubler for y" in shown.data["text/html"] and "baseline" in shown.data["text/html"]
