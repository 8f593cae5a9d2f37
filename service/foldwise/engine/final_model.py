"""The final model: fitted on all training rows, and scored on the holdouts."""

from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline

from foldwise.contract.external import CallerFits
from foldwise.contract.recipes import Params
from foldwise.contract.results import HoldoutResult, SearchResult, ThresholdSelection
from foldwise.engine.failures import watched
from foldwise.engine.fitting import fit
from foldwise.engine.given_predictions import given_for_holdout
from foldwise.engine.holdouts import HoldoutData, holdout_data
from foldwise.engine.inputs import Inputs
from foldwise.engine.outcomes import FinalModel, FinalOutcome
from foldwise.engine.predicting import predict
from foldwise.engine.results.search_checks import parameters_at_edge
from foldwise.engine.search import Choice, reported_choice, search
from foldwise.scoring.metrics import score
from foldwise.scoring.predictions import Predictions


def evaluate_final(inputs: Inputs, plain_search: SearchResult | None, cores: int) -> FinalOutcome:
    spec, plan, learner = inputs.spec, inputs.plan, inputs.learner
    choice, model, holdouts = Choice(search=plain_search) if plain_search else None, None, {}
    with watched("The final model") as warnings:
        if spec.has_final_search and plan.nested:
            choice = search(inputs, plan.final, len(plan.rows))
        if spec.fits_final_model:
            params = choice.search.best_params if choice else {}
            threshold = choice.threshold if choice else None
            model = FinalModel(fit_final(inputs, params, threshold, cores))
            for holdout in _holdouts(inputs):
                features = learner.holdout_features(holdout)
                predictions = predict(model.estimator, features, learner.labels)
                model.holdout_predictions[holdout.name] = predictions
                holdouts[holdout.name] = _scored(inputs, holdout, predictions)
    at_edge = spec.tuning and choice and parameters_at_edge(spec.tuning, choice.search, learner)
    return FinalOutcome(
        choice=choice, holdouts=holdouts, warnings=warnings, checks=at_edge or [], model=model
    )


def reported_final(inputs: Inputs, fits: CallerFits) -> FinalOutcome:
    """The same, from the caller's records."""
    holdouts = {}
    for holdout in _holdouts(inputs):
        predictions = given_for_holdout(holdout, inputs.others, inputs.spec.target, fits)
        holdouts[holdout.name] = _scored(inputs, holdout, predictions)
    choice = reported_choice(inputs.spec, fits.final)
    return FinalOutcome(choice=choice, holdouts=holdouts, warnings=fits.final.warnings)


def fit_final(
    inputs: Inputs, params: Params, threshold: ThresholdSelection | None, cores: int = 1
) -> Any:
    """Fit the whole estimator, with no shortcut. It gives labels as the caller wrote them."""
    data, labels = inputs.training_data(inputs.plan.rows), inputs.learner.labels
    fitted = fit(inputs.learner.estimator(params, data), data, cores)
    if threshold is None or labels is None:
        return fitted
    model = fitted[-1] if isinstance(fitted, Pipeline) else fitted
    is_positive = labels.positions(model.classes_) == inputs.spec.target.positive
    decider = FixedThresholdClassifier(
        FrozenEstimator(model),
        threshold=np.float64(threshold.threshold),  # a Python float would be rounded to float32
        pos_label=np.asarray(model.classes_)[is_positive].tolist()[0],
        response_method="predict_proba",
    ).fit(data.X, data.y)
    if model is fitted:
        return decider
    fitted.steps[-1] = fitted.steps[-1][0], decider
    return fitted


def _holdouts(inputs: Inputs) -> list[HoldoutData]:
    spec, plan = inputs.spec, inputs.plan
    return [
        holdout_data(name, inputs.table, plan, inputs.others, spec.target, spec.typed_features)
        for name in plan.summary.holdouts
    ]


def _scored(inputs: Inputs, holdout: HoldoutData, predictions: Predictions) -> HoldoutResult:
    return HoldoutResult(
        rows=len(holdout.rows),
        metrics=score(inputs.spec.metrics, holdout.truth.take(holdout.rows), predictions),
        split=inputs.plan.summary.holdouts[holdout.name].split,
    )
