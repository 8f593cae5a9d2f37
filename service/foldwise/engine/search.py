"""A search over some folds: which candidates to try, which one wins, and at what threshold."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from time import monotonic
from typing import Any

import numpy as np

from foldwise.contract.base import Record
from foldwise.contract.external import CallerFit
from foldwise.contract.problems import Refusal
from foldwise.contract.recipes import Params, Range, Tuning
from foldwise.contract.results import SearchResult, ThresholdSelection, Trial
from foldwise.engine.inputs import Inputs
from foldwise.engine.spec import JobSpec
from foldwise.engine.trials import FoldScore, FoldScorer
from foldwise.planning import Pair
from foldwise.recipes.candidates import grid_size, listed_candidates
from foldwise.scoring.metrics import METRICS
from foldwise.scoring.threshold import best_threshold

# How many numbers a search may keep, rather than compute again.
MOST_KEPT_NUMBERS = 30_000_000


class Choice(Record):
    """What a search settled on."""

    search: SearchResult
    threshold: ThresholdSelection | None = None


def candidates_of(inputs: Inputs) -> list[Params]:
    """The candidates that are known before the search starts. Untuned, that is the given one."""
    tuning = inputs.spec.tuning
    return listed_candidates(tuning, inputs.plan.seed) if tuning else [{}]


def search(inputs: Inputs, folds: Sequence[Pair], n_rows: int) -> Choice:
    """Search on these folds alone, which were cut from `n_rows` rows."""
    tuning, tunes_threshold = inputs.spec.tuning, inputs.spec.threshold_metric is not None
    keeps_all = (
        tunes_threshold and ((tuning and tuning.n_trials) or 1) * n_rows <= MOST_KEPT_NUMBERS
    )
    in_turn = tuning is not None and tuning.runs_in_turn
    keeps_matrices = in_turn and len(folds) * n_rows * inputs.learner.width <= MOST_KEPT_NUMBERS
    scorers = [FoldScorer(inputs, pair) for pair in folds] if keeps_matrices else None

    def by_candidate(candidates: list[Params], keep: bool) -> list[tuple[FoldScore, ...]]:
        each_fold = scorers or (FoldScorer(inputs, pair) for pair in folds)
        with warnings.catch_warnings(action="ignore"):  # the winner's refit reports its own
            return list(zip(*(it.score(candidates, keep) for it in each_fold), strict=True))

    tried: list[tuple[FoldScore, ...]] = []

    def evaluate(candidates: list[Params]) -> list[Trial]:
        tried.extend(by_candidate(candidates, keeps_all))
        return list(map(_trial, candidates, tried[-len(candidates) :]))

    trials = list(_in_turn(inputs, evaluate)) if in_turn else evaluate(candidates_of(inputs))
    result = _conclude(inputs.spec, trials, tried[0])
    if not tunes_threshold:
        return Choice(search=result)
    winner = tried[[trial.score for trial in trials].index(result.best_score)]
    if winner[0].probabilities is None:
        (winner,) = by_candidate([result.best_params], keep=True)
    return Choice(search=result, threshold=_threshold(inputs, folds, winner, n_rows))


def conclude_folds(inputs: Inputs, by_fold: Sequence[Sequence[FoldScore]]) -> SearchResult:
    """The outcome of a search whose folds were scored apart."""
    tried = list(zip(*by_fold, strict=True))
    return _conclude(inputs.spec, list(map(_trial, candidates_of(inputs), tried)), tried[0])


def reported_choice(spec: JobSpec, record: CallerFit) -> Choice | None:
    if not record.trials:
        return None
    return Choice(search=_conclude(spec, record.trials), threshold=record.threshold)


def _trial(params: Params, folds: Sequence[FoldScore]) -> Trial:
    scores = [fold.score for fold in folds]
    error = next((fold.error for fold in folds if fold.error), None)
    mean = None if error else float(np.mean(np.array(scores)))
    return Trial(params=params, score=mean, fold_scores=scores, error=error)


def _conclude(spec: JobSpec, trials: list[Trial], first: Sequence[FoldScore] = ()) -> SearchResult:
    """`first` has the first trial's folds, which explain a search that no candidate survives."""
    scores = [trial.score for trial in trials]
    best = max((score for score in scores if score is not None), default=None)
    if best is None:
        number, fold = next((number, it) for number, it in enumerate(first, 1) if it.error)
        refusal = Refusal(
            "no_valid_candidate",
            f"No candidate of {len(trials)} could be scored. The first, on fold {number} of the "
            f"search: {fold.error}",
        )
        if fold.traceback:
            refusal.add_note(fold.traceback)
        raise refusal
    tuning = spec.tuning
    wanted = (
        grid_size(tuning) if tuning and tuning.strategy == "grid" else tuning and tuning.n_trials
    )
    return SearchResult(
        metric=spec.primary_metric,
        best_params=trials[scores.index(best)].params,
        best_score=best,
        trials=trials,
        cut_short=len(trials) < (wanted or 1),
    )


def _in_turn(inputs: Inputs, evaluate: Callable[[list[Params]], list[Trial]]) -> Iterator[Trial]:
    """Run one trial at a time, until there are enough or the time is up."""
    tuning, started = inputs.spec.tuning, monotonic()
    assert tuning is not None
    if tuning.strategy == "optuna":
        trials = _tpe(tuning, inputs.plan.seed, lambda params: evaluate([params])[0])
    else:
        trials = (evaluate([params])[0] for params in candidates_of(inputs))
    for trial in trials:
        yield trial
        if tuning.timeout and monotonic() - started >= tuning.timeout:
            return


def _tpe(tuning: Tuning, seed: int, evaluate: Callable[[Params], Trial]) -> Iterator[Trial]:
    import optuna  # takes half a second, and most jobs do not need it

    def suggest(asked: optuna.Trial, key: str, values: list[Any] | Range) -> Any:
        if isinstance(values, list):  # by position, since Optuna takes only scalars
            return values[asked.suggest_categorical(key, range(len(values)))]
        if isinstance(values.low, int):
            return asked.suggest_int(key, values.low, int(values.high), log=values.log)
        return asked.suggest_float(key, values.low, values.high, log=values.log)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    for _ in range(tuning.n_trials or 0):
        asked = study.ask()
        space = sorted(tuning.search_space.items())
        trial = evaluate({key: suggest(asked, key, values) for key, values in space})
        study.tell(asked, trial.score, optuna.trial.TrialState.FAIL if trial.error else None)
        yield trial


def _threshold(
    inputs: Inputs, folds: Sequence[Pair], winner: Sequence[FoldScore], n_rows: int
) -> ThresholdSelection:
    name = str(inputs.spec.threshold_metric)
    metric, rows = METRICS[name], np.concatenate([pair.test for pair in folds])
    probabilities = np.concatenate([np.asarray(fold.probabilities) for fold in winner])
    assert metric.of_tally is not None
    best = best_threshold(metric.of_tally, inputs.truth.take(rows), probabilities)
    if best is None:
        raise Refusal(
            "threshold_undefined",
            f"`{name}` cannot choose a threshold on inner test rows with {metric.undefined_with}.",
        )
    return ThresholdSelection(
        threshold=best[0],
        metric=name,
        oof_score=best[1],
        oof_rows=len(rows),
        warmup_rows_excluded=n_rows - len(np.unique(rows)),
    )
