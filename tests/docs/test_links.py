"""All that the manual points to exists."""

import re

import pytest

from tests.docs.pages import DOCS, prose
from tests.support.programs import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md")])


def links(page):
    """Each link within the project, as a path and an anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page.resolve(), anchor


def anchors(page):
    headings = re.findall("^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), path.name


def test_the_readme_lists_every_page():
    assert {each.resolve() for each in DOCS.glob("*.md")} <= {path for path, _ in links(ROOT / "README.md")}


def test_the_way_through_the_code_names_real_files():
    way = prose(DOCS / "contributing.md").split("## How a document travels")[1].split("## ")[0]
    paths = set(re.findall(r"`(\w+/[\w/.]*)`", way)) - {"worker/"}
    assert len(paths) > 10
    assert [each for each in paths if not (ROOT / "worker" / each).exists()] == []
