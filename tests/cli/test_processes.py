"""The command as a real process: on a terminal, with no service, and when it is stopped."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.support.calls import ok
from tests.support.examples import frame
from tests.support.processes import environment, eventually, is_running

pytestmark = pytest.mark.timeout(120)

ENDLESS = ["--model", "gradient_boosting_regressor", "--param", "n_estimators=1000000"]


@contextmanager
def running(folder, *flags):
    """`foldwise run`, with a terminal as its stderr and `folder/tmp` for temporary files."""
    frame(rows=400).to_csv(folder / "table.csv", index=False)
    (folder / "tmp").mkdir()
    terminal, stderr = pty.openpty()
    process = psutil.Popen(
        [sys.executable, "-m", "foldwise", "run", "table.csv", "--target", "y", *flags],
        cwd=folder,
        env=environment({"TMPDIR": str(folder / "tmp"), "TERM": "xterm"}),
        stdout=subprocess.PIPE,
        stderr=stderr,
        # A shell's background job, as the tests may be, ignores SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(stderr)

    def read_until(text=None):
        shown = b""
        with suppress(OSError):  # how a terminal says that nobody holds it any more
            while not (text and text in shown) and (chunk := os.read(terminal, 4096)):
                shown += chunk
        assert not text or text in shown, shown
        return shown

    with process:
        try:
            yield process, read_until
        finally:
            if process.poll() is None:
                process.kill()
            os.close(terminal)


def test_one_command_takes_a_file_to_a_score_and_leaves_nothing(tmp_path):
    with running(tmp_path, "--model", "ridge_regression", "--json") as (process, read_until):
        assert b"Reading the table" in read_until()
        result = json.load(process.stdout)
        assert process.wait() == 0
    assert result["aggregated_metrics"]["r2"]["mean"] > 0.7
    assert {path.name for path in tmp_path.rglob("*")} == {"table.csv", "tmp"}


@pytest.mark.parametrize("processes", [False, True])
def test_ctrl_c_ends_the_fits_and_leaves_nothing(tmp_path, processes):
    # With a timeout, fits run in other processes from the start.
    with running(tmp_path, *ENDLESS, *["--timeout", "999"] * processes) as (process, read_until):
        read_until(b"1/7" if processes else b"0/7")
        family = process.children(recursive=True)
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGINT)
        shown = read_until()
        assert process.wait() == 130
    assert b"Interrupted." in shown and b"Traceback" not in shown
    assert b"\x1b[?25h" in shown  # the cursor is back
    eventually(lambda: not any(map(is_running, family)))
    assert list((tmp_path / "tmp").iterdir()) == []


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_stopping_the_command_cancels_its_job(api, tmp_path, stop, status):
    with running(tmp_path, *ENDLESS, "--url", str(api.base_url)) as (process, read_until):
        read_until(b"gradient_boosting_regressor")
        [job] = ok(api.get("/v1/jobs?limit=1"))["items"]
        assert job["status"] in ("queued", "running")
        process.send_signal(stop)
        read_until()
        assert process.wait() == status
    assert ok(api.get(f"/v1/jobs/{job['id']}"))["status"] == "canceled"
