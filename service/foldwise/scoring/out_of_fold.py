"""A job's out-of-fold predictions, as charts and as pages of rows."""

from dataclasses import dataclass

import pyarrow as pa

from foldwise.contract.problems import Refusal
from foldwise.contract.results import Result
from foldwise.contract.summaries import Charts, PredictionPage
from foldwise.scoring.charts import charts_of, of_fold
from foldwise.scoring.predictions import Floats


@dataclass(frozen=True)
class OutOfFold:
    """`weights` has an entry for each dataset row. A `fold` of None means all together."""

    result: Result
    predictions: pa.Table
    weights: Floats | None

    def charts(self, fold: int | None) -> Charts:
        self._require(fold)
        return charts_of(self.result, self.predictions, self.weights, fold)

    def page(self, fold: int | None, start: int, limit: int) -> PredictionPage:
        self._require(fold)
        table = of_fold(self.predictions, fold)
        start = min(start, len(table))
        stop = start + limit
        return PredictionPage(
            items=table[start:stop].to_pylist(),
            total=len(table),
            next_cursor=stop if stop < len(table) else None,
        )

    def _require(self, fold: int | None) -> None:
        if fold is not None and fold > (count := len(self.result.folds)):
            detail = f"There is no fold {fold}. This job's folds are numbered 1 to {count:,}."
            raise Refusal("fold_not_found", detail, "/fold", status=404)
