import pytest

from tests.support.calls import run_job, upload
from tests.support.processes import serve
from tests.toolbox.running import ROOT, output_of, user_environment, with_tool

pytestmark = [pytest.mark.tools, pytest.mark.timeout(900)]

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
# Random ids only ever get a 404, so a second run is given real ones.
REAL_IDS = """
[[operations]]
include-path-regex = "^/v1/datasets/"
parameters = {{ "path.id" = "{dataset}" }}

[[operations]]
include-path-regex = "^/v1/plans/"
parameters = {{ "path.id" = "{plan}" }}

[[operations]]
include-path-regex = "^/v1/jobs/"
parameters = {{ "path.id" = "{job}" }}

[[operations]]
include-operation-id = ["create_plan", "preview_plan", "create_job"]
parameters = {{ "body.dataset_id" = "{dataset}", "body.target_column" = "late" }}

[[operations]]
include-operation-id = "compare_jobs"
parameters = {{ "body.job_ids" = ["{job}", "{rival}"] }}
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """One of its own, since things get deleted. It lists no webhook host, so it calls nobody."""
    with serve(tmp_path_factory.mktemp("fuzzed"), max_job_seconds=20) as running:
        yield running


def fuzz(service, folder, *flags):
    url = service.client.base_url
    bounds = ["--seed", "1", "--max-examples", "100", "--generation-database", "none"]
    command = ["schemathesis", "run", str(url.join("/openapi.json")), "--checks", CHECKS]
    command += [*bounds, "--suppress-health-check", "all", "--max-redirects", "0", *flags]
    output_of([*with_tool("schemathesis"), *command], folder, user_environment(url))
    assert not service.events("request_fault")


def test_no_request_gets_a_500_or_an_answer_outside_the_schema(service, tmp_path):
    fuzz(service, tmp_path)


def test_nor_does_a_request_about_things_that_exist(service, tmp_path):
    api = service.client
    dataset = upload(api, (ROOT / "examples" / "orders.csv").read_bytes())
    model = {"type": "gaussian_nb"}
    result = run_job(api, dataset_id=dataset, target_column="late", model=model, refit=True)
    ids = {"dataset": dataset, "plan": result["plan_id"], "job": result["job_id"]}
    ids["rival"] = run_job(api, plan_id=ids["plan"], model={"type": "dummy_classifier"})["job_id"]
    (tmp_path / "schemathesis.toml").write_text(REAL_IDS.format(**ids))

    fuzz(service, tmp_path, "--exclude-method", "DELETE", "--phases", "coverage,fuzzing")
    counted = api.get("/metrics").text
    for route in ("/v1/jobs/{id}/model", "/v1/comparisons"):
        assert f'route="{route}",status="200"' in counted
