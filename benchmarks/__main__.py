"""Time foldwise over HTTP beside its peers: `python -m benchmarks [SECTION]...`."""

import os
import platform
import sys
import warnings
from importlib.metadata import version

import httpx

from benchmarks import coverage, features, in_process, jobs, memory, plans, shapes, uploads
from foldwise.supervisor import private_service

SECTIONS = {
    "plans": plans.run,
    "linear": jobs.run_linear,
    "trees": jobs.run_trees,
    "nested": jobs.run_nested,
    "in_process": in_process.run,
    "uploads": uploads.run,
    "memory": memory.run,
    "shapes": shapes.run,
    "features": features.run,
}
ON_REQUEST = {"coverage": coverage.run}


def main(names: list[str]) -> None:
    known = SECTIONS | ON_REQUEST
    if not set(names) <= set(known):
        sys.exit(f"The sections are: {', '.join(known)}.")
    os.environ["PYTHONWARNINGS"] = "ignore"  # for the peer's own processes too
    warnings.simplefilter("ignore")
    python, sklearn = platform.python_version(), version("scikit-learn")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {python}, scikit-learn {sklearn}")
    with private_service() as url, httpx.Client(base_url=url, timeout=None) as api:
        for name in names or SECTIONS:
            known[name](api)


if __name__ == "__main__":
    main(sys.argv[1:])
