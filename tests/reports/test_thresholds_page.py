"""The page of thresholds, as HTML source and in a browser."""

import random
import subprocess

import pytest
from helpers import XSS_PAYLOAD, write_file

from conll_eval import thresholds


def compute_thresholds(labels=("A", "micro", XSS_PAYLOAD), count=300):
    rng = random.Random(1)
    rows = [(start, start + 1, rng.choice(labels), rng.random()) for start in range(count)]
    return thresholds(gold=[[row[:3] for row in rows if rng.random() < row[3]]], predicted=[rows])


@pytest.fixture
def page_url():
    return write_file("page.html", compute_thresholds().render("html")).resolve().as_uri()


def test_page_and_notebook_have_two_charts_for_each_row():
    result = compute_thresholds()
    for text in (result.render("html"), result._repr_html_()):
        assert (text.count("<svg"), "<img" in text, "http" in text) == (8, False, False)
    assert "<script" not in result._repr_html_()


def test_page_size_is_bounded():
    text = compute_thresholds([f"L{number}" for number in range(40)], 12_000).render("html")
    assert (len(text) < 400_000, "10 less frequent labels are omitted" in text) == (True, True)


@pytest.mark.browser
def test_selected_curve_is_in_the_url(browser_page, page_url):
    browser_page.goto(page_url)
    assert browser_page.locator(".panel:visible").count() == 4
    for label in (XSS_PAYLOAD, "A"):
        browser_page.select_option("select", label=label)
        browser_page.reload()
        assert browser_page.locator(".panel:visible h2").all_text_contents() == [label]


@pytest.mark.browser
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_page_fits_and_is_accessible(browser_page, page_url, scheme, width):
    from axe_playwright_python.sync_playwright import Axe

    browser_page.emulate_media(color_scheme=scheme)
    browser_page.set_viewport_size({"width": width, "height": 800})
    browser_page.goto(page_url)
    assert Axe().run(browser_page).response["violations"] == []
    assert browser_page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.browser
def test_printed_page_has_every_chart(browser_page, page_url):
    browser_page.goto(page_url)
    browser_page.pdf(path="page.pdf", format="A4")
    text = subprocess.run(["pdftotext", "page.pdf", "-"], capture_output=True, text=True, check=True).stdout
    assert (text.count("Reliability diagram"), text.count("recall (%)")) == (4, 4)
