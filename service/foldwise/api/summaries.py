"""Plans and predictions in a form to look at, for the web page or any other caller."""

import asyncio
from typing import Annotated

import pyarrow as pa
from msgspec import Meta

from foldwise.api import planning
from foldwise.api.call import Answer, Call, json_answer
from foldwise.api.datasets import open_table
from foldwise.api.endpoints import endpoint
from foldwise.api.lists import PageQuery
from foldwise.api.results import result_of, succeeded
from foldwise.api.waiting import current_job
from foldwise.contract.base import Request
from foldwise.contract.plans import PlanRequest
from foldwise.contract.summaries import Charts, Picture, PredictionPage, Preview
from foldwise.planning import SplitPlan
from foldwise.planning.picture import picture_of
from foldwise.scoring.out_of_fold import OutOfFold
from foldwise.store.jobs import PREDICTIONS

FoldNumber = Annotated[int, Meta(ge=1, description="One fold; by default, all together.")]


class ChartsQuery(Request):
    fold: FoldNumber | None = None


class RowsQuery(PageQuery):
    fold: FoldNumber | None = None


@endpoint("POST", "/v1/plans/preview", body=PlanRequest, answers={200: Preview}, errors=(404,))
async def preview_plan(call: Call) -> Answer:
    """See the plan that a request would give, with its picture.

    Nothing is stored, so the plan's id is of use only once the same request has been posted.
    """
    plan = (await planning.find_or_make(call, await call.body(PlanRequest))).plan
    return json_answer(Preview(plan=plan.summary, picture=await picture(call, plan)))


@endpoint("GET", "/v1/plans/{id}/picture", answers={200: Picture})
async def get_plan_picture(call: Call) -> Answer:
    """Get a plan's folds as bands to draw."""
    return json_answer(
        await picture(call, await planning.open_plan(call, await call.find("plans")))
    )


@endpoint("GET", "/v1/jobs/{id}/charts", query=ChartsQuery, answers={200: Charts}, errors=(409,))
async def get_charts(call: Call) -> Answer:
    """Get curves and a confusion matrix, or residuals, from a job's out-of-fold predictions."""
    predicted = await out_of_fold(call)
    return json_answer(await asyncio.to_thread(predicted.charts, call.query(ChartsQuery).fold))


@endpoint(
    "GET", "/v1/jobs/{id}/rows", query=RowsQuery, answers={200: PredictionPage}, errors=(409,)
)
async def list_prediction_rows(call: Call) -> Answer:
    """Get a job's out-of-fold predictions a page at a time."""
    predicted, query = await out_of_fold(call), call.query(RowsQuery)
    page = await asyncio.to_thread(predicted.page, query.fold, query.cursor or 0, query.limit)
    return json_answer(page)


ENDPOINTS = [preview_plan, get_plan_picture, get_charts, list_prediction_rows]


async def picture(call: Call, plan: SplitPlan) -> Picture:
    table = await open_table(call, await call.find("datasets", plan.summary.dataset_id))
    return await asyncio.to_thread(picture_of, plan, table)


async def out_of_fold(call: Call) -> OutOfFold:
    job = succeeded(await current_job(call))
    result, weights = await result_of(call, job), None
    if result.weight_column is not None:
        dataset = await call.find("datasets", result.provenance.dataset_id)
        column = (await open_table(call, dataset))[result.weight_column]
        weights = await asyncio.to_thread(column.numbers)
    predictions = pa.ipc.open_file(await call.store.load(job.blobs[PREDICTIONS])).read_all()
    return OutOfFold(result, predictions, weights)
