"""The web page's files, and the report of a job."""

import asyncio

from litestar import Response

from foldwise.api import planning
from foldwise.api.call import Answer, Call
from foldwise.api.endpoints import Content, endpoint
from foldwise.api.summaries import out_of_fold, picture
from foldwise.contract.problems import Refusal
from foldwise.web import report
from foldwise.web.files import static_files
from foldwise.web.policy import PAGE_POLICY, headers_for

HTML = "text/html"
A_REPORT = Content("One HTML file that needs no network.", {HTML: {"type": "string"}})


@endpoint("GET", "/", public=True)
async def web_page(call: Call) -> Answer:
    return await _file(call, "pages/index.html")


@endpoint("GET", "/web/{folder}/{name}", public=True)
async def web_file(call: Call) -> Answer:
    return await _file(call, f"{call.path['folder']}/{call.path['name']}")


@endpoint(
    "GET", "/v1/jobs/{id}/report", headers=("Prefer",), answers={200: A_REPORT}, errors=(409,)
)
async def get_report(call: Call) -> Answer:
    """Get a job's result as a page to read and share."""
    predicted = await out_of_fold(call)
    plan = await planning.open_plan(call, await call.find("plans", predicted.result.plan_id))
    drawn = await picture(call, plan)
    page = await asyncio.to_thread(report.write_report, predicted, plan.summary, drawn)
    return Response(page, media_type=HTML, headers=headers_for(report.policy()))


ENDPOINTS = [web_page, web_file, get_report]


async def _file(call: Call, path: str) -> Answer:
    file = (await asyncio.to_thread(static_files)).get(path)
    if file is None:
        raise Refusal("not_found", "There is no such file.", status=404)
    headers = headers_for(PAGE_POLICY) | {"ETag": file.etag, "Cache-Control": "no-cache"}
    if call.headers.get("if-none-match") == file.etag:
        return Response(None, status_code=304, headers=headers)
    return Response(file.text, media_type=file.media_type, headers=headers)
