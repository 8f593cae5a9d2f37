"""A request from what the caller gave: a spec, and fields that are laid over it."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from msgspec import Struct, structs

from foldwise.client import skyulf
from foldwise.client.specs import read_spec
from foldwise.contract.base import Label, Task
from foldwise.contract.datasets import ColumnType, Format
from foldwise.contract.jobs import Gate, Webhook
from foldwise.contract.plans import CvConfig, Holdouts
from foldwise.contract.recipes import Model, Step, Tuning

Document = Mapping[str, Any]
Spec = Document | str | os.PathLike[str]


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
    model: str | Model | Document
    predictions_dataset_id: str
    metrics: Sequence[str]
    tuning: Tuning | Document
    tune_threshold: bool
    threshold_metric: str
    refit: bool
    gate: Gate | Document
    timeout: float
    webhook: Webhook | Document


def request_of(spec: Spec | None, fields: Document) -> dict[str, Any]:
    """Only the spelling is settled here. The service judges the request, so that it has one say."""
    document = read_spec(spec) if isinstance(spec, str | os.PathLike) else dict(spec or {})
    if "modeling" in document:
        document = skyulf.translate(document)
    return _overlaid(_spelled_out(document), _spelled_out(fields))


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
