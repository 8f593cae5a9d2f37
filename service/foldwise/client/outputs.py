"""Calls about what finished jobs have to show."""

from __future__ import annotations

import io
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from foldwise.client.answers import Comparison, Dataset
from foldwise.client.evaluating import AnyJob, id_of
from foldwise.client.link import Link, json_body
from foldwise.client.planning import naming, path_of
from foldwise.client.uploading import Table
from foldwise.contract.jobs import Predicted

if TYPE_CHECKING:
    import pandas as pd


async def download(
    link: Link,
    job: AnyJob,
    file: Literal["report", "model", "predictions"],
    format: str | None = None,
) -> bytes:
    """A job's HTML report, its final model as a skops file, or its predictions in a `format`."""
    query = {"format": format} if format else {}
    return (await link.call("GET", path_of("jobs", id_of(job), f"/{file}"), params=query)).content


async def predictions(link: Link, job: AnyJob) -> pd.DataFrame:
    """Out-of-fold predictions. `row` is a position in the dataset, as for `iloc`."""
    import pandas as pd

    content = await download(link, job, "predictions", "parquet")
    return await link.compute(lambda: pd.read_parquet(io.BytesIO(content)))


async def predict(link: Link, job: AnyJob, data: Table | Dataset) -> pd.DataFrame:
    """The final model's predictions for new rows, in order. `attrs` has `threshold`, `checks`."""
    import pandas as pd

    body = json_body(await naming(link, data))
    answer = await link.ask(Predicted, "POST", path_of("jobs", id_of(job), "/predict"), **body)
    frame = pd.DataFrame(answer.predictions)
    frame.attrs.update(threshold=answer.threshold, checks=answer.checks)
    return frame


async def compare(link: Link, jobs: Iterable[AnyJob], metric: str | None = None) -> Comparison:
    """Rank jobs that ran on the same folds, and test each pair."""
    body = json_body({"job_ids": [id_of(job) for job in jobs], "metric": metric})
    return await link.ask(Comparison, "POST", "/v1/comparisons", **body)
