import shutil

import pytest

from verify.report import render_html

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def test_a_reader_unfolds_a_step_and_follows_an_erratum(notes, tmp_path):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if browser is None:
        pytest.skip("no Chromium is installed")
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    file = tmp_path / "notes.html"
    file.write_text(render_html([notes]), encoding="utf-8")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=browser, args=QUIET).new_page(
            viewport={"width": 375, "height": 600}
        )
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())

        reason = page.locator("#step-3 li", has_text="Line 11")
        assert not reason.is_visible()
        page.click("#step-3 summary")
        assert reason.is_visible()

        page.click("nav a")
        assert page.url.endswith("#step-4")
        playwright.expect(page.locator("#step-4")).to_be_in_viewport()
        assert "Left side" in page.inner_text("#step-4")

        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert requests == [file.as_uri()]
