"""Headless Chromium on the real page, and the steps that most tests take in it."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

LAPTOP, PHONE = {"width": 1366, "height": 850}, {"width": 390, "height": 800}
PATIENCE_MILLISECONDS = 90_000


@contextmanager
def chromium():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, "Install Chromium, or set CHROMIUM to its path."
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-quic"])


@contextmanager
def watched_page(browser, **options):
    """A page on which an uncaught error, a dialog or a breach of the policy fails the test."""
    with browser.new_context(viewport=LAPTOP, **options) as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: _is_fault(message) and faults.append(message.text))
        try:
            yield page
        finally:
            assert not faults, faults


def _is_fault(message):
    return message.type == "error" and "responded with a status of 4" not in message.text


def field(page, label):
    return page.get_by_label(label, exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def unfold(page, summary):
    page.locator("summary", has_text=summary).first.click()


def enter(page, **values):
    """Set fields by their labels, with `_` for a space."""
    for label, value in values.items():
        control = field(page, label.replace("_", " "))
        if isinstance(value, bool):
            control.set_checked(value)
        elif control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(value)
        else:
            control.fill(str(value))


def upload_file(page, name, content):
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    page.get_by_label("Choose a file").set_input_files(file)


def run(page):
    """The id of the job, once its result is on show."""
    button(page, "Run").click()
    expect(page.get_by_role("table", name="Predictions")).to_be_visible()
    return page.url.rpartition("/")[2]


def cells(scope, table):
    rows = scope.get_by_role("table", name=table, exact=True).locator("tbody tr")
    expect(rows.first).to_be_visible()
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(it => it.innerText))")
