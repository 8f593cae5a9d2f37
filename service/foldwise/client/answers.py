"""The service's answers, with what Python adds to them: DataFrames, and a plan that splits."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, runtime_checkable

from msgspec import UNSET, UnsetType
from msgspec.structs import asdict

from foldwise.client.errors import Refused
from foldwise.client.ordering import Digest, reordered_column
from foldwise.contract import comparisons, datasets, gates, plans, results

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    Rows = NDArray[np.intp]


Answer = TypeVar("Answer", "Dataset", "Plan", "Result")
Source = TypeVar("Source")


class _EchoedCvConfig(plans.CvConfig, forbid_unknown_fields=False):
    """A newer service may echo settings that this client does not know."""


class _EchoedReadOptions(datasets.ReadOptions, forbid_unknown_fields=False):
    pass


class _EchoedGate(gates.Gate, forbid_unknown_fields=False):
    pass


class Dataset(datasets.Dataset, dict=True):
    """A table that has been uploaded, or read in this process."""

    read_as: _EchoedReadOptions


class Plan(plans.Plan, dict=True):
    """A plan, and a scikit-learn splitter that yields its outer folds."""

    cv_config: _EchoedCvConfig
    arrow_export: bytes | UnsetType = UNSET
    column_digests: dict[str, Digest] | UnsetType = UNSET

    def split(
        self, X: Any = None, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[Rows, Rows]]:
        """Train and test positions. `X` must hold all of the dataset's rows, in their order."""
        for name, given in {"X": X, "y": y, "groups": groups}.items():
            if given is not None and (rows := _length(given)) != self.rows:
                raise ValueError(
                    f"The plan splits {self.rows:,} rows, but `{name}` has {rows:,}. Pass the "
                    "whole table that the plan was made from, holdout rows included."
                )
        # Not `y`, which a permutation test shuffles on purpose.
        if (moved := reordered_column(self.column_digests or {}, X)) is not None:
            raise ValueError(
                f"`X` has the rows of `{moved}` in another order than the table that the plan was "
                "made from. Restore that order, or make a new plan."
            )
        if self.arrow_export is UNSET:
            raise ValueError("This plan was fetched with `indices=False`, so it cannot split.")
        return _pairs(self.arrow_export)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.folds)

    def _repr_html_(self) -> str:
        from foldwise.display import notebook, views

        return notebook.as_html(views.plan(self, None, self.checks))

    def __repr__(self) -> str:
        method = self.cv_config.cv_type
        return f"<Plan {self.id}: {method}, {len(self.folds):,} folds of {self.rows:,} rows>"


@runtime_checkable
class JobOutputs(Protocol):
    """What a job has besides its result, here or on a service."""

    def predictions_frame(self) -> pd.DataFrame: ...
    def final_model(self) -> Any: ...
    def report(self) -> bytes: ...


class Result(results.Result, dict=True):
    """The scores of a job."""

    cv_config: _EchoedCvConfig
    gate: _EchoedGate | None = None

    @property
    def score(self) -> float | None:
        """The mean of the primary metric, with its natural sign; None if a fold has none."""
        return self.aggregated_metrics[self.primary_metric].mean

    def metrics_frame(self) -> pd.DataFrame:
        """A row for each metric: its aggregates, its interval and the baseline."""
        rows = [
            {"metric": name, **_flat(aggregate), "baseline": self.baseline.metrics.get(name)}
            for name, aggregate in self.aggregated_metrics.items()
        ]
        return _frame(rows).set_index("metric")

    def folds_frame(self) -> pd.DataFrame:
        """A row for each fold: its sizes and its scores."""
        rows = [
            {"fold": fold.fold, "train_rows": fold.split.train_rows}
            | {"test_rows": fold.split.test_rows, **fold.metrics}
            for fold in self.folds
        ]
        return _frame(rows).set_index("fold")

    def predictions_frame(self) -> pd.DataFrame:
        """Out-of-fold predictions. `row` is a position in the dataset, as for `iloc`."""
        return self._outputs.predictions_frame()

    def final_model(self) -> Any:
        """The estimator that was fitted on all training rows, with any tuned threshold."""
        return self._outputs.final_model()

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Write the result as one HTML file that needs no network."""
        Path(path).write_bytes(self._outputs.report())

    @property
    def _outputs(self) -> JobOutputs:
        return source_of(self, JobOutputs)  # type: ignore[type-abstract]

    def _repr_html_(self) -> str:
        from foldwise.display import notebook, views

        return notebook.as_html(views.result(self))

    def __repr__(self) -> str:
        score = "undefined" if self.score is None else f"{self.score:.4g}"
        facts = [f"{self.primary_metric} {score} over {len(self.folds):,} folds"]
        if self.verdict:
            facts.append("gate passed" if self.verdict.passed else "gate failed")
        facts += [f"{it.severity} {it.code}" for it in self.checks if it.severity != "info"]
        return f"<Result {self.job_id}: {', '.join(facts)}>"


class Comparison(comparisons.Comparison):
    """Jobs ranked on one metric, with a test for each pair."""

    def ranking_frame(self) -> pd.DataFrame:
        return _frame([asdict(place) for place in self.ranking])

    def pairs_frame(self) -> pd.DataFrame:
        return _frame([_flat(pair) for pair in self.pairs])

    def _repr_html_(self) -> str:
        from foldwise.display import notebook, views

        return notebook.as_html(views.comparison(self))


def attach(answer: Answer, source: object) -> Answer:
    """Give an answer the data behind it. That is no field, so it is never sent or pickled."""
    vars(answer)["_source"] = source
    return answer


def source_of(answer: Dataset | Plan | Result, kind: type[Source]) -> Source:
    source = vars(answer).get("_source")
    if not isinstance(source, kind):
        name = type(answer).__name__
        detail = (
            f"This `{name}` holds no data, because it is a copy or belongs to a service. Use the "
            "one that foldwise returned in this process, or a `Client`."
        )
        raise Refused("detached", detail)
    return source


def _length(table: Any) -> int:
    return int(table.shape[0]) if hasattr(table, "shape") else len(table)


def _pairs(export: bytes) -> Iterator[tuple[Rows, Rows]]:
    import pyarrow as pa

    for batch in pa.ipc.open_stream(export):
        for train, test in zip(batch["train_indices"], batch["test_indices"], strict=True):
            yield train.values.to_numpy().astype("intp"), test.values.to_numpy().astype("intp")


def _flat(record: results.Aggregate | comparisons.PairedDifference) -> dict[str, Any]:
    fields = asdict(record)
    interval = fields.pop("interval")
    return fields | {"low": interval and interval.low, "high": interval and interval.high}


def _frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    import pandas as pd

    nan = float("nan")
    return pd.DataFrame([{k: nan if v is None else v for k, v in row.items()} for row in rows])
