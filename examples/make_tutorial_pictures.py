"""Run the tutorial's commands, and put their pictures into docs/images. It needs Chromium."""

import io
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

EXAMPLES = Path(__file__).resolve().parent
DOCS = EXAMPLES.parent / "docs"
WIDTH = 1000


def follow_tutorial(folder: Path) -> None:
    subprocess.run([sys.executable, EXAMPLES / "make_delivery.py"], cwd=folder, check=True)
    for command in re.findall(r"^\$ (nexttan .*)", (DOCS / "tutorial.md").read_text(), re.M):
        subprocess.run([sys.executable, "-m", *shlex.split(command)], cwd=folder, check=False)


def screenshot(report: Path, selector: str) -> io.BytesIO:
    """The first part of the page that `selector` finds."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 600})
        page.goto(report.as_uri())
        part = page.locator(selector).first
        part.evaluate("part => part.closest('details')?.setAttribute('open', '')")
        return io.BytesIO(part.screenshot())


def save(picture: Path | io.BytesIO, name: str) -> None:
    Image.open(picture).convert("RGB").save(DOCS / "images" / name, optimize=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        follow_tutorial(folder)
        save(screenshot(folder / "check.html", "html"), "report.png")
        save(screenshot(folder / "fix.html", "details:has(.comparison)"), "tutorial-fix.png")
        for name in ("before.png", "after.png"):
            save(folder / name, f"tutorial-{name}")


if __name__ == "__main__":
    main()
