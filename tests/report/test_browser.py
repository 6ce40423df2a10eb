"""The reports as a reader meets them, in headless Chromium."""

import re
from dataclasses import replace

import numpy as np
import pytest

import ballpass as bp
from ballpass.report.style import TIMES
from tests.report.cases import diagnosed

ODD_NAME = '</script><img src="x.png"><a href="y">%{x} $a$ &amp; {{ 7 * 7 }} <!--'


@pytest.fixture(scope="module")
def inner_report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "inner.html"
    channel, result = diagnosed("inner", unit="g")
    bp.write_diagnosis_report([(channel, result)], path, title="pump.wav")
    return path, result


def envelope_chart(page):
    return page.locator(".chart").first


def labels(page):
    return envelope_chart(page).locator(".textpoint text").all_text_contents()


def axis_range(page):
    return envelope_chart(page).evaluate("chart => chart.layout.xaxis.range")


def label_position(page, text):
    """Where on the x axis a cursor's label is drawn."""
    chart = envelope_chart(page)
    label = chart.locator(".textpoint text").get_by_text(text, exact=True).bounding_box()
    area = chart.locator(".nsewdrag").first.bounding_box()
    low, high = axis_range(page)
    return low + (high - low) * (label["x"] + label["width"] / 2 - area["x"]) / area["width"]


def assert_drawn_cleanly(opened):
    assert (opened.errors, opened.requests) == ([], [])
    for chart in opened.page.locator(".chart").all():
        assert chart.locator(".js-line, .hm image").count()
        assert "(" in chart.locator(".xtitle").text_content()  # A unit.
    assert opened.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_it_opens_offline_with_the_verdict_and_its_lines_on_the_first_screen(
    inner_report, open_report
):
    path, result = inner_report
    opened = open_report(path, height=660)
    assert_drawn_cleanly(opened)
    page = opened.page
    assert page.locator(".chart").count() == 6
    verdict = page.locator(".verdict").inner_text()
    assert result.summary in verdict and result.advice in verdict and "High" in verdict
    box = envelope_chart(page).bounding_box()
    assert box["y"] + box["height"] < 660
    buttons = page.locator(".modebar-btn").evaluate_all("all => all.map(b => b.dataset.title)")
    assert buttons and not re.search("cloud|share", " ".join(buttons), re.IGNORECASE)


def test_switches_change_the_cursors_and_the_axis(inner_report, open_report):
    path, result = inner_report
    opened = open_report(path)
    page, fault = opened.page, result.faults[0]
    assert {"BPFI", f"2{TIMES}BPFI", "+1"} <= set(labels(page)) and "BPFO" not in labels(page)
    assert label_position(page, "BPFI") == pytest.approx(fault.frequency, rel=0.02)

    page.get_by_label("Sidebands").uncheck()
    assert "+1" not in labels(page)
    page.get_by_label("Inner race").uncheck()
    assert labels(page) == []
    assert envelope_chart(page).locator(".js-line").count() == 1
    page.get_by_label("Outer race").check()
    assert label_position(page, "BPFO") == pytest.approx(result.expected["outer"], rel=0.02)

    in_hz = axis_range(page)
    page.get_by_label("Orders").check()
    assert "Order" in envelope_chart(page).locator(".xtitle").text_content()
    assert axis_range(page)[1] == pytest.approx(in_hz[1] * 60 / result.rpm)
    assert label_position(page, "BPFO") == pytest.approx(3.585, rel=0.02)
    assert "BPFI" not in labels(page)
    page.get_by_label("Hz", exact=True).check()
    assert axis_range(page) == pytest.approx(in_hz)
    assert (opened.errors, opened.requests) == ([], [])


