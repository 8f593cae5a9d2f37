import re
from pathlib import Path

import jsonschema
import pytest

from foldwise.api.examples import EXAMPLES
from tests.support.calls import WAIT, ok, run_job, upload
from tests.support.examples import frame, quick_job

COMMITTED = Path(__file__).parents[2] / "openapi"


@pytest.fixture(scope="module")
def document(api):
    return ok(api.get("/openapi.json"))


def validate(value, schema, document):
    jsonschema.validate(value, {**schema, "components": document["components"]})


@pytest.mark.parametrize(
    ("url", "name"),
    [("/openapi.json", "openapi.json"), ("/v1/schemas/result-v1.json", "result-v1.schema.json")],
)
def test_the_committed_files_are_what_the_service_says(api, url, name):
    same = api.get(url).content == (COMMITTED / name).read_bytes()
    assert same, "Run `python openapi/generate.py`."


def test_names_in_the_catalog_are_enums(api, document):
    catalog, schemas = ok(api.get("/v1/catalog")), document["components"]["schemas"]
    assert schemas["Model"]["properties"]["type"]["enum"] == [
        *(it["name"] for it in catalog["models"]),
        "external",
    ]
    assert "x-catalog" not in str(document)


def test_every_example_fits_its_schema(document):
    for shape, example in EXAMPLES.items():
        validate(example, document["components"]["schemas"][shape.__name__], document)


def test_real_answers_fit_the_document(api, document):
    request = quick_job(api, dataset_id=upload(api, frame()), cv_config={"cv_type": "nested_cv"})
    job = ok(api.post("/v1/jobs", json=request, headers=WAIT))
    ids = {"datasets": job["dataset_id"], "plans": job["plan_id"], "jobs": job["id"]}
    for path, operations in document["paths"].items():
        real = ids[path.split("/")[2]] if "{id}" in path else ""
        for url in (
            {path.format(id=real, n=1), path.format(id="absent", n=1)}
            if "get" in operations
            else ()
        ):
            response = api.get(url)
            media_type = response.headers["content-type"].partition(";")[0]
            described = operations["get"]["responses"][str(response.status_code)]["content"][
                media_type
            ]
            if media_type.endswith("json"):
                validate(response.json(), described["schema"], document)


def test_the_result_schema_takes_a_result_and_later_additions_but_no_less(api):
    schema, result = ok(api.get("/v1/schemas/result-v1.json")), run_job(api, **quick_job(api))
    jsonschema.validate(result, schema)
    jsonschema.validate(result | {"new": 1, "cv_config": result["cv_config"] | {"new": 1}}, schema)
    del result["folds"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(result, schema)


def test_the_docs_page_needs_no_other_host(api):
    page = api.get("/docs").text
    assets = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', page)
    assert len(assets) == 2 and "//" not in page
    assert all(len(api.get(f"/{asset}").raise_for_status().content) > 100_000 for asset in assets)
