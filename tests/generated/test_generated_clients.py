import json
import shutil
from pathlib import Path

import pytest

from tests.support.calls import plan, run_job, upload
from tests.toolbox.running import ROOT, output_of, user_environment, with_tool

pytestmark = pytest.mark.tools

HERE = Path(__file__).parent
ORDERS = ROOT / "examples" / "orders.csv"


@pytest.fixture(scope="module")
def expected(api):
    config = {"cv_type": "group_k_fold", "group_column": "customer"}
    dataset_id = upload(api, ORDERS.read_bytes())
    made = plan(api, dataset_id=dataset_id, target_column="late", cv_config=config)
    model = {"type": "gaussian_nb", "params": {"var_smoothing": 1e-6}}
    result = run_job(api, plan_id=made["id"], model=model)
    return {
        "first_test_rows": made["folds"][0]["test_indices"],
        "roc_auc": result["aggregated_metrics"]["roc_auc"]["mean"],
    }


@pytest.fixture
def url(api, tmp_path):
    (tmp_path / "openapi.json").write_bytes(api.get("/openapi.json").content)
    return str(api.base_url).rstrip("/")


def test_a_generated_python_client_goes_from_upload_to_result(url, expected, tmp_path):
    tool, env = with_tool("openapi-python-client"), user_environment(url)
    generate = ["openapi-python-client", "generate", "--path", "openapi.json", "--meta", "none"]
    output_of(
        [*tool, *generate, "--output-path", "generated_client", "--fail-on-warning"], tmp_path
    )

    journey = shutil.copy(HERE / "journey.py", tmp_path)
    printed = output_of([*tool, "python", journey, url, ORDERS], tmp_path, env)
    assert json.loads(printed) == expected | {"refusal": "unknown_parameter"}


def test_a_generated_typescript_client_goes_from_upload_to_result(url, expected, tmp_path):
    shutil.copytree(HERE / "typescript", tmp_path, dirs_exist_ok=True)
    output_of(["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"], tmp_path)
    generate = ["openapi.json", "--output", "schema.d.ts", "--default-non-nullable=false"]
    output_of(["node_modules/.bin/openapi-typescript", *generate], tmp_path)
    output_of(["node_modules/.bin/tsc"], tmp_path)

    printed = output_of(["node", "journey.js", url, ORDERS], tmp_path)
    assert json.loads(printed) == expected | {"refusal": "unknown_model"}
