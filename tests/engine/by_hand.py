"""A recipe as the manual describes it, run step by step on dense arrays. It shares no code with
foldwise: scikit-learn does the fitting, and this file only moves columns about."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse
from sklearn import feature_selection as selection
from sklearn import preprocessing as prep
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

SEED = {"random_state": 42}
SCALERS = {
    "standard_scaler": prep.StandardScaler,
    "min_max_scaler": prep.MinMaxScaler,
    "robust_scaler": prep.RobustScaler,
    "quantile_transformer": partial(prep.QuantileTransformer, **SEED),
}
MIXERS = {"pca": partial(PCA, **SEED), "polynomial_features": prep.PolynomialFeatures}
SELECTORS = {
    "select_k_best": selection.SelectKBest,
    "variance_threshold": selection.VarianceThreshold,
}
ENCODERS = ("one_hot_encoder", "ordinal_encoder", "target_encoder", "tfidf_vectorizer")


@dataclass(eq=False)
class Block:
    origins: set
    values: np.ndarray
    is_text: bool = False


def by_hand(steps, model):
    """A pipeline of the steps and the model."""
    takes_nan = get_tags(model).input_tags.allow_nan
    return make_pipeline(Preprocessing(steps, takes_nan, is_classifier(model)), model)


class Preprocessing(BaseEstimator):
    def __init__(self, recipe, leaves_gaps, classifies):
        self.recipe, self.leaves_gaps, self.classifies = recipe, leaves_gaps, classifies

    def fit(self, X, y):
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X, y):
        self.fitted_ = []

        def run(transformer, values):
            self.fitted_.append(clone(transformer))
            return self.fitted_[-1], self.fitted_[-1].fit_transform(values, y)

        return _Pass(X, run, self.classifies).through(self.recipe, self.leaves_gaps)

    def transform(self, X):
        fitted = iter(self.fitted_)

        def run(_, values):
            return (transformer := next(fitted)), transformer.transform(values)

        return _Pass(X, run, self.classifies).through(self.recipe, self.leaves_gaps)


class _Pass:
    def __init__(self, frame, run, classifies):
        self.run, self.classifies, self.blocks = run, classifies, []
        for name, column in frame.items():
            is_text = column.dtype.kind not in "biuf"
            values = column.to_numpy(object if is_text else float, na_value=np.nan)
            self.blocks.append(Block({name}, values[:, None], is_text))

    def through(self, steps, leaves_gaps):
        for step in steps:
            self.step(step["type"], step["columns"], step["params"])
        return np.hstack([block.values for block in self.numbers(self.blocks, leaves_gaps)])

    def step(self, kind, columns, params):
        if columns is not None:
            chosen = [block for block in self.blocks if block.origins <= set(columns)]
        elif params.get("strategy") == "most_frequent":
            chosen = list(self.blocks)
        else:
            chosen = [block for block in self.blocks if block.is_text == (kind in ENCODERS)]
        if kind in ENCODERS:
            self.encode(kind, params, chosen)
        elif kind in SCALERS:
            self.each(SCALERS[kind](**params), chosen)
        elif kind == "simple_imputer":
            for is_text in (True, False):
                self.impute(params, [block for block in chosen if block.is_text == is_text])
        elif chosen:
            self.jointly(kind, params, self.numbers(chosen, kind == "variance_threshold"))

    def each(self, transformer, blocks, stays_text=False):
        for block in blocks:
            if block.values.shape[1]:
                values = self.run(transformer, block.values)[1]
                block.values = values.toarray() if sparse.issparse(values) else values
            block.is_text = block.is_text and stays_text
            block.values = block.values if block.is_text else block.values.astype(float)

    def numbers(self, blocks, leaves_gaps):
        self.encode("one_hot_encoder", {}, [block for block in blocks if block.is_text])
        self.each(SimpleImputer(strategy="median"), [] if leaves_gaps else blocks)
        return blocks

    def encode(self, kind, params, blocks):
        if kind == "one_hot_encoder":
            encoder = prep.OneHotEncoder(handle_unknown="ignore", **params)
        elif kind == "ordinal_encoder":
            encoder = prep.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        elif kind == "target_encoder":
            folds = (StratifiedKFold if self.classifies else KFold)(shuffle=True, **SEED)
            target_type = "auto" if self.classifies else "continuous"
            encoder = prep.TargetEncoder(target_type=target_type, cv=folds)
        else:
            blank = SimpleImputer(strategy="constant", fill_value="", keep_empty_features=True)
            encoder = make_pipeline(blank, prep.FunctionTransformer(np.ravel), TfidfVectorizer())
        self.each(encoder, blocks)

    def impute(self, params, blocks):
        if params.get("add_indicator") and blocks:
            together = np.hstack([block.values for block in blocks])
            flags = together[:, :0]
            if together.shape[1]:
                imputer, filled = self.run(SimpleImputer(**params), together)
                flags = filled[:, filled.shape[1] - len(imputer.indicator_.features_) :]
            origins = set().union(*(block.origins for block in blocks))
            self.blocks.insert(
                self.blocks.index(blocks[-1]) + 1, Block(origins, flags.astype(float))
            )
        self.each(SimpleImputer(**params | {"add_indicator": False}), blocks, stays_text=True)

    def jointly(self, kind, params, blocks):
        together = np.hstack([block.values for block in blocks])
        if not together.shape[1]:
            return
        if kind in MIXERS:
            origins = set().union(*(block.origins for block in blocks))
            mixed = self.run(MIXERS[kind](**params), together)[1]
            self.blocks[self.blocks.index(blocks[0])] = replace(
                blocks[0], origins=origins, values=mixed
            )
            self.blocks = [block for block in self.blocks if block not in blocks]
            return
        if kind == "select_k_best":
            scorer = selection.f_classif if self.classifies else selection.f_regression
            params = params | {"score_func": scorer}
        kept = self.run(SELECTORS[kind](**params), together)[0].get_support()
        for block in blocks:
            own, kept = np.split(kept, [block.values.shape[1]])
            block.values = block.values[:, own]
