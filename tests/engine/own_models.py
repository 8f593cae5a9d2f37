"""Estimators as a team would write them."""

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


class Ratio(TransformerMixin, BaseEstimator):
    """It learns nothing, needs a DataFrame, and changes the one that it is given."""

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        X["ratio"] = X["age"] / (X["visits"] + 1)
        return X


class Scripted(RegressorMixin, BaseEstimator):
    """Predicts what `answer` makes of the rows."""

    def __init__(self, answer=None, level=0):
        self.answer, self.level = answer, level

    def fit(self, X, y):
        self.seen_ = X, y
        return self

    def predict(self, X):
        return self.answer(X) if self.answer else np.full(len(X), self.level)


def pipeline(model=None):
    columns = make_column_transformer(
        (
            make_pipeline(SimpleImputer(), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["city", "plan"]),
    )
    model = LogisticRegression() if model is None else model
    return Pipeline([("ratio", Ratio()), ("columns", columns), ("model", model)])