def test_hovering_reads_a_line_and_zooming_spells_out_the_labels(inner_report, open_report):
    page = open_report(inner_report[0]).page
    before, box = axis_range(page), envelope_chart(page).locator(".nsewdrag").first.bounding_box()
    y = box["y"] + box["height"] / 2
    mark = envelope_chart(page).locator(".point").first.bounding_box()
    page.mouse.move(mark["x"] + mark["width"] / 2, mark["y"] + mark["height"] / 2)
    hover = page.locator(".hovertext").text_content()
    assert re.fullmatch(r"Frequency \(Hz\): 162\.\d+Modulation depth \(%\): [\d.]+", hover)
    page.mouse.move(box["x"] + 0.1 * box["width"], y)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.3 * box["width"], y, steps=3)
    page.mouse.up()
    page.get_by_text(f"+1{TIMES}shaft").first.wait_for(timeout=5000)
    assert axis_range(page) == pytest.approx(np.array([0.1, 0.3]) * before[1], rel=0.03)


def test_charts_fit_the_paper_when_printed(inner_report, open_report):
    page = open_report(inner_report[0]).page
    page.evaluate(
        "addEventListener('beforeprint', () => window.printed = "
        "[...document.querySelectorAll('.main-svg')].map(s => s.getBoundingClientRect().width))"
    )
    pdf = page.pdf(format="A4")
    assert max(page.evaluate("printed")) <= 183 / 25.4 * 96
    assert 2 <= len(re.findall(rb"/Type /Page\b", pdf)) <= 3
    assert envelope_chart(page).locator(".main-svg").first.bounding_box()["width"] > 1000


def test_every_kind_of_verdict_draws_on_a_phone_with_the_worst_first(tmp_path, open_report):
    results = [
        diagnosed(None, name="sound"),
        diagnosed("outer", name="flat", spoil=np.zeros_like),
        diagnosed("outer", name="clipped", spoil=np.sign),
        diagnosed("outer", name="unknown", given={"bearing": None, "rpm": None}),
        diagnosed("ball", name="ball", duration=12),
    ]
    bp.write_diagnosis_report(results, tmp_path / "all.html", title="a_long_file_name_" * 5)
    opened = open_report(tmp_path / "all.html", width=360)
    assert_drawn_cleanly(opened)
    order = opened.page.locator(".overview a").all_text_contents()
    assert order == ["ball", "unknown", "flat", "clipped", "sound"]
    assert "no impacts to show" in opened.page.locator(".channel").last.inner_text()

    # With so many channels the spectrum is thinned, and its line must still fall on the order.
    opened.page.get_by_label("Orders").first.check()
    x, y = envelope_chart(opened.page).evaluate(
        "chart => [[...chart.data[0].x], chart.calcdata[0].map(point => point.y)]"
    )
    assert x[np.argmax(y)] == pytest.approx(2 * 2.357, rel=0.01)


def test_names_stay_text_in_the_page_and_the_charts(tmp_path, open_report):
    channel, result = diagnosed(None, name=ODD_NAME, unit=ODD_NAME)
    channel = replace(channel, fs_source=ODD_NAME)
    result = replace(result, bearing=replace(result.bearing, designation=ODD_NAME))
    path = tmp_path / "odd.html"
    bp.write_diagnosis_report([(channel, result)], path, title=ODD_NAME, notes=[ODD_NAME])
    opened = open_report(path)
    assert_drawn_cleanly(opened)
    page = opened.page
    assert page.locator("img, a").count() == 0
    assert page.title().startswith(ODD_NAME)
    assert page.locator("h1").inner_text().count(ODD_NAME) == 2
    assert f"RMS amplitude ({ODD_NAME})" in page.locator(".ytitle").all_text_contents()
    assert f"Amplitude ({ODD_NAME})" in page.locator(".annotation-text").all_text_contents()


def test_the_comparison_draws_and_names_the_best_method(tmp_path, open_report):
    test = bp.simulate_paper2()
    result = bp.compare(test.signal, test.fs, truth=test.impacts, methods=["kurtogram", "cyclic"])
    bp.write_comparison_report(result, tmp_path / "methods.html", title=ODD_NAME)
    opened = open_report(tmp_path / "methods.html", width=360)
    assert_drawn_cleanly(opened)
    assert "cyclic method comes closest" in opened.page.locator(".verdict").inner_text()
    assert opened.page.locator("h1").inner_text() == ODD_NAME
    assert opened.page.locator(".js-line").count() == 2 * 4
