"""Peak memory above idle, on a table of 1M rows."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import psutil
from numpy.typing import NDArray

from benchmarks.harness import run_job
from benchmarks.samples import FEATURES, NUMBERS, TEXT, mixed
from benchmarks.uploads import send
from foldwise.supervisor import private_service

ROWS, MB = 1_000_000, 1e6
MATRICES = {
    "12 numbers": (NUMBERS, len(NUMBERS)),
    "12 numbers, 4 text": (FEATURES, len(NUMBERS) + sum(TEXT.values())),
}


def _use(process: psutil.Process) -> NDArray[np.float64]:
    """Megabytes of its own, and with mapped files, of which all processes share one copy."""
    use = process.memory_info()
    return np.array([use.rss - getattr(use, "shared", 0), use.rss]) / MB


@contextmanager
def _peak_growth() -> Iterator[NDArray[np.float64]]:
    """Fill in the most that any one process of the service gains."""
    parts = psutil.Process().children
    idle = {part: _use(part) for part in parts(recursive=True)}
    peak, done = np.zeros(2), threading.Event()

    def sample() -> None:
        while not done.wait(0.002):
            for part in parts(recursive=True):
                with suppress(psutil.Error):
                    # A process that is forked meanwhile starts out as its parent.
                    before = idle[part if part in idle else part.parent()]
                    np.maximum(peak, _use(part) - before, out=peak)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peak
    finally:
        done.set()
        sampler.join()


def _report(work: str, peak: NDArray[np.float64], size: float, of: str) -> None:
    shown = "".join(f"{each:8,.0f} MB {each / size:4.1f}x" for each in peak)
    print(f"{work:44}{shown}  of {size:,.0f} MB of {of}")


def run(_: httpx.Client) -> None:
    """Each case gets a fresh service, since one that has worked keeps some of its memory."""
    print(f"\n{'peak memory above idle, 1M rows':44}{'its own':>17}{'with mapped':>17}")
    with TemporaryDirectory() as folder:
        mixed(ROWS).to_csv(path := Path(folder, "table.csv"), index=False)
        for name, (features, width) in MATRICES.items():
            with private_service() as url, httpx.Client(base_url=url, timeout=None) as api:
                with _peak_growth() as uploading:
                    dataset = send(api, path)["id"]
                request = {
                    "dataset_id": dataset,
                    "target_column": "late",
                    "feature_columns": features,
                    "preprocessing": [{"type": "standard_scaler"}],
                    "model": {"type": "logistic_regression"},
                }
                with _peak_growth() as working:
                    run_job(api, request)
            _report(f"a fitting process, {name}", working, ROWS * width * 8 / MB, "matrix")
        _report("the API, during the upload", uploading, path.stat().st_size / MB, "CSV")
