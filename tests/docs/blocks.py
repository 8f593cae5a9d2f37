"""Running the fenced blocks of a page, from top to bottom.

| fence | what happens |
| --- | --- |
| `sh`, `python` | It runs. A page's blocks share their variables and a folder with `examples/`. |
| `json`, straight after one of those | It is what that printed. `"..."` stands for any value. |
| `json` with `"dataset_id": "..."` | It is posted with `examples/orders.csv`, and must succeed. |
| other `json` | It must parse. |
| `yaml title="NAME"` | It is saved as that file. |
| `console`, `text` | Nothing: commands that install or serve, and illustrations. |
"""

import io
import json
import re
import sys
import textwrap
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

from tests.support.calls import plan, run_job, upload
from tests.toolbox.running import output_of

FENCE = re.compile(r"^( *)```([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
DOCUMENTED_URL = "http://127.0.0.1:8000"
SAVE_VARIABLES = (
    f"'{sys.executable}' -c 'import json, os; print(json.dumps(dict(os.environ)))' > .variables"
)


class Block(NamedTuple):
    line: int
    kind: str
    code: str
    follows_code: bool


def blocks_of(page):
    blocks, end = [], 0
    for match in FENCE.finditer(page):
        adjoins = bool(blocks) and not page[end : match.start()].strip()
        line = page.count("\n", 0, match.start()) + 1
        follows_code = adjoins and blocks[-1].kind in ("sh", "python")
        blocks.append(Block(line, match[2], textwrap.dedent(match[3]), follows_code))
        end = match.end()
    assert page.count("```") == 2 * len(blocks), "A fence is not closed."
    return blocks


class Reader:
    """Someone who types in a page's examples, in the current folder."""

    def __init__(self, api, variables):
        self.api, self.url = api, variables["FOLDWISE_URL"]
        self.variables, self.names = {**variables, "URL": self.url}, {"__name__": "__main__"}
        self.printed = ""

    def follow(self, block):
        code = block.code.replace(DOCUMENTED_URL, self.url)
        if block.kind == "sh":
            script = f"set -aeo pipefail\n{code}\n{SAVE_VARIABLES}"
            self.printed = output_of(["bash", "-c", script], None, self.variables)
            self.variables = json.loads(Path(".variables").read_text())
        elif block.kind == "python":
            with redirect_stdout(io.StringIO()) as printed:
                exec(compile(code, f"<the block at line {block.line}>", "exec"), self.names)
            self.printed = printed.getvalue()
        elif block.kind == "json":
            self._read_json(json.loads(code), block.follows_code)
        elif title := re.fullmatch(r'yaml title="([\w.-]+)"', block.kind):
            Path(title[1]).write_text(code, "utf-8")
        else:
            assert block.kind in ("console", "text"), f"No test runs a `{block.kind}` block."

    def _read_json(self, shown, is_output):
        if is_output:
            assert fits(json.loads(self.printed), shown), f"It printed {self.printed}"
        elif isinstance(shown, dict) and shown.get("dataset_id") == "...":
            request = shown | {
                "dataset_id": upload(self.api, Path("examples/orders.csv").read_bytes())
            }
            (run_job if "model" in request else plan)(self.api, **request)


def fits(real, shown):
    """Whether everything that is shown is there. An object may have more fields."""
    if isinstance(shown, dict) and isinstance(real, dict):
        return all(name in real and fits(real[name], value) for name, value in shown.items())
    if isinstance(shown, list) and isinstance(real, list):
        return len(real) == len(shown) and all(map(fits, real, shown))
    return shown in ("...", real)
