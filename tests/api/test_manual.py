import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[2] / "docs" / "http.md").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_manuals_examples_run_and_print_what_it_shows(api, tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```(?:\n\n```json\n(.*?)```)?", MANUAL, re.DOTALL)
    script = "printf '\\0'\n".join(commands for commands, _ in blocks)
    prelude = f"set -eo pipefail; export no_proxy='*'; URL={api.base_url}\n"
    run = subprocess.run(
        ["bash", "-c", prelude + script], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    for (_, shown), printed in zip(blocks, run.stdout.split("\0"), strict=True):
        assert not shown or json.loads(printed) == json.loads(shown)
