"""Evaluating one outer fold."""

from time import perf_counter

import numpy as np

from foldwise.contract.recipes import Params
from foldwise.planning import Pair
from foldwise.recipes.models import MODELS
from foldwise.scoring.metrics import score
from foldwise.scoring.predictions import Predictions, Truth
from foldwise_worker.evaluation.failures import watched
from foldwise_worker.evaluation.fitting import predict_with, prepare
from foldwise_worker.evaluation.outcomes import FoldOutcome
from foldwise_worker.evaluation.search import search
from foldwise_worker.evaluation.work import Work


def evaluate_fold(work: Work, number: int, params: Params, cores: int) -> FoldOutcome:
    """Score the fold with these parameters or, if it is nested, with those that it finds."""
    pair, positive, choice = work.plan.folds[number - 1], work.spec.target.positive, None
    with watched(f"Fold {number}") as warnings:
        if work.plan.nested:
            choice = search(work, work.plan.inner(number - 1), len(pair.train))
            params = choice.search.best_params
        if work.spec.model is None:
            predictions, seconds = work.given_predictions[number - 1], 0.0
        else:
            predictions, seconds = _fit_and_predict(work, pair, params, cores)
    if choice and choice.threshold and positive is not None:
        predictions = predictions.at_threshold(choice.threshold.threshold, positive)

    truth = work.truth.take(pair.test)
    baseline = _baseline(work.truth.take(pair.train), len(pair.test))
    return FoldOutcome(
        predicted=predictions.predicted,
        probabilities=predictions.probabilities,
        scores=predictions.scores,
        metrics=score(work.spec.metrics, truth, predictions),
        baseline=score(work.spec.metrics, truth, baseline),
        test_weight=truth.total_weight,
        no_predicted_positive=positive is not None and positive not in predictions.predicted,
        fit_seconds=seconds,
        warnings=warnings,
        choice=choice,
    )


def _fit_and_predict(
    work: Work, pair: Pair, params: Params, cores: int
) -> tuple[Predictions, float]:
    started = perf_counter()
    candidate = work.candidate(params)
    training = prepare(work, candidate, pair.train)
    estimator = training.fit(candidate.recipe.model, cores)
    seconds = perf_counter() - started
    preprocessor, vocabulary = training.preprocessor, training.vocabulary
    del training  # frees the training matrix before the test matrix is made
    likeliest = MODELS[candidate.recipe.model.type].predicts_likeliest
    test = preprocessor.transform(work.table, pair.test)
    return predict_with(estimator, test, vocabulary, predicts_likeliest=likeliest), seconds


def _baseline(train: Truth, n_rows: int) -> Predictions:
    """Predict the training rows' mean, or their class shares."""
    if not train.n_classes:
        return Predictions(np.full(n_rows, train.mean(train.values)))
    shares = train.class_weights() / train.total_weight
    return Predictions(np.full(n_rows, shares.argmax()), np.tile(shares, (n_rows, 1)))
