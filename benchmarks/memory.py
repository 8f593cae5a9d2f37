"""Peak memory above idle, on a table of 1M rows."""

from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.harness import peak_growth, run_job
from benchmarks.samples import FEATURES, NUMBERS, TEXT, mixed
from benchmarks.uploads import send
from foldwise.supervisor import private_service

ROWS, MB = 1_000_000, 1e6


def run(_: httpx.Client) -> None:
    """Each case gets a fresh service, since one that has worked keeps some of its memory."""
    print("\npeak memory above idle, 1M rows")
    widths = {"12 numbers": len(NUMBERS), "12 numbers, 4 text": len(NUMBERS) + sum(TEXT.values())}
    with TemporaryDirectory() as folder:
        mixed(ROWS).to_csv(path := Path(folder, "table.csv"), index=False)
        for (name, width), features in zip(widths.items(), (NUMBERS, FEATURES), strict=True):
            with private_service() as url, httpx.Client(base_url=url, timeout=None) as api:
                with peak_growth() as uploading:
                    dataset = send(api, path)["id"]
                request = {
                    "dataset_id": dataset,
                    "target_column": "late",
                    "feature_columns": features,
                    "preprocessing": [{"type": "standard_scaler"}],
                    "model": {"type": "logistic_regression"},
                }
                with peak_growth() as working:
                    run_job(api, request)
            peak, matrix = working["fitting"], ROWS * width * 8
            verdict = f"under 3x {'met' if peak < 3 * matrix else 'MISSED'}"
            sizes = f"{peak / MB:,.0f} MB, {peak / matrix:.2f}x the {matrix / MB:,.0f} MB matrix"
            print(f"a fitting process, {name:25}{sizes}  {verdict}")
        held, size = uploading["api"] / MB, path.stat().st_size / MB
    print(f"{'the API, during the upload':44}{held:,.0f} MB for a {size:,.0f} MB CSV")
