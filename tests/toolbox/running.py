"""Programs that tests run: our examples, and large tools in environments of their own."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.processes import environment

ROOT = Path(__file__).parents[2]


def user_environment(url, **variables):
    """As for a user who has activated the environment that foldwise is installed in."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    local = {"no_proxy": "127.0.0.1,localhost", "PATH": path}
    return environment(local | variables, url=str(url).rstrip("/"))


def with_tool(name, *, beside_foldwise=False):
    """The start of a command that runs with the versions locked in `<name>.txt`."""
    uv = os.environ.get("UV") or ROOT / ".tools" / "bin" / "uv"
    locked = ["--with-requirements", Path(__file__).with_name(f"{name}.txt")]
    isolation = [] if beside_foldwise else ["--isolated"]
    return [uv, "run", "--quiet", "--no-project", "--python", sys.executable, *isolation, *locked]


def output_of(command, folder, env=None):
    run = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout
