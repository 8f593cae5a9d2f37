import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GroupKFold, cross_val_score

from tests.support.calls import ok
from tests.toolbox.running import ROOT, output_of, user_environment, with_tool

EXAMPLES = ROOT / "examples"
ORDERS = EXAMPLES / "orders.csv"

READ_MLFLOW = """
import json, mlflow
[run] = mlflow.search_runs(experiment_names=["late-orders"], output_format="list")
client, run_id = mlflow.MlflowClient(), run.info.run_id
print(json.dumps({
    **run.data.to_dictionary(),
    "folds": [it.value for it in client.get_metric_history(run_id, "fold_roc_auc")],
    "files": sorted(it.path for it in client.list_artifacts(run_id)),
}))
"""


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ([], 0, "may ship"),
        (["--min", "roc_auc=0.99"], 3, "not good enough"),
        (["--target", "absent"], 1, "could not be evaluated"),
    ],
)
def test_the_gate_script_tells_its_three_outcomes_apart(api, tmp_path, flags, status, message):
    command = ["sh", EXAMPLES / "gate.sh", ORDERS, *flags]
    env = user_environment(api.base_url)
    run = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert run.returncode == status, run.stdout + run.stderr
    assert message in run.stdout + run.stderr
    assert (tmp_path / "report.html").exists() == (status != 1)


def test_ones_own_model_gets_scikit_learns_score(api, tmp_path):
    command = [sys.executable, EXAMPLES / "own_model.py"]
    printed = output_of(command, tmp_path, user_environment(api.base_url))

    orders = pd.read_csv(ORDERS)
    X = pd.get_dummies(orders[["carrier", "distance"]], drop_first=True)
    folds = GroupKFold(5, shuffle=True, random_state=42).split(X, groups=orders.customer)
    model = LinearDiscriminantAnalysis()
    expected = cross_val_score(model, X, orders.late, cv=folds, scoring="roc_auc").mean()
    assert f"ROC AUC {expected:.4f}" in printed


def test_the_example_table_is_what_its_script_makes(tmp_path):
    output_of([sys.executable, shutil.copy(EXAMPLES / "make_orders.py", tmp_path)], tmp_path)
    assert (tmp_path / "orders.csv").read_text() == ORDERS.read_text()


@pytest.mark.tools
def test_mlflow_gets_the_scores_the_verdict_and_the_report(api, tmp_path):
    python = [*with_tool("mlflow", beside_foldwise=True), "python"]
    env = user_environment(
        api.base_url,
        MLFLOW_TRACKING_URI=f"sqlite:///{tmp_path}/mlflow.db",
        MLFLOW_DISABLE_TELEMETRY="true",
    )
    output_of([*python, EXAMPLES / "log_to_mlflow.py"], tmp_path, env)
    run = json.loads(output_of([*python, "-c", READ_MLFLOW], tmp_path, env))

    result = ok(api.get(f"/v1/jobs/{run['tags']['foldwise.job_id']}/result"))
    assert run["metrics"]["roc_auc"] == result["aggregated_metrics"]["roc_auc"]["mean"]
    assert sorted(run["folds"]) == sorted(fold["metrics"]["roc_auc"] for fold in result["folds"])
    assert run["tags"]["foldwise.verdict"] == "passed"
    assert run["params"]["C"] == "0.5"
    assert run["files"] == ["report.html", "result.json"]
