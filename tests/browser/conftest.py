import shutil

import pytest
from playwright.sync_api import sync_playwright

from conformance.reports import html


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens the report of a run. A script error, or a request for another file, fails the test."""
    faults = []

    def open_report(run, width=1280, **options):
        file = tmp_path / "report.html"
        file.write_text(html.render(run), "utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))
        page.goto(file.as_uri())
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert not faults
