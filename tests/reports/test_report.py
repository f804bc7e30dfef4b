"""The report, in a real browser with no network."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

import compute
import queries
import reports

CHARTS = ["delta_energy", "energy_slope", "second_eigenvalue", "spectrum", "residuals"]
CHARTS += ["modularity", "projection", "correlation", "eigenvector", "detection", "thresholds"]


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if path is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as found:
        yield found


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report, waits for its charts, and fails on any complaint or request."""
    page, complaints = browser.new_page(offline=True), []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on(
        "request", lambda request: request.url.startswith("file:") or complaints.append(request)
    )

    def open_report(html):
        (tmp_path / "shown.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "shown.html").as_uri())
        for chart in page.locator(".chart").all():
            chart.locator("svg.marks").wait_for()
        return page

    yield open_report
    page.close()
    assert not complaints


def drawn(page):
    return [chart.get_attribute("id") for chart in page.locator(".chart").all()]


def test_the_command_draws_every_chart(python, computed, tmp_path, show):
    python("-m", "reports", "--store", computed, "--out", "new/report.html")
    page = show((tmp_path / "new/report.html").read_text(encoding="utf-8"))
    assert drawn(page) == CHARTS
    assert page.locator("#delta_energy .mark-symbol.role-mark path").count() == 10
    assert page.locator("#delta_energy .mark-line.role-mark path").count() == 4


def test_an_empty_store_says_how_to_fill_it(empty, show):
    page = show(reports.page(empty.root))
    assert drawn(page) == []
    assert "python -m compute.run" in page.inner_text("body")


@pytest.mark.parametrize(("measure", "rows"), [("precise", 1), ("energy", 5)])
def test_a_sparse_store_draws_what_it_can(empty, show, measure, rows):
    settings = {"n": [20, 30], "k": 3, "delta": -2, "measure": measure, "realizations": rows}
    compute.run_study("ppm", store=empty.root, quiet=True, **settings)
    lacking = {"thresholds", "energy_slope"} if measure == "energy" else {"thresholds"}
    expected = [name for name in CHARTS if name not in lacking]
    assert drawn(show(reports.page(empty.root))) == expected


def test_text_from_the_store_stays_text(empty, add, show):
    name = "</script><marquee>"
    for delta in (0, 1):
        add(delta, curve=name, model=name, energy=[1, 2])
    page = show(reports.page(empty.root))
    assert page.locator("marquee").count() == 0
    assert name in page.inner_text("table")
    assert name in page.locator("#delta_energy").text_content()


@pytest.mark.parametrize("name", CHARTS)
def test_each_chart_is_a_valid_altair_chart(computed, name):
    assert any(getattr(reports, name)(computed).to_dict(validate=True)["datasets"].values())


def test_the_chart_shows_the_views_values(computed):
    (rows,) = reports.delta_energy(computed).to_dict()["datasets"].values()
    shown = [row["value"] for row in rows if row["layer"] == "measured"]
    assert shown == pytest.approx(queries.sql("from delta_energy", computed)["delta_energy"])
