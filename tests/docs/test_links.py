import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from doc_pages import PAGES, ROOT, blocks, spans


def links(page):
    """The file and the anchor of each link and picture that stays in the repository."""
    addresses = [
        urlsplit(span.attrs.get("href") or span.attrs.get("src", "")) for span in spans(page)
    ]
    return [
        (
            (page.parent / unquote(each.path)).resolve() if each.path else page,
            unquote(each.fragment),
        )
        for each in addresses
        if not each.scheme and (each.path or each.fragment)
    ]


def anchors(page):
    titles = [text.content for tag, text in pairwise(blocks(page)) if tag.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    linked = {file for file, _ in links(ROOT / "README.md")}
    assert [page.name for page in (ROOT / "docs").glob("*.md") if page not in linked] == []
