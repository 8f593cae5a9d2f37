import pytest

from tests.web.browser import chromium, watched_page


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, so it must end before other tests start theirs."""
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, api):
    permissions = ["clipboard-read", "clipboard-write"]
    with watched_page(browser, base_url=str(api.base_url), permissions=permissions) as opened:
        opened.goto("/")
        yield opened
