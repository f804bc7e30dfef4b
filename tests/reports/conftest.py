import shutil

import pytest
from playwright.sync_api import sync_playwright

import reports


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if path is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as found:
        yield found


@pytest.fixture(scope="session")
def html(computed):
    return reports.page(computed)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report, waits for its charts, and fails on any complaint or request."""
    pages, complaints = [], []

    def open_report(html, width=1280, **device):
        size = {"width": width, "height": 800}
        pages.append(page := browser.new_page(offline=True, viewport=size, **device))
        page.on("console", lambda said: said.type == "error" and complaints.append(said.text))
        page.on("pageerror", complaints.append)
        page.on(
            "request", lambda it: it.url.startswith(("file:", "blob:")) or complaints.append(it)
        )
        (tmp_path / "shown.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "shown.html").as_uri())
        page.evaluate("Promise.all(charts.map(chart => chart.drawing))")
        return page

    yield open_report
    for page in pages:
        page.close()
    assert not complaints
