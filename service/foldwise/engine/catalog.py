"""The catalog, drawn from the tables of methods, models, steps and metrics."""

from functools import cache

from foldwise.contract.catalog import Catalog, MetricEntry, ModelEntry, StepEntry
from foldwise.contract.recipes import Params
from foldwise.planning import POLICIES, describe_methods
from foldwise.recipes.context import Context
from foldwise.recipes.models import MODELS
from foldwise.recipes.params import MANAGED
from foldwise.recipes.steps import STEPS
from foldwise.scoring.metrics import METRICS


@cache
def catalog() -> Catalog:
    usual = Context("classification", seed=0)
    return Catalog(
        methods=describe_methods(),
        policies=list(POLICIES),
        models=[
            ModelEntry(
                name=name,
                task=kind.task,
                installed=kind.installed,
                params=_shown(kind.parameters) if kind.installed else {},
            )
            for name, kind in MODELS.items()
        ],
        steps=[
            StepEntry(name=name, params=_shown(kind.parameters | kind.defaults(usual)))
            for name, kind in STEPS.items()
        ],
        metrics=[
            MetricEntry(
                name=name,
                task=metric.task,
                higher_is_better=metric.higher_is_better,
                binary_only=metric.multiclass_twin is not None,
                needs=metric.needs,
            )
            for name, metric in METRICS.items()
        ],
    )


def _shown(defaults: Params) -> Params:
    """Null stands for a default that follows the job, or that the library no longer states."""
    varying = ("random_state", "score_func", "target_type")
    return {
        name: None if name in varying or default == "deprecated" else default
        for name, default in defaults.items()
        if name not in MANAGED
    }
