import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.processes import serve  # noqa: E402


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """An httpx client on a real `foldwise serve`, shared by all tests of a session."""
    with serve(tmp_path_factory.mktemp("service")) as service:
        yield service.client
