"""Evaluating one outer fold."""

from time import perf_counter
from typing import NamedTuple

import numpy as np

from foldwise.contract.external import CallerFit
from foldwise.contract.recipes import Params
from foldwise.engine.failures import watched
from foldwise.engine.inputs import Inputs
from foldwise.engine.outcomes import FoldOutcome
from foldwise.engine.predicting import predict
from foldwise.engine.search import Choice, reported_choice, search
from foldwise.engine.shortcuts.families import fit_alone
from foldwise.engine.shortcuts.preprocessing import preprocess, unprocessed
from foldwise.scoring.metrics import score
from foldwise.scoring.predictions import Predictions, Truth


class _Fit(NamedTuple):
    predictions: Predictions
    seconds: float
    warnings: list[str]
    choice: Choice | None


def evaluate_fold(inputs: Inputs, number: int, params: Params, cores: int) -> FoldOutcome:
    """Score the fold with these parameters or, if it is nested, with those that it finds."""
    spec, pair = inputs.spec, inputs.plan.folds[number - 1]
    predictions, seconds, warnings, choice = (
        _given(inputs, number) if spec.is_given else _fitted(inputs, number, params, cores)
    )
    positive = spec.target.positive
    if choice and choice.threshold and positive is not None:
        predictions = predictions.at_threshold(choice.threshold.threshold, positive)

    truth = inputs.truth.take(pair.test)
    baseline = _baseline(inputs.truth.take(pair.train), len(pair.test))
    return FoldOutcome(
        predicted=predictions.predicted,
        probabilities=predictions.probabilities,
        scores=predictions.scores,
        metrics=score(spec.metrics, truth, predictions),
        baseline=score(spec.metrics, truth, baseline),
        test_weight=truth.total_weight,
        no_predicted_positive=positive is not None and positive not in predictions.predicted,
        fit_seconds=seconds,
        warnings=warnings,
        choice=choice,
    )


def _fitted(inputs: Inputs, number: int, params: Params, cores: int) -> _Fit:
    (train, test), choice = inputs.plan.folds[number - 1], None
    with watched(f"Fold {number}") as warnings:
        if inputs.plan.nested:
            choice = search(inputs, inputs.plan.inner(number - 1), len(train))
            params = choice.search.best_params
        started = perf_counter()
        # One fit of the caller's estimator has nothing to share.
        preprocessed, data = (unprocessed if inputs.external else preprocess)(inputs, params, train)
        fitted = fit_alone(preprocessed.model(params), data, cores)
        seconds = perf_counter() - started
        del data  # frees the training matrix before the test matrix is made
        predictions = predict(fitted, preprocessed.features(test), preprocessed.labels)
    return _Fit(predictions, seconds, warnings, choice)


def _given(inputs: Inputs, number: int) -> _Fit:
    fits = inputs.spec.caller_fits
    record = fits.folds[number - 1] if fits else CallerFit()
    choice = reported_choice(inputs.spec, record)
    return _Fit(inputs.given_predictions[number - 1], record.fit_seconds, record.warnings, choice)


def _baseline(train: Truth, n_rows: int) -> Predictions:
    """Predict the training rows' mean, or their class shares."""
    if not train.n_classes:
        return Predictions(np.full(n_rows, train.mean(train.values)))
    shares = train.class_weights() / train.total_weight
    return Predictions(np.full(n_rows, shares.argmax()), np.tile(shares, (n_rows, 1)))
