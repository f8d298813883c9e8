"""Drives the report in the system's Chromium, offline. Playwright downloads nothing for it."""

import csv
import shutil
from pathlib import Path

import pytest

from helpers.cohorts import table

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
MARKUP = '</script><i id="theirs">"µ" & {{ 1 }}</i>'


@pytest.fixture
def tab():
    if not (browser := next(filter(None, map(shutil.which, BROWSERS)), None)):
        pytest.skip(f"no browser: none of {', '.join(BROWSERS)} is on PATH")
    api = pytest.importorskip("playwright.sync_api", reason="playwright is in the dev extra")
    with api.sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=browser)
        yield chromium.new_context(offline=True).new_page()
        chromium.close()


@pytest.mark.parametrize("overlays", ["--overlays", "--no-overlays"])
def test_a_reader_enlarges_a_picture_and_switches_its_view(tab, cli, study, ran, overlays):
    with Path("m.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [("file", "arm"), ("in/L.bmp", MARKUP), ("in/R.bmp", MARKUP), ("in/b/L.bmp", "b")]
        )
    assert cli("segment", "m.csv", overlays, "-o", "out").exit_code == 0
    assert cli("report", "out", "--group-by", "arm", "-o", "alone/page.html").exit_code == 0
    address, problems, requests = Path("alone/page.html").absolute().as_uri(), [], []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(address)

    headings = tab.locator("h2").all_inner_texts()
    assert [*headings[:2], headings[-1]] == ["Outliers", "The lowest quality_score", "Methods"]
    assert tab.locator("#density tbody th").all_inner_texts() == [MARKUP, "b"]
    assert "Arteries and veins were told apart" in tab.inner_text("#methods")

    thumbnail, enlarged = tab.locator("#lowest button").first, tab.locator("#viewer img")
    assert not enlarged.is_visible()
    thumbnail.click()
    assert enlarged.bounding_box()["height"] > 2 * thumbnail.bounding_box()["height"]
    lowest = min(table().values(), key=lambda row: float(row["quality_score"]))
    assert tab.inner_text("#caption").startswith(f"{lowest['output']} · arm: {lowest['arm']}")
    seen = {}
    for view in ("Photograph", "Vessels", "Anatomy"):
        tab.locator("#viewer").get_by_role("button", name=view).click()
        assert tab.inner_text("[aria-pressed=true]") == view
        assert enlarged.evaluate("img => img.decode().then(() => img.naturalWidth)") == 320
        assert tab.is_visible("#legend") == (view == "Anatomy")
        seen[view] = enlarged.get_attribute("src")
    assert len(set(seen.values())) == 3
    tab.keyboard.press("1")
    assert enlarged.get_attribute("src") == seen["Photograph"]
    tab.keyboard.press("Escape")
    assert not enlarged.is_visible()

    tab.locator("#lowest button").last.click()
    assert tab.inner_text("[aria-pressed=true]") == "Photograph"
    assert enlarged.get_attribute("src") != seen["Photograph"]
    tab.click("#close")
    assert not enlarged.is_visible()

    assert tab.locator("#theirs").count() == 0
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [address]
