"""What people type into the site's search, and the page that should come first."""

import json
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from nstep.faults.catalogue import FAULTS

pytestmark = pytest.mark.slow

FIRST = {
    "GAE": "deep-rl",
    "7.16": "algorithms/tree-backup",
    "(7.14)": "algorithms/control-variate-sarsa",
    "sarsa": "algorithms/sarsa",
    "tree backup": "algorithms/tree-backup",
    "importance sampling": "algorithms/off-policy-td",
    "n-step return": "algorithms/td",
    "diverge": "pitfalls",
    "Q(sigma)": "algorithms/q-sigma",
    "SB3": "libraries",
    "behavior": "algorithms/off-policy-td",
}


@pytest.fixture(scope="module")
def search(new_page):
    page = new_page()
    page.goto("/")
    box, results = page.get_by_placeholder("Search"), page.locator(".md-search-result__item")

    def search(text):
        box.fill("")
        box.press("Backspace")
        expect(results).to_have_count(0)
        box.fill(text)
        box.press("End")
        expect(results.first).to_be_visible(timeout=20_000)
        return results.first

    yield search
    assert page.troubles == []


def links(result):
    return [urlsplit(link) for link in result.locator("a").evaluate_all("a => a.map(x => x.href)")]


def test_the_right_page_comes_first_with_words_to_read(search):
    found = {}
    for text in FIRST:
        result = search(text)
        found[text] = links(result)[0].path.strip("/")
        assert len(re.findall("[a-z]{3,}", result.inner_text())) > 10, text
    assert found == FIRST


def test_a_faults_id_leads_to_its_entry(search):
    """The page's title comes first. Longer ids that hold the same words may come next."""
    found = {id: [(link.path, link.fragment) for link in links(search(id))] for id in FAULTS}
    assert [id for id in FAULTS if ("/pitfalls/", id) not in found[id][1:4]] == []


def test_listings_and_helpers_stay_out_of_the_index(site):
    sections = json.loads((site / "search/search_index.json").read_text("utf-8"))["docs"]
    text = " ".join(section["title"] + section["text"] for section in sections)
    assert [
        word for word in ("b_of_A", "A backup at n = 3", "innermost_return") if word in text
    ] == []
