"""README.md and docs/ hold together: links lead somewhere, and nothing public is left out."""

import re
from pathlib import Path

import pytest

from tests.test_public_api import public_objects

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def links(page):
    """(file, anchor) of each relative link."""
    for target in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        if "://" not in target:
            name, _, anchor = target.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_front_page_leads_to_every_other():
    linked = {file for file, _ in links(ROOT / "docs" / "index.md")}
    assert [page.name for page in PAGES[1:] if page.resolve() not in linked] == ["index.md"]


def test_every_public_function_is_mentioned():
    words = set(re.findall(r"\w+", "\n".join(page.read_text("utf-8") for page in PAGES)))
    functions = [name for name, _ in public_objects() if name.rpartition(".")[2].islower()]
    assert [name for name in functions if name.rpartition(".")[2] not in words] == []
