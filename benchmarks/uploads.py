"""Uploads: from the first byte until the dataset can be planned."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import numpy as np
import pyarrow.csv

from benchmarks.harness import answer, heading, report, side_by_side
from benchmarks.samples import mixed

ROWS_IN_80_MB = 520_000
RUNS = 9


def send(api: httpx.Client, path: Path) -> Any:
    with path.open("rb") as file:
        chunks = iter(lambda: file.read(2**20), b"")
        headers = {"content-length": str(path.stat().st_size)}
        return answer(api.post("/v1/datasets", content=chunks, headers=headers))


def run(api: httpx.Client) -> None:
    heading("upload, beside pyarrow.csv.read_csv")
    body = mixed(ROWS_IN_80_MB).to_csv(index=False).encode()
    with TemporaryDirectory() as folder:
        # A new first column name makes each file one that foldwise has never seen.
        paths = [Path(folder, f"{seed}.csv") for seed in range(RUNS + 1)]
        for path in paths:
            path.write_bytes(path.stem.encode() + body)
        os.sync()  # or the disk would be busy with them during the timing
        times = side_by_side(
            lambda seed: send(api, paths[seed])["rows"],
            lambda seed: pyarrow.csv.read_csv(paths[seed]).num_rows,
            np.testing.assert_equal,
            RUNS,
        )
    report(f"clean CSV, {len(body) / 1e6:.0f} MB", *times, 1 / 3)
