import shlex
import shutil

import pytest
from click.testing import CliRunner

from foldwise.cli import main
from tests.toolbox.running import ROOT


@pytest.fixture
def foldwise(api, tmp_path, monkeypatch):
    """Runs a command line against the shared service, in a folder that has `orders.csv`."""
    shutil.copy(ROOT / "examples" / "orders.csv", tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(line, status=0, stdin=None, charset="utf-8", **variables):
        runner = CliRunner(charset, {"FOLDWISE_URL": str(api.base_url), **variables})
        outcome = runner.invoke(main, shlex.split(line), stdin, catch_exceptions=False)
        assert outcome.exit_code == status, outcome.output
        return outcome

    return run
