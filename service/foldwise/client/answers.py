"""The service's answers, with what Python adds to them: DataFrames, and a plan that splits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from msgspec import UNSET, UnsetType
from msgspec.structs import asdict

from foldwise.client.ordering import Digest, reordered_column
from foldwise.contract import comparisons, datasets, plans, results

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    Rows = NDArray[np.intp]


class _EchoedCvConfig(plans.CvConfig, forbid_unknown_fields=False):
    """A newer service may echo settings that this client does not know."""


class _EchoedReadOptions(datasets.ReadOptions, forbid_unknown_fields=False):
    pass


class Dataset(datasets.Dataset):
    """An uploaded table."""

    read_as: _EchoedReadOptions


class Plan(plans.Plan):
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

    def __repr__(self) -> str:
        method = self.cv_config.cv_type
        return f"<Plan {self.id}: {method}, {len(self.folds):,} folds of {self.rows:,} rows>"


class Result(results.Result):
    """The scores of a job."""

    cv_config: _EchoedCvConfig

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
