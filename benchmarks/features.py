"""Every other feature at two sizes, to show its cost and how that grows."""

import io
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import pandas as pd

from benchmarks.harness import answer, run_job, timed, upload
from benchmarks.samples import FEATURES, mixed
from foldwise import Client

SIZES = (20_000, 200_000)
WRITERS: dict[str, Callable[[pd.DataFrame, io.BytesIO], object]] = {
    "CSV": lambda frame, file: frame.to_csv(file, index=False),
    "CSV, gzipped": lambda frame, file: frame.to_csv(file, index=False, compression="gzip"),
    "CSV, decimal commas": lambda frame, file: frame.to_csv(
        file, index=False, sep=";", decimal=","
    ),
    "Parquet": pd.DataFrame.to_parquet,
    "Arrow": pd.DataFrame.to_feather,
    "JSON": lambda frame, file: frame.to_json(file, orient="records"),
    "JSON Lines": lambda frame, file: frame.to_json(file, orient="records", lines=True),
    "xlsx, a tenth of the rows": lambda frame, file: frame[::10].to_excel(file, index=False),
}


def thrice(action: Callable[[], object]) -> float:
    return median(timed(action)[0] for _ in range(3))


def _timings(api: httpx.Client, rows: int) -> Iterator[tuple[str, float]]:
    frame = mixed(rows, seed=1)
    for name, write in WRITERS.items():
        write(frame, file := io.BytesIO())
        send = partial(api.post, "/v1/datasets", content=file.getvalue())
        yield f"upload {name}", timed(lambda: answer(send()))[0]  # noqa: B023
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(200, rows // 20))).add_prefix("x")
    send = partial(api.post, "/v1/datasets", content=wide.round(4).to_csv(index=False))
    yield "upload CSV, a column for every 20 rows", timed(lambda: answer(send()))[0]

    plan = {"dataset_id": upload(api, frame), "target_column": "late"}
    job = plan | {"feature_columns": FEATURES, "model": {"type": "gaussian_nb"}, "refit": True}
    first, second = run_job(api, job), run_job(api, job | {"feature_columns": FEATURES[:3]})
    of_plan, of_job = f"/v1/plans/{first['plan_id']}", f"/v1/jobs/{first['job_id']}"
    gets = {
        "plan with every index as JSON": f"{of_plan}?indices=all",
        "audit": f"{of_plan}/audit",
        **{f"export {to}": f"{of_plan}/export?format={to}" for to in ("arrow", "parquet", "csv")},
        **{
            f"predictions {to}": f"{of_job}/predictions?format={to}"
            for to in ("parquet", "csv", "json")
        },
        "page: charts": f"{of_job}/charts",
        "report": f"{of_job}/report",
    }
    for name, url in gets.items():
        yield name, thrice(lambda: api.get(url).raise_for_status())  # noqa: B023
    posts = {
        "page: redraw the plan": ("/v1/plans/preview", plan),
        "comparison": ("/v1/comparisons", {"job_ids": [first["job_id"], second["job_id"]]}),
        "predict one row": (f"{of_job}/predict", {"rows": frame[:1].to_dict("records")}),
        "predict the dataset": (f"{of_job}/predict", {"dataset_id": plan["dataset_id"]}),
    }
    for name, (url, body) in posts.items():
        yield name, thrice(lambda: api.post(url, json=body).raise_for_status())  # noqa: B023

    fresh = mixed(rows, seed=2).drop(columns="late")
    with Client(str(api.base_url)) as client:
        evaluate = partial(client.evaluate, target_column="price", model="ridge_regression")
        yield "client: a DataFrame to a score", timed(lambda: evaluate(fresh))[0]
    with TemporaryDirectory() as folder:
        fresh.to_csv(path := Path(folder, "table.csv"), index=False)
        command = ["run", str(path), "--target", "price", "--model", "ridge_regression"]
        yield "CLI: --help", thrice(lambda: _cli("--help"))
        yield "CLI: run with --url", timed(lambda: _cli(*command, "--url", str(api.base_url)))[0]
        yield "CLI: run with no service", timed(lambda: _cli(*command))[0]


def _cli(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "foldwise", *arguments], check=True, capture_output=True)


def run(api: httpx.Client) -> None:
    print(f"\n{'other features, 18 columns':44}" + "".join(f"{rows:>8,} rows" for rows in SIZES))
    small, large = (dict(_timings(api, rows)) for rows in SIZES)
    for name in small:
        print(f"{name:44}{small[name] * 1000:10,.0f} ms{large[name] * 1000:10,.0f} ms")
