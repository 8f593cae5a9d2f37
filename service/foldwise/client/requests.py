"""A request from what the caller gave: a spec, and fields that are laid over it."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypedDict
from urllib.parse import urlencode

import msgspec
from msgspec import Struct, structs

from foldwise.client import skyulf
from foldwise.client.answers import Dataset
from foldwise.client.errors import Refused
from foldwise.client.specs import read_spec
from foldwise.client.uploading import Table, is_frame
from foldwise.contract.base import Label, Task
from foldwise.contract.datasets import ColumnType, Format
from foldwise.contract.gates import Gate
from foldwise.contract.jobs import Webhook
from foldwise.contract.plans import CvConfig, Holdouts
from foldwise.contract.recipes import Model, Step, Tuning

Document = Mapping[str, Any]
Spec = Document | str | os.PathLike[str]


class Estimator(Protocol):
    """Anything that scikit-learn can cross-validate."""

    def fit(self, X: Any, y: Any) -> Any: ...
    def predict(self, X: Any) -> Any: ...


class ReadFields(TypedDict, total=False):
    format: Format
    delimiter: str
    decimal: Literal[".", ","]
    encoding: str
    header_row: int
    skip_rows: Sequence[int]
    keep_rows: Sequence[int]
    sheet: str
    missing_values: Sequence[str]
    keep_distinct: Sequence[str]
    column_types: Mapping[str, ColumnType]
    date_formats: Mapping[str, str]


class PlanFields(TypedDict, total=False):
    dataset_id: str
    target_column: str
    task: Task
    missing_target: Literal["error", "exclude"]
    cv_config: CvConfig | Document
    holdouts: Holdouts | Document


class JobFields(PlanFields, total=False):
    plan_id: str
    feature_columns: Sequence[str]
    exclude_columns: Sequence[str]
    weight_column: str
    positive_label: Label
    preprocessing: Sequence[str | Step | Document]
    model: str | Model | Document | Estimator
    predictions: Table | Dataset
    predictions_dataset_id: str
    metrics: Sequence[str]
    tuning: Tuning | Document
    tune_threshold: bool
    threshold_metric: str
    refit: bool
    gate: Gate | Document
    timeout: float
    webhook: Webhook | Document


_JOB_ONLY = JobFields.__optional_keys__ - PlanFields.__optional_keys__ - {"plan_id"}
_PREDICTIONS = "predictions"


def request_of(spec: Spec | None, fields: Document) -> dict[str, Any]:
    """Only the spelling is settled here. The service judges the request, so that it has one say."""
    document = read_spec(spec) if isinstance(spec, str | os.PathLike) else dict(spec or {})
    if "modeling" in document:
        document = skyulf.translate(document)
    return _overlaid(_spelled_out(document), _spelled_out(fields))


def plan_fields(request: Document) -> dict[str, Any]:
    return {name: value for name, value in request.items() if name not in _JOB_ONLY}


def has_estimator(request: Document) -> bool:
    """Whether `model` is the caller's own object, rather than one from the catalog."""
    return not isinstance(request.get("model"), Mapping | None)


def supplied_tables(fields: Document) -> dict[str, Table | Dataset]:
    """The holdouts and the predictions that are given as tables, rather than by id."""
    holdouts = fields.get("holdouts")
    places = {**(holdouts if isinstance(holdouts, Mapping) else {})}
    places[_PREDICTIONS] = fields.get(_PREDICTIONS)
    return {
        place: table
        for place, table in places.items()
        if isinstance(table, Dataset | str | bytes | os.PathLike) or is_frame(table)
    }


def with_dataset_ids(fields: Document, ids: Mapping[str, str]) -> dict[str, Any]:
    """The fields with the ids that `supplied_tables` were given."""
    named = dict(fields)
    for place, dataset_id in ids.items():
        if place == _PREDICTIONS:
            del named[place]
            named["predictions_dataset_id"] = dataset_id
        else:
            named["holdouts"] = {**named["holdouts"], place: {"dataset_id": dataset_id}}
    return named


def as_json(document: Document) -> str:
    """A NaN is refused, where msgspec would write null."""
    try:
        return json.dumps(msgspec.to_builtins(document, enc_hook=_plain), allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise Refused("invalid_request", f"A request must be plain JSON data: {error}.") from None


def read_query(options: Document) -> str:
    """Read options as a query string: a list repeats its name, and a mapping is JSON."""
    query = {name: _in_query(value) for name, value in options.items() if value is not None}
    if query.get("missing_values") == []:
        query["missing_values"] = ""
    return urlencode(query, doseq=True)


def _in_query(option: object) -> Any:
    if isinstance(option, Mapping):
        return json.dumps({str(column): value for column, value in option.items()})
    if isinstance(option, Iterable) and not isinstance(option, str):
        items = [str(item) for item in option]
        return sorted(items) if isinstance(option, set | frozenset) else items
    return option


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's and pandas' arrays and scalars
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"a `{type(value).__name__}` is not. Only `model` may be an estimator")


def _spelled_out(fields: Document) -> dict[str, Any]:
    """A bare name stands for a model or a step with no parameters."""

    def named(part: object) -> object:
        return {"type": part} if isinstance(part, str) else part

    request = {name: _as_given(value) for name, value in fields.items()}
    if "model" in request:
        request["model"] = named(request["model"])
    if isinstance(steps := request.get("preprocessing"), list | tuple):
        request["preprocessing"] = [named(step) for step in steps]
    return request


def _as_given(value: Any) -> Any:
    """A struct is the fields that it changes, so that it overrides no more than a dict would."""
    if not isinstance(value, Struct):
        return value
    defaults = {
        field.name: field.default_factory() if callable(field.default_factory) else field.default
        for field in structs.fields(value)
    }
    return {
        name: given
        for name, given in structs.asdict(value).items()
        if type(given) is not type(defaults[name]) or given != defaults[name]
    }


def _overlaid(under: Document, over: Document, path: str = "") -> dict[str, Any]:
    merged = dict(under)
    for name, value in over.items():
        old, inner = merged.get(name), f"{path}/{name}"
        if isinstance(old, Mapping) and isinstance(value, Mapping):
            # Another model has other parameters, and a holdout or a range is one thing.
            other_model = value.get("type", old.get("type")) != old.get("type")
            if not other_model and path not in ("/holdouts", "/tuning/search_space"):
                value = _overlaid(old, value, inner)
        merged[name] = value
    return merged
