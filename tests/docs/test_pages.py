import os
import shutil

import pytest

from tests.docs.blocks import Reader, blocks_of
from tests.toolbox.running import ROOT, user_environment

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def read(api, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    variables = user_environment(api.base_url)
    for name in [name for name in os.environ if name.startswith("FOLDWISE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("FOLDWISE_URL", variables["FOLDWISE_URL"])

    def read(page):
        reader = Reader(api, variables)
        for block in blocks_of(page):
            try:
                reader.follow(block)
            except Exception as error:
                error.add_note(f"In the block at line {block.line}:\n{block.code}")
                raise

    return read


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_example_runs(read, path):
    page = path.read_text("utf-8")
    needs_curl = any(block.kind == "sh" and "curl" in block.code for block in blocks_of(page))
    if needs_curl and not shutil.which("curl"):
        pytest.skip("needs curl")
    read(page)


@pytest.mark.parametrize(
    "page",
    [
        "```sh\nfalse | cat\necho fine\n```",
        "- a list\n\n  ```python\n  assert False\n  ```",
        """```sh\nA=1\n```\n\n```sh\necho "[$A]"\n```\n\n```json\n[2]\n```""",
        '```json\n{"dataset_id": "...", "target_column": "absent"}\n```',
        "```bash\ntrue\n```",
        "```sh\ntrue",
    ],
)
def test_a_wrong_example_is_noticed(read, page):
    with pytest.raises(AssertionError):
        read(page)
