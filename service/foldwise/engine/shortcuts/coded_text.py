"""A recipe's preprocessing on the stored table, whose values are tidy and whose text is coded.

Encoders and imputers see only the order and identity of words, so they learn the same from codes.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.preprocessing import FunctionTransformer

from foldwise.engine.shortcuts.direct_matrix import DirectMatrix
from foldwise.planning import Rows
from foldwise.recipes.context import Context
from foldwise.recipes.layout import Layout
from foldwise.recipes.pipeline import Steps, matrix_steps, phases_of, preprocessing
from foldwise.recipes.raw_columns import by_kind
from foldwise.recipes.steps import reads_words
from foldwise.tables import Column


def coded_steps(layout: Layout, context: Context, training_rows: int) -> Steps:
    """Unfitted steps that take row numbers, and give what the pipeline's own steps would."""
    if not layout.model_inputs.slots:
        return [("columns", DirectMatrix(layout, [], layout.model_inputs, context))]
    phases = phases_of(layout, for_new_rows=False)
    if not DirectMatrix.suits(layout, phases.on_frame, training_rows):
        read = FunctionTransformer(_frame, kw_args={"layout": layout})
        return [("read", read), *preprocessing(layout, context, for_new_rows=False)]
    direct = DirectMatrix(
        layout, phases.on_frame, phases.matrix, context, "F" if phases.on_matrix else "C"
    )
    return [("columns", direct), *matrix_steps(phases, layout, context)]


def _frame(rows: Rows, layout: Layout) -> pd.DataFrame:
    words = any(reads_words(placed.step) for placed in layout.steps)
    columns = (column for alike in by_kind(layout.sources.values()).values() for column in alike)
    return pd.DataFrame({column.name: _values(column, rows, words) for column in columns})


def _values(column: Column, rows: Rows, words: bool) -> NDArray[Any] | pd.Series:
    if column.type != "text":
        return column.numbers().take(rows)
    levels = column.levels().to_numpy(zero_copy_only=False) if words else np.arange(column.distinct)
    # The code of a missing value is -1, which picks the NaN at the end.
    values = np.append(levels, np.nan).take(column.codes().take(rows))
    return pd.Series(values, dtype=values.dtype)
