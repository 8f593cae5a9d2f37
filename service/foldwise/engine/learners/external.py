"""The caller's own estimator, with the caller's own columns. foldwise adds no step."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from foldwise.contract.problems import Refusal
from foldwise.contract.recipes import Params
from foldwise.engine.external.estimator import ExternalEstimator
from foldwise.engine.fitting import TrainingData
from foldwise.engine.holdouts import HoldoutData
from foldwise.engine.predicting import Labels
from foldwise.engine.spec import JobSpec, Target
from foldwise.ingest import conform
from foldwise.planning import Rows, SplitPlan
from foldwise.tables import Table
from foldwise.tables.names import resolve_name, tidy

# A guess at what the caller's encoders do.
COLUMNS_A_FEATURE = 10


class ExternalLearner:
    def __init__(
        self,
        estimator: ExternalEstimator,
        spec: JobSpec,
        plan: SplitPlan,
        tables: Mapping[str, Table],
        frames: Mapping[str, Any],
    ) -> None:
        """Both mappings go by dataset id. A dataset that came with no frame is exported."""
        self._estimator, own_id = estimator, plan.summary.dataset_id
        table, names = tables[own_id], [*spec.features, spec.target.column]
        frame = frames[own_id] if own_id in frames else table.to_pandas(names)
        self._X = _columns(frame, spec.features)
        self._y = _safe_indexing(frame, _positions(frame, [spec.target.column])[0], axis=1)
        self.labels = _labels_of(np.asarray(self._y), table, spec.target, plan.rows)

        self._supplied = {}
        for name, holdout in plan.summary.holdouts.items():
            if (its_id := holdout.dataset_id) is None:
                continue
            if its_id in frames and own_id in frames:
                self._supplied[name] = _columns(frames[its_id], spec.features)
                continue
            # Both sides must be in one form: a model that learned ` a` does not know `a`.
            rows = conform(tables[its_id], table, spec.features, f"/holdouts/{name}")
            self._supplied[name] = rows.to_pandas(spec.features)
            if own_id in frames:
                _require_as_exported(self._X, table.to_pandas(spec.features), name)
                self._supplied[name] = _with_types_of(self._X, self._supplied[name])

    @property
    def width(self) -> float:
        return int(self._X.shape[1]) * COLUMNS_A_FEATURE

    @property
    def model_prefix(self) -> str:
        """What a pipeline's last step is called in search keys, if it can be fitted apart."""
        whole = self._estimator.estimator
        is_plain = type(whole) is Pipeline and not get_config()["enable_metadata_routing"]
        return f"{whole.steps[-1][0]}__" if is_plain and len(whole) > 1 else ""

    def estimator(self, params: Params, data: TrainingData) -> Any:
        return self._estimator.candidate(params)

    def accepts(self, key: str, value: object) -> bool:
        return self._estimator.accepts(key, value)

    def features(self, rows: Rows) -> Any:
        return _safe_indexing(self._X, rows.astype(np.intp))

    def holdout_features(self, holdout: HoldoutData) -> Any:
        frame = self._supplied.get(holdout.name, self._X)
        return _safe_indexing(frame, holdout.rows.astype(np.intp))

    def target(self, rows: Rows) -> Any:
        y = _safe_indexing(self._y, rows.astype(np.intp))
        # Booleans are objects only for the sake of gaps, which no fold has.
        return y.infer_objects() if isinstance(y, pd.Series) and y.dtype == object else y


def _columns(frame: Any, names: Sequence[str]) -> Any:
    return _safe_indexing(frame, _positions(frame, names), axis=1)


def _positions(frame: Any, names: Sequence[str]) -> list[int]:
    written = frame.column_names if hasattr(frame, "column_names") else frame.columns
    found = {tidy(str(name)) or f"column_{at + 1}": at for at, name in enumerate(written)}
    return [found[resolve_name(name, found, "/feature_columns")] for name in names]


def _labels_of(written: Any, table: Table, target: Target, rows: Rows) -> Labels | None:
    """Match the frame's target to the dataset's, row by row."""
    if len(written) != table.rows:
        detail = f"The frame has {len(written):,} rows, but its dataset has {table.rows:,}."
        raise Refusal("frame_mismatch", f"{detail} Give the whole table.")
    column, written = table[target.column], written[rows]
    if not target.classes:
        numbers = pd.to_numeric(written, errors="coerce")
        if np.allclose(numbers, column.numbers()[rows], rtol=1e-12, atol=0):
            return None
    else:
        places, labels = pd.factorize(written, use_na_sentinel=False)
        positions = np.empty(len(labels), np.intp)
        positions[places] = codes = column.codes()[rows]
        if len({*positions}) == len(labels) and np.array_equal(positions[places], codes):
            found = dict(zip(labels.tolist(), positions.tolist(), strict=True))
            return Labels(found, len(target.classes))
    detail = (
        f"The model would learn `{target.column}` as the frame writes it, but be scored on it as "
        "foldwise reads it, and the two differ. Keep the rows in order, spell each label in "
        "one way, and give numbers a numeric type."
    )
    raise Refusal("frame_mismatch", detail, "/target_column")


def _require_as_exported(frame: Any, exported: pd.DataFrame, holdout: str) -> None:
    def is_as_exported(name: str) -> bool:
        own, read = frame[name], exported[name]
        if own.dtype.kind in "biuf" and read.dtype.kind in "biuf":
            return True
        return np.array_equal(*(it.astype(object).where(it.notna(), None) for it in (own, read)))

    is_alike = isinstance(frame, pd.DataFrame) and list(frame) == list(exported)
    if not (is_alike and all(map(is_as_exported, exported))):
        detail = (
            "The model trains on your frame, whose values are not as foldwise reads a dataset. "
            f"Give the holdout `{holdout}` as a frame of the same kind."
        )
        raise Refusal("frame_mismatch", detail, f"/holdouts/{holdout}")


def _with_types_of(frame: pd.DataFrame, exported: pd.DataFrame) -> pd.DataFrame:
    """Categories and time zones are no part of an export."""
    types = {}
    for name, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            unseen = pd.Index(exported[name].dropna().unique()).difference(dtype.categories)
            types[name] = pd.CategoricalDtype([*dtype.categories, *unseen], dtype.ordered)
        elif isinstance(dtype, pd.DatetimeTZDtype):
            types[name] = dtype
    return exported.astype(types)
