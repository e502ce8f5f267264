"""The pages in papers/ are complete and follow the ledger. Sybil runs their examples."""

import pkgutil
import re
from pathlib import Path

import pytest

from ttref.equations import LEDGER
from ttref.equations.listings import checked_by
from ttref.equations.pages import PLACE, current_pages, refresh

PAPERS = Path(__file__).parents[1] / "papers"
PAGES = {path.name: path.read_text("utf-8") for path in sorted(PAPERS.glob("*.md"))}


def test_no_page_is_stale():
    stale = [name for name, page in current_pages(PAPERS).items() if page != PAGES[name]]
    assert not stale, "run: python -m ttref.equations.pages papers"


def test_the_index_has_every_equation_and_table():
    listed = re.findall(r"^\| \[(.+?)\]", PAGES["labels.md"], re.MULTILINE)
    assert {*(f"({n})" for n in range(1, 91)), "Table I", "Table III", "Table IV"} <= set(listed)


@pytest.mark.parametrize("label", LEDGER)
def test_the_index_names_real_tests_and_benchmarks(label):
    assert checked_by(LEDGER[label])
    for tests, benchmark in checked_by(LEDGER[label]):
        assert (PAPERS.parent / "tests" / f"test_{tests}.py").is_file()
        assert hasattr(pkgutil.resolve_name(f"asv_benchmarks.{benchmark}"), "time_call")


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
