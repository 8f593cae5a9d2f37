"""Fitting a candidate's preprocessing apart from its model, so that candidates can share it."""

from collections.abc import Callable, Hashable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import msgspec

from foldwise.contract.problems import listing
from foldwise.contract.recipes import Params
from foldwise.engine.fitting import TrainingData, fit_params
from foldwise.engine.inputs import Inputs
from foldwise.engine.predicting import Labels, transform
from foldwise.engine.shortcuts.coded_text import coded_steps
from foldwise.planning import Rows
from foldwise.recipes.layout import Layout, origins_of
from foldwise.recipes.pipeline import final_step


@dataclass(frozen=True)
class Preprocessed:
    """What is left to fit of the candidates that share some fitted steps."""

    model: Callable[[Params], Any]
    features: Callable[[Rows], Any]
    labels: Labels | None
    # What the model's own parameters start with, among the search's keys.
    prefix: str = ""
    # Keeps shared data from a model. One that the caller wrote may change it, so it gets a copy.
    isolate: Callable[[Any], Any] = lambda X: X


def sharing_key(inputs: Inputs, params: Params) -> Hashable:
    """Equal for candidates with the same preprocessing."""
    if inputs.external is None:
        return inputs.recipe.candidate(params).layout
    prefix = inputs.external.model_prefix
    return msgspec.json.encode({k: v for k, v in params.items() if not k.startswith(prefix)})


def preprocess(inputs: Inputs, params: Params, rows: Rows) -> tuple[Preprocessed, TrainingData]:
    """Fit the steps on these rows alone, and give the rows as the model gets them."""
    if inputs.external is None:
        return _of_recipe(inputs, params, rows)
    plain, data = unprocessed(inputs, params, rows)
    if not (prefix := inputs.external.model_prefix):
        return plain, data
    steps = plain.model(params).set_params(**{prefix.removesuffix("__"): "passthrough"})
    with fit_params(steps, data._replace(weights=None)):
        X = steps.fit_transform(data.X, data.y)
    preprocessed = Preprocessed(
        model=lambda params: plain.model(params).steps[-1][1],
        features=lambda rows: transform(steps.steps, plain.features(rows)),
        labels=plain.labels,
        prefix=prefix,
        isolate=deepcopy,
    )
    return preprocessed, data._replace(X=X)


def unprocessed(inputs: Inputs, params: Params, rows: Rows) -> tuple[Preprocessed, TrainingData]:
    """The plain path: nothing is fitted yet, and the model is the whole estimator."""
    learner, data = inputs.learner, inputs.training_data(rows)
    plain = Preprocessed(
        lambda params: learner.estimator(params, data),
        learner.features,
        learner.labels,
        isolate=deepcopy,
    )
    return plain, data


def _of_recipe(inputs: Inputs, params: Params, rows: Rows) -> tuple[Preprocessed, TrainingData]:
    """Classes and text go in as integer codes, which sort as they do and are far quicker."""
    learner, codes = inputs.recipe, range(inputs.truth.n_classes)
    layout = learner.candidate(params).layout
    data = inputs.training_data(rows, X=rows, y=inputs.truth.values[rows])
    context = learner.context_for(data, codes)
    steps, X = coded_steps(layout, context, len(rows)), rows
    for name, step in steps:
        try:
            X = step.fit_transform(X, data.y)
        except ValueError as error:
            raise ValueError(f"{_suspects(name, layout)}{error}") from error
    preprocessed = Preprocessed(
        model=lambda params: final_step(*learner.candidate(params), context),
        features=lambda rows: transform(steps, rows),
        labels=Labels.in_order(codes) if codes else None,
    )
    return preprocessed, data._replace(X=X)


def _suspects(name: str, layout: Layout) -> str:
    """The steps of the recipe that may have failed in this step of its pipeline."""
    named = [placed for placed in layout.steps if placed.name == name]
    inside = [placed for placed in layout.steps if not placed.automatic]
    found = [
        f"`{placed.step.type}` on {listing(origins_of(placed.inputs.slots))}"
        for placed in named or inside
    ]
    return f"{' or '.join(found)}: " if found else ""
