"""The page itself: order, escaping, size, and how it behaves in Chromium."""

import numpy as np
import pytest

from nexttan.assets._check._findings import CODES
from nexttan.assets._report import Exhibit, Listing, Picture, picture, write_page
from nexttan.assets._report._sentences import SENTENCES
from tests.toolchain import program

HOSTILE = '<img src=x onerror="document.title=1">{{ 7 * 7 }}\udc80</style>'


def grey(level, mark=None):
    return picture(np.full((64, 64), level), "grey", mark)


def listings():
    fixed = Exhibit("Green", "fixed", "It was.", comparison=(grey(0.1), grey(0.9)))
    seam = Exhibit("Seam", "warning", "A line.", pictures=(grey(0.5, (0.25, 0.75)),))
    hostile = Exhibit(HOSTILE, "error", HOSTILE, HOSTILE, f"nexttan {HOSTILE}")
    return [
        Listing("sound.glb", thumbnail=grey(0.3)),
        Listing("mended.glb", (fixed,)),
        Listing("a" * 200 + ".glb", (seam,), notes=(HOSTILE,)),
        Listing(HOSTILE, (hostile,)),
        Listing.failed("cut.glb", HOSTILE),
    ]


def test_names_stay_text(tmp_path):
    write_page(tmp_path / "a.html", HOSTILE, HOSTILE, listings())
    html = (tmp_path / "a.html").read_text("utf-8")
    assert "<img" not in html
    assert html.count("</style>") == 1
    assert "&lt;img src=x onerror=&#34;document.title=1&#34;&gt;{{ 7 * 7 }}" in html


def test_500_assets_stay_under_50_mb_and_errors_keep_their_pictures(tmp_path):
    random = np.random.default_rng(0)

    def exhibit(status):
        pictures = (Picture(random.bytes(size), (1, 1), status) for size in (15_000, 25_000))
        return Exhibit("Seam", status, "A line. " * 20, "Details. " * 40, pictures=tuple(pictures))

    statuses = "info", "warning", "warning", "error"
    many = [
        Listing(f"{k}.glb", tuple(map(exhibit, statuses)), Picture(random.bytes(4000), (1, 1), ""))
        for k in range(500)
    ]
    write_page(tmp_path / "a.html", "Check", "", many)
    assert (tmp_path / "a.html").stat().st_size < 50e6
    html = (tmp_path / "a.html").read_text("utf-8")
    assert (html.count('aria-label="error"'), html.count('aria-label="info"')) == (1000, 0)
    assert "of the least severe findings have no pictures" in html


@pytest.fixture(params=[1200, 360])
def page(request, tmp_path):
    from playwright.sync_api import sync_playwright

    write_page(tmp_path / "a.html", "Check", "5 files", listings())
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_page(viewport={"width": request.param, "height": 800}, offline=True)
        troubles = []
        page.on("pageerror", troubles.append)
        page.on("requestfailed", troubles.append)
        page.goto((tmp_path / "a.html").as_uri())
        yield page
        browser.close()
    assert troubles == []


def shown(page):
    return [row.get_attribute("data-status") for row in page.locator(".entry:visible").all()]


@pytest.mark.heavy
def test_the_worst_come_first_and_the_table_can_be_filtered(page):
    assert shown(page) == ["failed", "error", "warning", "fixed", "fine"]
    page.fill("[type=search]", "SEAM")
    assert shown(page) == ["warning"]
    page.uncheck("[value=warning]")
    assert shown(page) == []
    assert page.locator("#none").is_visible()


@pytest.mark.heavy
def test_nothing_is_wider_than_the_screen_and_no_name_runs(page):
    page.evaluate("document.querySelectorAll('details').forEach(row => row.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert page.title() == "Check"


@pytest.mark.heavy
def test_the_slider_moves_between_before_and_after(page):
    from nexttan.io.images.oiio import parse_image

    page.click("[data-status=fixed] summary")
    for value, level in ("100", 0.1), ("0", 0.9):
        page.fill(".comparison input", value)
        texels = parse_image(page.locator(".comparison div").screenshot(), "shot.png")
        assert np.median(texels[..., 0]) / 255 == pytest.approx(level, abs=0.02)


def test_every_finding_has_a_plain_sentence():
    assert set(SENTENCES) == set(CODES)
