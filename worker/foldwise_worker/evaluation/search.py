"""A search over some folds: which candidates to try, which one wins, and at what threshold."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from time import monotonic
from typing import Any

import numpy as np

from foldwise.contract.base import Record
from foldwise.contract.problems import Refusal
from foldwise.contract.recipes import Params, Range, Tuning
from foldwise.contract.results import SearchResult, ThresholdSelection, Trial
from foldwise.planning import Pair
from foldwise.recipes.candidates import grid_size, listed_candidates
from foldwise.scoring.metrics import METRICS
from foldwise.scoring.threshold import best_threshold
from foldwise_worker.evaluation.trials import Attempt, Bench, candidates_of
from foldwise_worker.evaluation.work import Work

# How many numbers a search may hold on to, rather than compute again.
ROOM = 30_000_000


class Choice(Record):
    """What a search settled on."""

    search: SearchResult
    threshold: ThresholdSelection | None = None


def choices_of(work: Work) -> list[Params]:
    """The candidates that are known before the search starts. Untuned, that is the given one."""
    tuning = work.spec.tuning
    return listed_candidates(tuning, work.context.seed) if tuning else [{}]


def search(work: Work, folds: Sequence[Pair], n_rows: int) -> Choice:
    """Search on these folds alone, which were cut from `n_rows` rows."""
    tuning, tunes_threshold = work.spec.tuning, work.spec.threshold_metric is not None
    n_trials = (tuning and tuning.n_trials) or 1
    in_turn = tuning is not None and (tuning.strategy == "optuna" or tuning.timeout is not None)
    width = sum(slot.width for slot in work.candidate({}).layout.intake.slots)
    holds_matrices = in_turn and len(folds) * n_rows * width <= ROOM
    benches = [Bench(work, pair) for pair in folds] if holds_matrices else None

    def attempt(choices: list[Params], keep: bool) -> list[tuple[Attempt, ...]]:
        candidates, each_fold = candidates_of(work, choices), (Bench(work, pair) for pair in folds)
        with warnings.catch_warnings(action="ignore"):  # the winner's refit reports its own
            by_fold = [bench.attempt(candidates, keep) for bench in benches or each_fold]
        return list(zip(*by_fold, strict=True))

    tried: list[tuple[Attempt, ...]] = []

    def evaluate(choices: list[Params]) -> list[Trial]:
        tried.extend(attempt(choices, keep=tunes_threshold and n_trials * n_rows <= ROOM))
        return list(map(trial_of, choices, tried[-len(choices) :]))

    trials = list(_in_turn(work, evaluate)) if in_turn else evaluate(choices_of(work))
    result = conclude(work, trials)
    if not tunes_threshold:
        return Choice(search=result)
    winner = tried[[trial.score for trial in trials].index(result.best_score)]
    if winner[0].probabilities is None:
        (winner,) = attempt([result.best_params], keep=True)
    return Choice(search=result, threshold=_threshold(work, folds, winner, n_rows))


def trial_of(params: Params, attempts: Sequence[Attempt]) -> Trial:
    scores = [attempt.score for attempt in attempts]
    error = next((attempt.error for attempt in attempts if attempt.error), None)
    mean = None if error else float(np.mean(np.array(scores)))
    return Trial(params=params, score=mean, fold_scores=scores, error=error)


def conclude(work: Work, trials: list[Trial]) -> SearchResult:
    scores = [trial.score for trial in trials]
    best = max((score for score in scores if score is not None), default=None)
    if best is None:
        detail = f"No candidate of {len(trials)} could be scored. The first: {trials[0].error}"
        raise Refusal("no_valid_candidate", detail)
    tuning = work.spec.tuning
    wanted = (
        grid_size(tuning) if tuning and tuning.strategy == "grid" else tuning and tuning.n_trials
    )
    return SearchResult(
        metric=work.spec.primary_metric,
        best_params=trials[scores.index(best)].params,
        best_score=best,
        trials=trials,
        cut_short=len(trials) < (wanted or 1),
    )


def _in_turn(work: Work, evaluate: Callable[[list[Params]], list[Trial]]) -> Iterator[Trial]:
    """Run one trial at a time, until there are enough or the time is up."""
    tuning, started = work.spec.tuning, monotonic()
    assert tuning is not None
    if tuning.strategy == "optuna":
        trials = _tpe(tuning, work.context.seed, lambda params: evaluate([params])[0])
    else:
        trials = (evaluate([params])[0] for params in choices_of(work))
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
    work: Work, folds: Sequence[Pair], winner: Sequence[Attempt], n_rows: int
) -> ThresholdSelection:
    name = str(work.spec.threshold_metric)
    metric, rows = METRICS[name], np.concatenate([pair.test for pair in folds])
    probabilities = np.concatenate([np.asarray(attempt.probabilities) for attempt in winner])
    assert metric.of_tally is not None
    best = best_threshold(metric.of_tally, work.truth.take(rows), probabilities)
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
