"""The report, in a real browser with no network."""

import re
import shutil

import networkx as nx
import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

import compute
import queries
import reports
from ingest.convert import as_graph
from ingest.network import Network
from reports import budget
from store import InputError

OF_NETWORKS = ["drawing", "matrix", "groups", "network_spectrum", "networks"]
OF_OTHER_RUNS = {*OF_NETWORKS, "statistics", "label_spectrum", "best_eigenvector"}
CHARTS = [name for name in reports.CHARTS if name not in {*OF_OTHER_RUNS, "extrapolation"}]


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
    assert page.locator("#delta_energy .mark-line.role-mark path").count() == 6


def test_an_empty_store_says_how_to_fill_it(empty, show):
    page = show(reports.page(empty.root))
    assert drawn(page) == []
    assert page.locator(".empty code").count() == len(reports.CHARTS)
    assert "detectability network FILE" in page.inner_text("body")


@pytest.mark.parametrize(("measure", "rows"), [("precise", 1), ("energy", 5)])
def test_a_sparse_store_draws_what_it_can(empty, show, measure, rows):
    settings = {"n": [20, 30], "k": 3, "delta": -2, "measure": measure, "realizations": rows}
    compute.run_study("ppm", store=empty.root, quiet=True, **settings)
    lacking = {*OF_OTHER_RUNS, "thresholds"}
    lacking.add("energy_slope" if measure == "energy" else "extrapolation")  # one row has no error
    expected = [name for name in reports.CHARTS if name not in lacking]
    assert drawn(show(reports.page(empty.root))) == expected


def test_the_race_has_a_colour_and_a_band_for_each_method(empty, show):
    settings = {"n": 100, "k": 8, "delta": "0:12:6", "realizations": 3, "measure": "eigenvectors"}
    compute.run_study("ppm", methods="leiden,adjacency", store=empty.root, quiet=True, **settings)
    page = show(reports.page(empty.root))
    assert {"detection", "label_spectrum", "best_eigenvector"} < set(drawn(page))
    bands = page.locator("#detection .mark-area.role-mark path").all()
    assert len({band.get_attribute("fill") for band in bands}) == 2
    for name in ("Leiden", "adjacency", "threshold", "best possible"):
        assert name in page.locator("#detection").text_content()


def test_a_race_with_no_theory_is_drawn(empty, tmp_path):
    settings = {"n": 200, "k": 15, "mu": [0.2, 0.5], "realizations": 2, "methods": "leiden"}
    compute.run_study("lfr", store=empty.root, quiet=True, **settings)
    reports.figure("detection", tmp_path / "race.svg", empty.root)
    drawn = (tmp_path / "race.svg").read_text("utf-8")
    assert "Mixing μ" in drawn
    assert int(re.search(r'height="(\d+)"', drawn)[1]) < 1000


def test_text_from_the_store_stays_text(empty, add, show):
    name = "</script><marquee>"
    for delta in (0, 1):
        add(delta, curve=name, model=name, energy=[1, 2])
    page = show(reports.page(empty.root))
    assert page.locator("marquee").count() == 0
    assert name in page.inner_text("#curves")
    assert name in page.locator("#delta_energy").text_content()


@pytest.mark.parametrize("name", CHARTS)
def test_each_chart_is_a_valid_altair_chart(computed, name):
    assert any(getattr(reports, name)(computed).to_dict(validate=True)["datasets"].values())


def test_the_chart_shows_the_views_values(computed):
    (rows,) = reports.delta_energy(computed).to_dict()["datasets"].values()
    shown = [row["value"] for row in rows if row["layer"] == "measured"]
    assert shown == pytest.approx(queries.sql("from delta_energy", computed)["delta_energy"])


def test_the_opening_is_computed_from_the_views(empty, add, show):
    for delta, level in ((0, 10), (2, 7), (6, 0)):
        add(delta, energy=[level - 1, level + 1] * 5)
    said = show(reports.page(empty.root)).inner_text("#opening")
    assert "30 graphs, at 3 points on 1 curve." in said
    assert "on 1 of 1 curve. It stands out most on ppm n=100 k=5, where it is -3.00 ± 0.47" in said


