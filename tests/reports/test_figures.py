"""One chart, from Python and as a file."""

import re
import struct

import altair as alt
import pytest

import compute
import queries
import reports
from reports.charts.detection import COLOURS, OWN_COLOURS
from store import InputError


def measured(chart):
    return [row for row in chart.datasets["rows"] if row["layer"] == "measured"]


def test_each_chart_is_valid_altair(computed):
    with queries.part(computed) as views:
        specs = {name: chart(views).to_dict() for name, chart in reports.CHARTS.items()}
    shown = [row["value"] for row in specs["delta_energy"]["datasets"]["rows"] if "se" in row]
    assert shown == pytest.approx(queries.sql("from delta_energy", computed)["delta_energy"])


def test_one_panel_is_a_plain_chart(computed, tmp_path):
    chart = reports.delta_energy(computed, panels="k = 5", x_label="Across")
    changed = chart.properties(width=123).encode(
        y=alt.Y(title="Up", scale=alt.Scale(domain=[-7, 7]))
    )
    changed.save(tmp_path / "a.svg")
    svg = (tmp_path / "a.svg").read_text("utf-8")
    assert all(text in svg for text in (">Across<", ">Up<", "values from −7 to 7", "h123v"))


def test_a_title_replaces_a_lone_panels_own(computed, tmp_path):
    for title, texts in ((None, (True, False)), ("Mine", (False, True)), ("", (False, False))):
        reports.figure("delta_energy", tmp_path / "a.svg", computed, panels="k = 5", title=title)
        svg = (tmp_path / "a.svg").read_text("utf-8")
        assert ("planted partition" in svg, ">Mine<" in svg) == texts


def test_a_small_networks_matrix_has_a_cell_for_each_edge(tmp_path):
    compute.run_network("example:les-miserables", nulls=0, store=tmp_path, quiet=True)
    cells = [row for row in reports.matrix(tmp_path).datasets["rows"] if row["layer"] == "cell"]
    assert [(row["x2"] - row["x"], row["density"]) for row in cells] == [(1, 1)] * 2 * 254


def test_where_hides_points_and_changes_no_value(computed):
    whole = measured(reports.delta_energy(computed))
    part = measured(reports.delta_energy(computed, where="k = 5 and delta in (4, 8)"))
    assert part == [row for row in whole if row["k"] == 5 and row["delta"] in (4, 8)]
    with queries.part(computed, "delta >= 6") as views:
        for view in ("thresholds", "power where delta >= 6"):
            text = f"from {view} order by all"
            assert queries.sql(text, views)["curve", "signal"].equals(
                queries.sql(text, computed)["curve", "signal"]
            )


@pytest.mark.parametrize(("millimetres", "panels"), [(86, "k = 5"), (86, ""), (178, "")])
def test_a_figure_has_the_width_and_the_font_that_were_asked(
    computed, tmp_path, millimetres, panels
):
    reports.figure(
        "delta_energy", tmp_path / "a.svg", computed, False, panels, width=millimetres, font_size=7
    )
    svg = (tmp_path / "a.svg").read_text("utf-8")
    points = float(re.search(r'width="([\d.]+)pt"', svg)[1])
    assert points / 72 * 25.4 == pytest.approx(millimetres, abs=0.4)
    assert set(re.findall(r'font-size="([\d.]+)px"', svg)) == {"7"}
    assert ("k = 20" in svg) == (not panels)


def test_pdf_and_png_have_that_width_too(computed, tmp_path):
    for name in ("a.pdf", "a.png"):
        reports.figure("delta_energy", tmp_path / name, computed, zoom=True, width=86)
    points = float(re.search(rb"/MediaBox ?\[0 0 ([\d.]+)", (tmp_path / "a.pdf").read_bytes())[1])
    (dots,) = struct.unpack(">I", (tmp_path / "a.png").read_bytes()[16:20])
    assert [points / 72 * 25.4, dots / 600 * 25.4] == pytest.approx([86, 86], abs=0.4)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("energy", {}, "Valid: "),
        ("spectrum", {"out": "a.jpg"}, "SVG, PDF or PNG"),
        ("networks", {}, "To add some"),
        ("spectrum", {"zoom": True}, "no threshold"),
        ("spectrum", {"panels": "k = 6"}, "They include: planted partition"),
        ("spectrum", {"where": "degree = 5"}, "Give a condition on curve, model"),
        ("spectrum", {"where": "k = 6"}, "No point meets"),
        ("spectrum", {"width": 3.4}, "30 to 1000 millimetres"),
        ("spectrum", {"width": 30, "font_size": 20}, "do not fit"),
    ],
)
def test_a_figure_that_cannot_be_drawn(computed, tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        reports.figure(
            name, **{"store": computed} | options | {"out": tmp_path / options.get("out", "a.svg")}
        )
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("panels", ["k=5", "ppm, k = 5", "Planted partition, k = 5"])
def test_a_panel_is_chosen_by_whole_words_and_numbers(empty, add, panels):
    for k in (5, 5.5, 50):
        add(k=k, lambda_2_abs=[1, 2])
    assert [row["k"] for row in measured(reports.second_eigenvalue(empty.root, panels=panels))] == [
        5
    ]


def test_a_race_with_no_theory_is_drawn(empty, tmp_path):
    settings = {"n": 200, "k": 15, "mu": [0.2, 0.5], "realizations": 2, "methods": "leiden"}
    compute.run_study("lfr", store=empty.root, quiet=True, **settings)
    reports.figure("detection", tmp_path / "race.svg", empty.root)
    drawn = (tmp_path / "race.svg").read_text("utf-8")
    assert "Mixing μ" in drawn
    assert int(re.search(r'height="(\d+)"', drawn)[1]) < 1000


def test_no_two_methods_share_a_colour():
    colours = [*COLOURS.values(), *OWN_COLOURS]
    assert len(set(colours)) == len(colours)


def test_under_a_limit_on_address_space(python, computed):
    limited = """if True:
        import resource, runpy
        resource.setrlimit(resource.RLIMIT_AS, (8 * 10**9, 8 * 10**9))
        runpy.run_module("reports", run_name="__main__")
    """
    python("-c", limited, "--store", computed)
    done = python("-c", limited, "--store", computed, "--chart=spectrum", "--out=a.svg", status=2)
    assert "ulimit -v" in done.stderr
