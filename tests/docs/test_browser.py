"""Every page of the built site, in headless Chromium."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from tests.docs.samples import COMMAND, ROOT

pytestmark = pytest.mark.slow

PHONE = {"width": 360, "height": 640}
RAW_MARKUP = re.compile(r".{0,30}(?:\\[a-zA-Z(\[]|\$|_\{|\^\{|///|<!--|\]\(|\*\*).{0,30}")
STATEMENT = re.compile(r"^(?:>>>|\.\.\.) (.*)", re.MULTILINE)
READ_PAGE = """() => {
    const prose = document.querySelector("article").cloneNode(true);
    prose.querySelectorAll("pre, code, script").forEach(code => code.remove());
    return {
        prose: prose.textContent,
        ids: [...document.querySelectorAll("[id]")].map(element => element.id),
        links: [...document.querySelectorAll("a[href]")].map(link => link.href),
    };
}"""
WIDTH_WITH_ALL_OPEN = """() => {
    document.querySelectorAll("details").forEach(fold => fold.open = true);
    return document.documentElement.scrollWidth;
}"""


@pytest.fixture(scope="module")
def visits(new_page, site):
    """What each page holds, by its path."""
    page, visits = new_page(viewport=PHONE), {}
    for file in sorted(site.rglob("index.html")):
        path = "/" + file.relative_to(site).as_posix().removesuffix("index.html")
        page.goto(path)
        page.evaluate("document.fonts.ready")
        width = page.evaluate(WIDTH_WITH_ALL_OPEN)
        visits[path] = page.evaluate(READ_PAGE) | {"width": width, "troubles": page.troubles[:]}
        page.troubles.clear()
    page.close()
    assert len(visits) == len(list((ROOT / "docs").rglob("*.md")))
    return visits


def test_no_page_has_an_error_or_asks_for_anything_outside(visits):
    assert {path: seen["troubles"] for path, seen in visits.items() if seen["troubles"]} == {}


def test_no_page_shows_raw_tex_or_markdown(visits):
    found = {path: RAW_MARKUP.findall(seen["prose"]) for path, seen in visits.items()}
    assert {path: markup for path, markup in found.items() if markup} == {}


def test_no_page_is_wider_than_a_phone(visits):
    assert [path for path, seen in visits.items() if seen["width"] > PHONE["width"]] == []


def test_no_link_is_broken(visits, site, address):
    def leads_somewhere(link):
        path, anchor = unquote(urlsplit(link).path), unquote(urlsplit(link).fragment)
        if path in visits:
            return not anchor or anchor in visits[path]["ids"]
        return (site / path.lstrip("/")).is_file()

    links = {link for seen in visits.values() for link in seen["links"] if link.startswith(address)}
    assert len(links) > len(visits)
    assert {link for link in links if not leads_somewhere(link)} == set()


def test_mathematics_is_typeset_in_the_sites_font(new_page):
    page = new_page()
    page.goto("/algorithms/tree-backup/")
    fonts = page.evaluate(
        "document.fonts.ready.then(all => [...all].map(f => [f.family, f.status]))"
    )
    assert fonts == [["STIX Two Math", "loaded"]]
    base, subscript = (
        part.bounding_box() for part in page.locator(".equation msub").first.locator("> *").all()
    )
    assert subscript["y"] + subscript["height"] > base["y"] + base["height"]


def test_a_link_to_a_fault_opens_it(new_page):
    page = new_page()
    page.goto("/pitfalls/#tree-backup-skips-last-step")
    expect(page.locator("details:has(#tree-backup-skips-last-step) pre")).to_be_in_viewport()


def test_the_copy_button_takes_only_what_is_typed(new_page, site):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    for guide in sorted(site.glob("guides/*/")):
        page.goto(f"/guides/{guide.name}/")
        for block in page.locator(".highlight:has(.gp):visible").all():
            block.get_by_title("Copy to clipboard").click()
            copied = page.evaluate("navigator.clipboard.readText()").splitlines()
            shown = block.locator("code").inner_text() + "\n"
            typed = (COMMAND if shown.startswith("$") else STATEMENT).findall(shown)
            lines = [line.strip() for command in typed for line in command.splitlines()]
            assert [line.strip() for line in copied if line.strip()] == list(filter(None, lines))
