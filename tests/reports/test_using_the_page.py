"""The report's charts, by mouse, touch and keyboard, on screens of three sizes."""

import polars as pl
import pytest
from playwright.sync_api import expect

import queries

MARKS = "#delta_energy .mark-symbol.role-mark path"
# The widest that any chart is drawn, over the room for it. One that is too wide would be shrunk.
FULLEST = """Math.max(...charts.map(
    ({element}) => element.querySelector("svg").width.baseVal.value / element.clientWidth
))"""


def centres(page):
    boxes = (each.bounding_box() for each in page.locator(MARKS).all())
    return [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes]


def saved(page, kind):
    with page.expect_download() as download:
        page.locator("#delta_energy").get_by_role("button", name=kind).press("Enter")
    assert download.value.suggested_filename == f"delta_energy.{kind.lower()}"
    return download.value.path()


def test_panels_stack_and_fit_and_a_tap_gives_a_value(html, show, computed):
    page = show(html, width=390, has_touch=True, is_mobile=True)
    for width, is_stacked in ((768, False), (390, True)):
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_function("charts.every(x => x.state.startsWith(x.element.clientWidth))")
        page.evaluate("Promise.all(charts.map(chart => chart.drawing))")
        assert 0.9 < page.evaluate(FULLEST) <= 1
        assert page.evaluate("document.documentElement.scrollWidth") == width
        first, *_, last = centres(page)[0::5]
        assert (abs(first[0] - last[0]) < 30) == is_stacked

    page.locator(MARKS).nth(2).scroll_into_view_if_needed()
    x, y = centres(page)[2]
    page.touchscreen.tap(x + 8, y - 14)
    row = queries.sql("from delta_energy where k = 5 and delta = 4", computed).row(0, named=True)
    expect(page.locator("#tip")).to_contain_text(f"standard error: {row['delta_energy_se']:.2g}")
    tip = page.locator("#tip").bounding_box()
    assert 0 <= tip["x"] <= tip["x"] + tip["width"] <= 390

    page.get_by_text("Contents").tap()
    page.locator("nav a[href='#terms']").tap()
    expect(page.locator("nav ol")).to_be_hidden()
    expect(page.locator("#terms h2")).to_be_in_viewport()


def test_a_point_is_read_by_mouse_and_by_keyboard(html, show):
    page = show(html)
    x, y = centres(page)[1]
    page.mouse.move(x - 15, y + 15)
    expect(page.locator("#tip")).to_contain_text("Strength of the groups, δ: 2")
    page.mouse.move(0, 0)
    expect(page.locator("#tip")).to_be_hidden()
    page.locator("#delta_energy .chart").focus()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.locator("#tip")).to_contain_text("Strength of the groups, δ: 4")
    page.keyboard.press("Escape")
    expect(page.locator("#tip")).to_be_hidden()


def test_the_zoom_is_saved_as_shown_and_outlasts_a_visit_elsewhere(html, show, computed):
    page = show(html)
    box = page.locator("#delta_energy").get_by_role("checkbox")
    box.press("Space")
    expect(page.locator(MARKS)).to_have_count(9)  # k = 5 loses delta = 8
    heights = [y for _, y in centres(page)[:4]]
    assert max(heights) - min(heights) > 100

    picture = saved(page, "SVG").read_text("utf-8")
    assert picture.startswith("<svg")
    assert picture.count('aria-roledescription="point"') == 9
    assert saved(page, "PNG").read_bytes().startswith(b"\x89PNG")
    table, view = pl.read_csv(saved(page, "CSV")), queries.sql("from delta_energy", computed)
    assert table.columns == [
        *("panel", "nodes", "mean_degree", "delta", "delta_energy", "standard_error"),
        *("low_95", "high_95", "graphs", "cavity_theory"),
    ]
    assert table["delta_energy"].to_list() == pytest.approx(view["delta_energy"].to_list())

    page.goto("about:blank")
    page.go_back()
    page.evaluate("Promise.all(charts.map(chart => chart.drawing))")
    expect(page.locator(MARKS)).to_have_count(9 if box.is_checked() else 10)
