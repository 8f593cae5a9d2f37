"""Running the pieces of a unit. Each leaves its outcome under its own name."""

import warnings
from collections import ChainMap
from collections.abc import Callable, Mapping
from functools import cached_property

import msgspec

from foldwise.audit import audit
from foldwise.contract.checks import Check
from foldwise.contract.recipes import Params
from foldwise.contract.results import SearchResult
from foldwise.jobs import KEPT, MODEL, PREDICTIONS, RESULT
from foldwise_worker.evaluation.failures import watched
from foldwise_worker.evaluation.final_model import fit_final, save, score_holdouts
from foldwise_worker.evaluation.folds import evaluate_fold
from foldwise_worker.evaluation.outcomes import FinalOutcome, FoldOutcome, decode, encode
from foldwise_worker.evaluation.result import assemble
from foldwise_worker.evaluation.search import Choice, choices_of, conclude, search, trial_of
from foldwise_worker.evaluation.threads import one_thread
from foldwise_worker.evaluation.trials import Attempt, Bench, candidates_of
from foldwise_worker.evaluation.work import Work


def run_unit(
    work: Work,
    pieces: list[str],
    earlier: Mapping[str, bytes],
    cores: int,
    on_piece: Callable[[], None],
) -> dict[str, bytes]:
    unit = _Unit(work, earlier, cores)
    with one_thread(), warnings.catch_warnings(action="ignore"):
        for piece in pieces:
            unit.run(piece)
            on_piece()
    if RESULT in unit.made:
        return {name: unit.made[name] for name in KEPT if name in unit.made}
    return unit.made


class _Unit:
    def __init__(self, work: Work, earlier: Mapping[str, bytes], cores: int) -> None:
        self.made: dict[str, bytes] = {}
        self._work, self._cores = work, cores
        self._known: Mapping[str, bytes] = ChainMap(self.made, earlier)  # type: ignore[arg-type]

    def run(self, piece: str) -> None:
        work, target = self._work, self._work.spec.target
        outcome: object
        match piece.split(":"):
            case ["audit"]:
                features = work.spec.features
                outcome = audit(
                    work.table, work.plan, target.column, target.task, features, work.others
                )
            case ["trials", number]:
                bench = Bench(work, work.plan.folds[int(number) - 1])
                outcome = bench.attempt(candidates_of(work, choices_of(work)), keep=False)
            case ["search"]:
                outcome = search(work, work.plan.folds, len(work.plan.rows)).search
            case ["fold", number]:
                outcome = evaluate_fold(work, int(number), self._params, self._cores)
            case ["final"]:
                outcome = self._final()
            case _:
                return self._result()
        self.made[piece] = encode(outcome)
        return None

    @cached_property
    def _plain_search(self) -> SearchResult | None:
        """The search on the plan's own folds, if the job is tuned but not nested."""
        if self._work.plan.nested or self._work.spec.tuning is None:
            return None
        if "search" in self._known:
            return decode(self._known["search"], SearchResult)
        by_fold = [decode(blob, list[Attempt]) for blob in self._per_fold("trials")]
        by_candidate = zip(*by_fold, strict=True)
        return conclude(self._work, list(map(trial_of, choices_of(self._work), by_candidate)))

    @property
    def _params(self) -> Params:
        return self._plain_search.best_params if self._plain_search else {}

    def _per_fold(self, piece: str) -> list[bytes]:
        return [self._known[f"{piece}:{fold.fold}"] for fold in self._work.plan.summary.folds]

    def _final(self) -> FinalOutcome:
        work, spec = self._work, self._work.spec
        choice = Choice(search=self._plain_search) if self._plain_search else None
        holdouts = {}
        with watched("The final model") as messages:
            if work.plan.nested and (spec.tuning or spec.threshold_metric):
                choice = search(work, work.plan.final, len(work.plan.rows))
            if spec.fits_final_model:
                params = choice.search.best_params if choice else {}
                threshold = choice.threshold if choice else None
                pipeline = fit_final(work, params, threshold, self._cores)
                holdouts = score_holdouts(work, pipeline)
                self.made[MODEL] = save(pipeline)
        return FinalOutcome(choice=choice, holdouts=holdouts, warnings=messages)

    def _result(self) -> None:
        folds = [decode(blob, FoldOutcome) for blob in self._per_fold("fold")]
        final = FinalOutcome(choice=None)
        if "final" in self._known:
            final = decode(self._known["final"], FinalOutcome)
        findings = decode(self._known["audit"], list[Check])
        result, self.made[PREDICTIONS] = assemble(self._work, folds, final, findings)
        self.made[RESULT] = msgspec.json.encode(result)
