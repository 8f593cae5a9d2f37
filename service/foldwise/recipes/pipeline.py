"""Compiling a layout and a model into one scikit-learn pipeline of stock parts.

    read -> a step for each that takes some columns -> columns -> those that take all -> model

Up to `columns` the data is a DataFrame, which `named_columns` keeps track of. `columns` puts it
back in the dataset's order, as one matrix.
"""

from typing import Any, NamedTuple

from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from foldwise.contract.recipes import Model
from foldwise.recipes.building import build_model
from foldwise.recipes.context import Context
from foldwise.recipes.layout import Layout, Matrix, PlacedStep
from foldwise.recipes.named_columns import AS_NAMED, NamedColumns
from foldwise.recipes.raw_columns import read_step
from foldwise.recipes.steps import build_step

Steps = list[tuple[str, Any]]


class Phases(NamedTuple):
    """A layout's steps before and after `columns`, and the matrix that it gives."""

    on_frame: list[PlacedStep]
    matrix: Matrix
    on_matrix: list[PlacedStep]


def compile_pipeline(layout: Layout, model: Model, context: Context) -> Pipeline:
    """The unfitted pipeline, from a DataFrame of raw columns to the model's answers."""
    steps: Steps = []
    if layout.model_inputs.slots:
        steps += [("read", read_step(layout.sources.values())), *preprocessing(layout, context)]
    return Pipeline([*steps, ("model", final_step(layout, model, context))])


def final_step(layout: Layout, model: Model, context: Context) -> Any:
    return build_model(model, context.on_matrix(sparse=layout.model_inputs.sparse))


def preprocessing(layout: Layout, context: Context, *, for_new_rows: bool = True) -> Steps:
    """The steps between `read` and the model. Only new rows need an imputer that fills no gap."""
    phases, frame = phases_of(layout, for_new_rows), NamedColumns(layout, context)
    steps: Steps = []
    for placed in phases.on_frame:
        if not (for_new_rows or placed.affected):
            frame.skip(placed)
        elif placed.kind.gives == "several" or placed.stays_sparse:
            frame.defer(placed)
        else:
            steps.append((placed.name, frame.apply(placed)))
    steps.append(("columns", frame.gather(phases.matrix)))
    return steps + matrix_steps(phases, layout, context)


def phases_of(layout: Layout, for_new_rows: bool) -> Phases:
    cut = len(layout.steps)
    for position, placed in reversed(list(enumerate(layout.steps))):
        if placed.takes_all and placed.kind.takes not in ("categories", "documents"):
            cut = position
        elif for_new_rows or placed.affected:
            break
    last = layout.steps[cut:]
    return Phases(
        on_frame=layout.steps[:cut],
        matrix=last[0].inputs if last else layout.model_inputs,
        on_matrix=[placed for placed in last if for_new_rows or placed.affected],
    )


def matrix_steps(phases: Phases, layout: Layout, context: Context) -> Steps:
    """The steps after `columns`. A sparse matrix is made dense for the first that needs it so."""
    steps: Steps = []
    sparse = phases.matrix.sparse
    for placed in [*phases.on_matrix, None]:
        if sparse and not (placed.inputs if placed else layout.model_inputs).sparse:
            everything = [("all", "passthrough", slice(0, None))]
            dense = ColumnTransformer(
                everything, sparse_threshold=0, verbose_feature_names_out=AS_NAMED
            )
            steps.append(("dense", dense))
        if placed:
            steps.append((placed.name, build_step(placed.step, context)))
            sparse = placed.inputs.sparse and placed.kind.keeps_zeros
    return steps
