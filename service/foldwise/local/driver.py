"""Running a job's units on joblib."""

import multiprocessing
import pickle
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import closing
from datetime import UTC, datetime
from functools import cached_property
from time import monotonic
from typing import Any

import joblib
from joblib.parallel import LokyBackend, get_active_backend
from msgspec.structs import replace
from sklearn.utils.parallel import Parallel, delayed

from foldwise.client.errors import JobFailed
from foldwise.client.progress import Watcher, watching
from foldwise.contract.jobs import Job, Progress
from foldwise.contract.problems import Refusal
from foldwise.engine import Inputs, run
from foldwise.engine.outcomes import Outcomes
from foldwise.engine.preparing.schedule import count_fits, is_quick
from foldwise.engine.running import process_settings
from foldwise.engine.units import FitFinal, Piece, Stage, Unit, only_fits
from foldwise.local.requests import raising

# Starting processes takes a second or two, so less work than this is done without them.
SECONDS_WORTH_PROCESSES = 2
# A low guess at a fit's time, for quick models and others: seconds, and seconds for each cell.
QUICK_FIT, OTHER_FIT = (0.002, 3e-8), (0.02, 5e-7)


def run_stages(
    inputs: Inputs,
    stages: list[Stage],
    n_jobs: int | None,
    timeout: float | None,
    progress: bool | Watcher,
) -> Outcomes:
    job = _running_job(inputs, sum(len(unit) for stage in stages for unit in stage))
    with watching(progress, job.model_type) as watcher, raising(JobFailed):

        def report(pieces: int) -> None:
            if watcher:
                watcher(replace(job, progress=replace(job.progress, completed=pieces)))

        report(0)
        driver = _Driver(inputs, n_jobs, timeout, report)
        # Under a backend of threads, units would restore each other's settings out of turn.
        with process_settings(inputs):
            for stage in stages:
                driver.run_stage(stage)
        if watcher:
            done = replace(job.progress, completed=job.progress.total)
            watcher(replace(job, status="succeeded", progress=done, finished_at=datetime.now(UTC)))
    return driver.outcomes


class _Driver:
    def __init__(
        self,
        inputs: Inputs,
        n_jobs: int | None,
        timeout: float | None,
        report: Callable[[int], None],
    ) -> None:
        self.outcomes: dict[Piece, Any] = {}
        self._inputs, self._timeout, self._report = inputs, timeout, report
        self._started, self._pieces = monotonic(), 0
        backend, configured = get_active_backend()
        self._n_jobs = joblib.effective_n_jobs(n_jobs or configured or -1)
        self._streams = backend.supports_return_generator
        is_asked = n_jobs or configured or not isinstance(backend, LokyBackend)
        # Only a fit in another process can be stopped in time.
        self._spreads = bool(is_asked or timeout or _has_processes() or _looks_long(inputs))

    def run_stage(self, stage: Stage) -> None:
        fits = only_fits(stage)
        others = [unit for unit in stage if unit not in fits]
        while fits and not (self._spreads and self._n_jobs > 1):
            started = monotonic()
            # A fold goes before the final model, so that an error is first seen on one.
            self._run_here(fits.pop(int(fits[0] == [FitFinal()] and len(fits) > 1)))
            self._spreads = (monotonic() - started) * len(fits) > SECONDS_WORTH_PROCESSES
        if fits:
            self._spread(fits, meanwhile=others)
        else:
            for unit in others:
                self._run_here(unit)

    def _run_here(self, unit: Unit) -> None:
        self.outcomes |= run(unit, self._inputs, self.outcomes, on_piece=lambda: self._count(1))

    def _spread(self, units: list[Unit], meanwhile: list[Unit]) -> None:
        cores = max(1, min(self._n_jobs, joblib.cpu_count()) // len(units))
        earlier = dict(self.outcomes)
        parallel = Parallel(
            self._n_jobs,
            return_as="generator_unordered" if self._streams else "list",
            timeout=self._timeout and max(self._timeout - self._seconds, 0.001),
            batch_size=1,
        )
        try:
            tasks = (delayed(run)(unit, self._sent, earlier, cores) for unit in units)
            with closing(made for made in parallel(tasks)) as results:
                for unit in meanwhile:
                    self._run_here(unit)
                for made in results:
                    self.outcomes |= made
                    self._count(len(made))
        except (TimeoutError, multiprocessing.TimeoutError):
            raise self._timed_out() from None
        except (pickle.PicklingError, BrokenExecutor) as error:
            detail = (
                f"A process for this job's fits failed ({type(error).__name__}). Memory may have "
                "run out, or the model cannot be pickled. With `n_jobs=1` fits stay in this one."
            )
            raise Refusal("fit_crashed", detail) from error

    def _count(self, pieces: int) -> None:
        self._pieces += pieces
        self._report(self._pieces)
        if self._timeout and self._seconds > self._timeout:
            raise self._timed_out()

    def _timed_out(self) -> Refusal:
        detail = f"The job ran for more than its `timeout` of {self._timeout:g} seconds."
        return Refusal("timeout", f"{detail} Give it longer, or less to do.")

    @property
    def _seconds(self) -> float:
        return monotonic() - self._started

    @cached_property
    def _sent(self) -> Inputs:
        return self._inputs.for_fitting()


def _has_processes() -> bool:
    """Whether joblib's are still there from an earlier call."""
    return any(child.name.startswith("Loky") for child in multiprocessing.active_children())


def _looks_long(inputs: Inputs) -> bool:
    spec, plan = inputs.spec, inputs.plan
    least, per_cell = QUICK_FIT if is_quick(spec.model) else OTHER_FIT
    seconds = least + per_cell * len(plan.rows) * len(spec.features)
    return count_fits(plan, spec.tuning, spec.fits_final_model) * seconds > SECONDS_WORTH_PROCESSES


def _running_job(inputs: Inputs, pieces: int) -> Job:
    plan, now = inputs.plan.summary, datetime.now(UTC)
    return Job(
        id=inputs.job_id,
        status="running",
        progress=Progress(completed=0, total=pieces),
        dataset_id=plan.dataset_id,
        plan_id=plan.id,
        target_column=inputs.spec.target.column,
        model_type=inputs.spec.model_type,
        created_at=now,
        started_at=now,
    )
