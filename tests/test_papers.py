"""The pages in papers/ are complete and follow the ledger. Sybil runs their examples."""

import re
from pathlib import Path

import pytest

from ttref.equations import LEDGER
from ttref.equations.pages import PLACE, filled, refresh

PAPERS = Path(__file__).parents[1] / "papers"
PAGES = {path.name: path.read_text("utf-8") for path in sorted(PAPERS.glob("*.md"))}


@pytest.mark.parametrize("name", PAGES)
def test_no_page_is_stale(name):
    assert PAGES[name] == filled(PAGES[name]), "run: python -m ttref.equations.pages papers"


def test_each_label_is_once_on_the_page_of_its_section():
    found = [(place["label"], page.split(":")[0]) for page in PAGES.values() for place in PLACE.finditer(page)]
    assert sorted(found) == sorted((label, f"# Section {entry.section}") for label, entry in LEDGER.items())


def test_the_index_links_every_page():
    assert set(re.findall(r"\]\((\w+\.md)\)", PAGES["README.md"])) == set(PAGES) - {"README.md"}


@pytest.mark.parametrize("name", PAGES)
def test_no_example_hides_from_sybil(name):
    assert ">>>" not in re.sub(r"```python\n.*?```", "", PAGES[name], flags=re.DOTALL)


def test_refresh_replaces_only_the_marked_places(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("before\n<!-- ledger: 36 -->\noutdated\n<!-- end -->\nafter\n")
    refresh(tmp_path)
    text = page.read_text()
    assert text.startswith("before\n")
    assert text.endswith("\nafter\n")
    assert "outdated" not in text
    assert all(part in text for part in (LEDGER["36"].formula, LEDGER["36"].errata[0].printed, "def frame("))
