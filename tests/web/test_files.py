import json
import re
from pathlib import Path

import pytest

from foldwise.web.files import static_files
from tests.support.calls import refused, run_job, upload
from tests.support.examples import frame

ROOT = Path(__file__).parents[2]


def test_the_page_has_a_strict_policy_and_needs_no_other_host(api):
    page = api.get("/")
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    assets = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert {api.get(f"/{asset}").status_code for asset in assets} == {200}


def test_a_file_that_the_browser_has_is_not_sent_again(api):
    etag = api.get("/web/vendor/chart.js").headers["etag"]
    assert api.get("/web/vendor/chart.js", headers={"If-None-Match": etag}).status_code == 304
    assert api.get("/web/pages/app.js", headers={"If-None-Match": etag}).status_code == 200


@pytest.mark.parametrize("path", ["pages/absent.js", "%2e%2e/files.py"])
def test_only_the_pages_own_files_are_served(api, path):
    refused(api.get(f"/web/{path}"), 404)


def test_the_example_is_the_one_in_the_docs(api):
    assert api.get("/web/examples/orders.csv").text == (ROOT / "examples/orders.csv").read_text()


def test_no_script_of_ours_writes_markup():
    ours = {path: file.text for path, file in static_files().items() if "vendor/" not in path}
    assert "pages/app.js" in ours
    assert not [path for path, text in ours.items() if re.search("(?i)(inner|outer)html", text)]


def test_a_report_holds_its_result_and_stays_small(api):
    name = "</script></title><!--<b>{policy}"
    dataset = upload(api, frame(20_000).rename(columns={"y": name}))
    model = {"type": "ridge_regression"}
    result = run_job(api, dataset_id=dataset, target_column=name, model=model)
    report = api.get(f"/v1/jobs/{result['job_id']}/report").text
    contents = re.search(r'id="contents">(.*?)</script>', report)[1]
    assert json.loads(contents)["result"] == result
    assert (report.count("</script"), report.count("</title"), report.count("<!--")) == (3, 1, 0)
    assert len(report) < 600_000
