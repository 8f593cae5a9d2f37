"""Plans and predictions in a form to look at, for the web page or any other caller."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Self

import pyarrow as pa
from msgspec import Meta

from foldwise.api import drafts
from foldwise.api.call import Answer, Call, json_answer
from foldwise.api.datasets import open_table
from foldwise.api.endpoints import endpoint
from foldwise.api.lists import PageQuery
from foldwise.api.results import result_of, succeeded
from foldwise.api.waiting import current_job
from foldwise.contract.base import Request
from foldwise.contract.plans import PlanRequest
from foldwise.contract.problems import Refusal
from foldwise.contract.results import Result
from foldwise.contract.summaries import Charts, Picture, PredictionPage, Preview
from foldwise.jobs import PREDICTIONS
from foldwise.planning import SplitPlan
from foldwise.planning.picture import picture_of
from foldwise.scoring.charts import charts_of, of_fold
from foldwise.scoring.predictions import Floats

FoldNumber = Annotated[int, Meta(ge=1, description="One fold; by default, all together.")]


class ChartsQuery(Request):
    fold: FoldNumber | None = None


class RowsQuery(PageQuery):
    fold: FoldNumber | None = None


@dataclass(frozen=True)
class Outcome:
    """What a job that succeeded predicted, with the weight of each dataset row."""

    result: Result
    predictions: pa.Table
    weights: Floats | None

    @classmethod
    async def open(cls, call: Call) -> Self:
        job = succeeded(await current_job(call))
        result, weights = await result_of(call, job), None
        if result.weight_column is not None:
            dataset = await call.find("datasets", result.provenance.dataset_id)
            column = (await open_table(call, dataset))[result.weight_column]
            weights = await asyncio.to_thread(column.numbers)
        predictions = pa.ipc.open_file(await call.store.load(job.blobs[PREDICTIONS])).read_all()
        return cls(result, predictions, weights)

    def charts(self, fold: int | None) -> Charts:
        self._require(fold)
        return charts_of(self.result, self.predictions, self.weights, fold)

    def rows(self, query: RowsQuery) -> PredictionPage:
        self._require(query.fold)
        table = of_fold(self.predictions, query.fold)
        start = min(query.cursor or 0, len(table))
        stop = start + query.limit
        return PredictionPage(
            items=table[start:stop].to_pylist(),
            total=len(table),
            next_cursor=stop if stop < len(table) else None,
        )

    def _require(self, fold: int | None) -> None:
        if fold is not None and fold > (count := len(self.result.folds)):
            detail = f"There is no fold {fold}. This job's folds are numbered 1 to {count:,}."
            raise Refusal("fold_not_found", detail, "/fold", status=404)


@endpoint("POST", "/v1/plans/preview", body=PlanRequest, answers={200: Preview}, errors=(404,))
async def preview_plan(call: Call) -> Answer:
    """See the plan that a request would give, with its picture.

    Nothing is stored, so the plan's id is of use only once the same request has been posted.
    """
    plan = (await drafts.draft(call, await call.body(PlanRequest))).plan
    return json_answer(Preview(plan=plan.summary, picture=await picture(call, plan)))


@endpoint("GET", "/v1/plans/{id}/picture", answers={200: Picture})
async def get_plan_picture(call: Call) -> Answer:
    """Get a plan's folds as bands to draw."""
    return json_answer(await picture(call, await drafts.open_plan(call, await call.find("plans"))))


@endpoint("GET", "/v1/jobs/{id}/charts", query=ChartsQuery, answers={200: Charts}, errors=(409,))
async def get_charts(call: Call) -> Answer:
    """Get curves and a confusion matrix, or residuals, from a job's out-of-fold predictions."""
    outcome = await Outcome.open(call)
    return json_answer(await asyncio.to_thread(outcome.charts, call.query(ChartsQuery).fold))


@endpoint(
    "GET", "/v1/jobs/{id}/rows", query=RowsQuery, answers={200: PredictionPage}, errors=(409,)
)
async def list_prediction_rows(call: Call) -> Answer:
    """Get a job's out-of-fold predictions a page at a time."""
    outcome = await Outcome.open(call)
    return json_answer(await asyncio.to_thread(outcome.rows, call.query(RowsQuery)))


ENDPOINTS = [preview_plan, get_plan_picture, get_charts, list_prediction_rows]


async def picture(call: Call, plan: SplitPlan) -> Picture:
    table = await open_table(call, await call.find("datasets", plan.summary.dataset_id))
    return await asyncio.to_thread(picture_of, plan, table)
