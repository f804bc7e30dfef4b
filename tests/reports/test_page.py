"""What the report says and draws, in a real browser with no network."""

import re

import networkx as nx
import polars as pl
import pytest

import compute
import queries
import reports
from ingest.convert import as_graph
from ingest.network import Network
from reports import budget
from reports.charts import detection
from reports.opening import what_was_run

OF_NETWORKS = {"drawing", "matrix", "groups", "network_spectrum", "networks"}
OF_OTHER_RUNS = {*OF_NETWORKS, "statistics", "label_spectrum", "best_eigenvector"}


def drawn(page):
    return {each.get_attribute("data-name") for each in page.locator(".chart:has(svg)").all()}


def test_the_command_draws_every_chart(python, computed, tmp_path, show):
    python("-m", "reports", "--store", computed, "--where", "k = 5", "--out", "new/report.html")
    page = show((tmp_path / "new/report.html").read_text(encoding="utf-8"))
    assert drawn(page) == {*reports.CHARTS} - {*OF_OTHER_RUNS, "extrapolation"}
    assert page.locator("#delta_energy .mark-symbol.role-mark path").count() == 5
    assert page.locator("#delta_energy .mark-line.role-mark path").count() == 3
    assert "k = 20" not in page.inner_text("main")


def test_the_first_screen_and_the_way_on(html, show):
    page = show(html)
    said = page.inner_text("#opening")
    assert "400 random graphs of the planted partition (two equal groups" in said
    assert "n = 120 nodes and a mean degree of k = 5 or 20" in said
    first = page.locator(".chart .mark-symbol.role-mark path").first.bounding_box()
    assert page.locator(".finding").bounding_box()["y"] < first["y"] < 800
    assert not re.search(
        r"\b(ppm|store|paper|detectability (run|sql))\b|--", page.inner_text("main")
    )

    links = {each.get_attribute("href") for each in page.locator("nav a").all()}
    assert links == {f"#{each.get_attribute('id')}" for each in page.locator("section").all()}
    assert page.locator("#findings li").count() == page.locator("#findings a").count() > 1
    page.locator("#findings a[href='#controls']").click()
    assert 0 <= page.locator("#controls").bounding_box()["y"] < 100

    legend = page.locator("#delta_energy .role-legend-label").all_text_contents()
    assert sorted(legend) == [
        *("120 nodes", "95% interval", "Böttcher et al."),
        *("cavity theory", "smooth theory", "threshold"),
    ]


def test_an_empty_store_has_no_empty_sections(empty, show):
    page = show(reports.page(empty.root))
    assert [each.get_attribute("id") for each in page.locator("section").all()] == [
        "terms",
        "sources",
    ]
    assert "Nothing has been measured" in page.inner_text("#opening")


@pytest.mark.parametrize(("measure", "rows"), [("precise", 1), ("energy", 30)])
def test_a_sparse_store_draws_what_it_can(empty, show, measure, rows):
    settings = {"n": [20, 30], "k": 3, "delta": -2, "measure": measure, "realizations": rows}
    compute.run_study("ppm", store=empty.root, quiet=True, **settings)
    lacking = {*OF_OTHER_RUNS, "thresholds"}
    # One row has no error.
    lacking |= {"energy_slope"} if measure == "energy" else {"extrapolation", "controls"}
    assert drawn(show(reports.page(empty.root))) == {*reports.CHARTS} - lacking


def test_the_race_has_a_colour_and_a_band_for_each_method(empty, show):
    settings = {"n": 100, "k": 8, "delta": "0:12:6", "realizations": 3, "measure": "eigenvectors"}
    compute.run_study("ppm", methods="leiden,adjacency", store=empty.root, quiet=True, **settings)
    page = show(reports.page(empty.root))
    assert {"detection", "label_spectrum", "best_eigenvector"} < drawn(page)
    assert page.locator("section").first.get_attribute("id") == "detection"
    bands = page.locator("#detection .mark-area.role-mark path").all()
    assert len({band.get_attribute("fill") for band in bands}) == 2
    for name in ("Leiden", "adjacency", "threshold", "best possible", "95% interval"):
        assert name in page.locator("#detection .chart").text_content()


