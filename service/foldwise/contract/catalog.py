"""What foldwise can do: methods, models, steps and metrics."""

from typing import Any

from foldwise.contract.base import Record, Task


class MethodEntry(Record):
    """A `cv_type`, with the `cv_config` settings that it takes and their defaults."""

    name: str
    summary: str
    tasks: list[Task]
    settings: dict[str, Any]
    required: list[str]


class ModelEntry(Record):
    """A model with its parameters' defaults. One that is not `installed` needs its extra."""

    name: str
    task: Task
    installed: bool
    params: dict[str, Any]


class StepEntry(Record):
    """A preprocessing step with its parameters' defaults."""

    name: str
    params: dict[str, Any]


class MetricEntry(Record):
    """A metric, and what it needs from the target and from the model."""

    name: str
    task: Task
    higher_is_better: bool
    binary_only: bool
    needs: str


class Catalog(Record):
    """Every name that a request may use. `policies` are the values of `cv_nested_type`."""

    methods: list[MethodEntry]
    policies: list[str]
    models: list[ModelEntry]
    steps: list[StepEntry]
    metrics: list[MetricEntry]