def test_a_chart_has_its_zoom_tooltips_sql_and_data(computed, show):
    page = show(reports.page(computed))
    section, marks = (
        page.locator("section:has(#delta_energy)"),
        "#delta_energy .mark-symbol.role-mark path",
    )
    page.locator(marks).last.hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text("standard error")
    section.get_by_role("checkbox").check()
    expect(page.locator(marks)).to_have_count(9)  # k = 5 loses delta = 8

    with page.expect_download() as download:
        section.get_by_text("Data as CSV").click()
    saved, asked = (
        pl.read_csv(download.value.path()),
        queries.sql(section.locator("pre").text_content(), computed),
    )
    assert saved["value"].drop_nulls().to_list() == pytest.approx(
        asked["value"].drop_nulls().to_list()
    )


def test_a_network_and_a_statistic_are_drawn_and_names_stay_text(empty, show):
    def edges(graph):
        return graph.edges

    name, where = "=</script><b>", {"store": empty.root, "quiet": True}
    compute.run_network(
        Network(as_graph(nx.karate_club_graph()).adjacency, name=name), nulls=19, **where
    )
    compute.run_study("sbm", n=30, k=5, q=3, delta=6, realizations=3, statistics=edges, **where)
    page = show(reports.page(empty.root))
    assert {*OF_NETWORKS, "statistics"} <= set(drawn(page))
    assert page.locator("b").count() == 0
    assert name in page.inner_text("h3")
    assert name in page.locator("#networks").text_content()
    dots = page.locator("#drawing .mark-symbol.role-mark path").all()
    assert (len(dots), len({dot.get_attribute("fill") for dot in dots})) == (34, 2)
    assert "network" not in page.locator("#second_eigenvalue").text_content()
    with page.expect_download() as download:
        page.get_by_text("Data as CSV").first.click()
    assert pl.read_csv(download.value.path())["panel"][0].startswith("'" + name)


@pytest.mark.parametrize(
    ("ending", "start"), [("svg", b"<svg"), ("pdf", b"%PDF"), ("png", b"\x89PNG")]
)
def test_a_chart_as_a_figure(computed, tmp_path, ending, start):
    reports.figure(
        "delta_energy", path := tmp_path / f"a.{ending}", computed, zoom=True, panels="k = 5"
    )
    assert path.read_bytes().startswith(start)
    assert ending != "svg" or (b"k = 5" in path.read_bytes() and b"k = 20" not in path.read_bytes())


@pytest.mark.parametrize(
    ("name", "out", "message"),
    [
        ("energy", "a.svg", "Valid: "),
        ("spectrum", "a.jpg", "SVG, PDF or PNG"),
        ("networks", "a.svg", "To add some"),
    ],
)
def test_a_figure_that_cannot_be_drawn(computed, tmp_path, name, out, message):
    with pytest.raises(InputError, match=message):
        reports.figure(name, tmp_path / out, computed)


def test_a_panel_is_chosen_by_whole_words_and_numbers(empty, add, tmp_path):
    for k in (5, 5.5, 50):
        add(k=k, lambda_2_abs=[1, 2])
    reports.figure("second_eigenvalue", tmp_path / "a.svg", empty.root, panels="k=5")
    assert set(re.findall(r">ppm, k = ([\d.]+)<", (tmp_path / "a.svg").read_text())) == {"5"}


def test_the_opening_makes_no_finding_of_dcsbms_linear_term(empty, add):
    for delta in (0, 2):
        add(delta, model="dcsbm", kesten_stigum=3, energy=[delta - 0.1, delta + 0.1] * 5)
    page = reports.page(empty.root)
    assert ("stands out most" in page, "are no finding" in page) == (False, True)


def test_a_large_store_says_what_was_left_out(computed, show, monkeypatch):
    monkeypatch.setattr(budget, "CHART_BYTES", 200_000)
    monkeypatch.setattr(budget, "MOST_LISTED", 1)
    html = reports.page(computed)
    assert sum(map(len, re.findall(r'"datasets":.*', html.partition("<body>")[2]))) < 250_000
    said = " ".join(show(html).locator(".left-out").all_inner_texts())
    assert ("1 of 2 panels" in said, "1 more curves" in said) == (True, True)


def test_under_a_limit_on_address_space(python, computed):
    limited = """if True:
        import resource, runpy
        resource.setrlimit(resource.RLIMIT_AS, (8 * 10**9, 8 * 10**9))
        runpy.run_module("reports", run_name="__main__")
    """
    python("-c", limited, "--store", computed)
    done = python("-c", limited, "--store", computed, "--chart=spectrum", "--out=a.svg", status=2)
    assert "ulimit -v" in done.stderr