def test_a_race_comes_before_the_curves_with_one_method(empty):
    where = {"k": 8, "delta": 12, "realizations": 2, "store": empty.root, "quiet": True}
    compute.run_study("ppm", n=60, measure="extremes", **where)
    compute.run_study("ppm", n=100, methods="leiden,adjacency", **where)
    rows = queries.sql(detection.DATA, empty.root)
    assert rows.sort("place")["panel"][0] == "ppm n=100 k=8"


def test_k_is_called_the_mean_degree_only_where_it_is(empty, add):
    add(model="powerlaw", curve="powerlaw n=100 k=5 gamma=2.2", energy=1)
    add(model="mine", curve="mine n=100 k=5 code=ab", energy=1)
    own, power_law = what_was_run(empty.root)
    assert own.endswith("n = 100 nodes and k = 5.")
    assert power_law.endswith("degrees that are multiples of k = 5.")


def test_text_from_the_store_stays_text(empty, add, show):
    name = "</script><marquee>"
    for delta in (0, 1):
        add(delta, curve=name, model=name, energy=[1, 2])
    page = show(reports.page(empty.root))
    assert page.locator("marquee").count() == 0
    assert name in page.inner_text("#curves")
    assert name in page.locator("#delta_energy .chart").text_content()


@pytest.mark.parametrize(
    ("level", "said"),
    [
        (
            7,
            "k = 5, its mean has changed by −3.00\xa0±\xa00.47 at δ = 2",
        ),
        (9, "was not seen to move"),
    ],
)
def test_the_main_finding_is_computed_from_the_views(empty, add, level, said):
    for delta, energy in ((0, 10), (2, level), (6, 0)):
        add(delta, energy=[energy - 1, energy + 1] * 5)
    assert said in re.search('class="finding">(.*)', reports.page(empty.root))[1]


def test_no_finding_is_made_of_dcsbms_linear_term(empty, add):
    for delta in (0, 2):
        add(delta, model="dcsbm", kesten_stigum=3, energy=[delta - 0.1, delta + 0.1] * 5)
    page = reports.page(empty.root)
    assert ("moves even before" in page, "is no finding" in page) == (False, True)


def test_a_network_and_a_statistic_are_drawn_and_names_stay_text(empty, show):
    def edges(graph):
        return graph.edges

    name, where = "=</script><b>", {"store": empty.root, "quiet": True}
    network = Network(as_graph(nx.karate_club_graph()).adjacency, name=name)
    compute.run_network(network, nulls=19, null="er", measure="extremes", **where)
    compute.run_study("sbm", n=30, k=5, q=3, delta=6, realizations=3, statistics=edges, **where)
    page = show(reports.page(empty.root), width=390)
    assert {*OF_NETWORKS, "statistics"} <= drawn(page)
    assert page.locator("b").count() == 0
    assert f"The network {name} divides into 2 groups" in page.inner_text(".finding")
    assert name in page.locator("#networks .chart").text_content()
    assert "--" not in page.inner_text("main")
    assert page.evaluate(
        "[...document.querySelectorAll('.table')].every(x => x.scrollWidth <= x.clientWidth)"
    )
    dots = page.locator("#drawing .mark-symbol.role-mark path").all()
    assert (len(dots), len({dot.get_attribute("fill") for dot in dots})) == (34, 2)
    assert name not in page.locator("#second_eigenvalue .chart").text_content()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").first.click()
    assert pl.read_csv(download.value.path())["panel"][0].startswith("'" + name)

    alone = reports.page(empty.root, where=f"network = '{name}'")
    assert ("stochastic block model" in alone, 'id="network_spectrum"' in alone) == (False, True)


def test_a_large_store_says_what_was_left_out(computed, monkeypatch):
    monkeypatch.setattr(budget, "CHART_BYTES", 200_000)
    monkeypatch.setattr(budget, "MOST_LISTED", 1)
    html = reports.page(computed)
    assert sum(map(len, re.findall(r'<script type="application/json">.*', html))) < 300_000
    said = " ".join(re.findall('class="left-out">(.*)', html))
    assert ("1 of 2 panels" in said, "1 of 2 settings" in said) == (True, True)
