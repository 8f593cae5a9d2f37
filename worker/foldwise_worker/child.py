"""A child process: runs one unit at a time, and keeps what the next unit is likely to need.

It sees only local files and its parent. Importing this module loads all that fitting needs.
"""

import gc
import multiprocessing
import os
import select
import signal
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import sklearn

from foldwise import logs
from foldwise.contract.checks import Check
from foldwise.contract.jobs import JobError
from foldwise.contract.problems import Refusal
from foldwise.contract.results import Result
from foldwise.engine import Inputs, run
from foldwise.engine.migrations import decode_spec
from foldwise.engine.new_rows import predict_rows, refit
from foldwise.planning import SplitPlan
from foldwise.recipes import saving
from foldwise.store.blobs import mapped, storage_errors
from foldwise.store.errors import StorageDown
from foldwise.store.jobs import ANSWER, OTHER, PLAN, RESULT, ROWS, TABLE, model_under
from foldwise.tables import Table
from foldwise_worker import messages
from foldwise_worker.messages import Assignment, Done, Failed
from foldwise_worker.outcome_blobs import StoredOutcomes, to_blobs

# An idle child gives its memory back, and lets go of files that may have been deleted.
IDLE_SECONDS = 20


def serve(parent: socket.socket, log_level: str) -> None:
    logs.start_logging("child", log_level)
    _bind_to_parent()
    gc.freeze()  # or each full collection walks, and copies, all that was imported
    parent.setblocking(True)
    incoming = parent.makefile("rb")

    def reply(message: messages.Reply) -> None:
        parent.sendall(messages.frame(message))

    with suppress(ConnectionError):
        reply(messages.Ready(sklearn=sklearn.__version__))
        while True:
            if not select.select([parent], [], [], IDLE_SECONDS)[0]:
                for cache in (_inputs, _table, _plan, _model):
                    cache.cache_clear()
            if not (header := incoming.read(messages.LENGTH.size)):
                return
            body = incoming.read(*messages.LENGTH.unpack(header))
            assignment = msgspec.msgpack.decode(body, type=Assignment)
            reply(_outcome(assignment, lambda: reply(messages.PieceDone())))


def _bind_to_parent() -> None:
    """Leave stopping to the parent, end with it, and be the first to go if memory runs out."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


def _outcome(assignment: Assignment, on_piece: Callable[[], None]) -> Done | Failed:
    logs.job_id.set(assignment.job_id)
    try:
        if assignment.saved_under:
            return _predict(assignment, assignment.saved_under)
        return _evaluate(assignment, on_piece)
    except Refusal as refusal:
        error = JobError(code=refusal.code, detail=refusal.detail)
        return Failed(error=error, transient=isinstance(refusal, StorageDown))
    except MemoryError:
        detail = "A fit asked for more memory than the worker has. Use a smaller model or table."
        return Failed(error=JobError(code="out_of_memory", detail=detail))
    except Exception as fault:
        logs.logger.exception("unit_fault")
        detail = f"foldwise failed while running this job: {type(fault).__name__}: {fault}"
        return Failed(error=JobError(code="internal_error", detail=detail[:2000]))


def _evaluate(assignment: Assignment, on_piece: Callable[[], None]) -> Done:
    inputs = _inputs_of(assignment)
    unit = inputs.spec.stages[assignment.stage][assignment.index]
    blobs = _Blobs(assignment.scratch_files | assignment.scratch_bytes)
    made = run(unit, inputs, StoredOutcomes(inputs.spec, blobs), assignment.cores, on_piece)
    kept, scratch = to_blobs(made)
    return Done(pieces=len(unit), kept=kept, scratch=scratch)


def _predict(assignment: Assignment, saved_under: str) -> Done:
    inputs, blobs = _inputs_of(assignment), _Blobs(assignment.inputs)
    result = msgspec.json.decode(blobs[RESULT], type=Result)
    running = sklearn.__version__
    name = model_under(running)
    is_stored = name in assignment.inputs
    model = _model(assignment.inputs[name]) if is_stored else refit(inputs, result)
    with storage_errors():
        rows = Table.open(mapped(assignment.inputs[ROWS]))
    answer = predict_rows(inputs, result, model, rows)
    if saved_under != running:
        checks = [*answer.checks, _refitted(saved_under, running)]
        answer = msgspec.structs.replace(answer, checks=checks)
    return Done(
        pieces=1,
        kept={ANSWER: memoryview(msgspec.json.encode(answer))},
        shared={} if is_stored else {name: memoryview(saving.save(model))},
    )


def _refitted(saved_under: str, running: str) -> Check:
    return Check(
        code="model_refitted",
        severity="warning",
        message=f"The model was saved under scikit-learn {saved_under} and this worker runs "
        f"{running}, so it was fitted again from its recipe, parameters and data.",
        remedy=f"Run the job again to get scores and a model file from scikit-learn {running}.",
        evidence={"saved_under": saved_under, "refitted_under": running},
    )


def _inputs_of(assignment: Assignment) -> Inputs:
    paths = assignment.inputs
    others = tuple(
        (name.removeprefix(OTHER), path) for name, path in paths.items() if name.startswith(OTHER)
    )
    with storage_errors():
        return _inputs(assignment.job_id, assignment.spec, paths[TABLE], paths[PLAN], others)


@lru_cache(maxsize=1)
def _inputs(
    job_id: str, encoded: bytes, table: str, plan: str, others: tuple[tuple[str, str], ...]
) -> Inputs:
    tables = {dataset_id: Table.open(mapped(path)) for dataset_id, path in others}
    return Inputs(job_id, decode_spec(encoded), _table(table), _plan(plan), tables)


@lru_cache(maxsize=1)
def _table(path: str) -> Table:
    return Table.open(mapped(path))


@lru_cache(maxsize=1)
def _plan(path: str) -> SplitPlan:
    return SplitPlan.open(mapped(path))


@lru_cache(maxsize=1)
def _model(path: str) -> Any:
    with storage_errors():
        file = Path(path).read_bytes()
    return saving.load(file)


class _Blobs(Mapping[str, bytes]):
    """Reads a file only when it is asked for."""

    def __init__(self, sources: Mapping[str, str | bytes]) -> None:
        self._sources = sources

    def __getitem__(self, name: str) -> bytes:
        source = self._sources[name]
        with storage_errors():
            return source if isinstance(source, bytes) else Path(source).read_bytes()

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources)

    def __len__(self) -> int:
        return len(self._sources)
