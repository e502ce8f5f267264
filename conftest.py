"""Runs the `>>>` examples in the `python` fences of the README, the manual and the companion to the paper."""

from contextlib import chdir
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE

import pytest
from sybil import Sybil
from sybil.parsers.markdown import PythonCodeBlockParser, SkipParser


@pytest.fixture(scope="module")
def in_scratch_folder(tmp_path_factory):
    """Examples may write files; each page gets its own folder for them."""
    with chdir(tmp_path_factory.mktemp("page")):
        yield


pytest_collect_file = Sybil(
    parsers=[PythonCodeBlockParser(doctest_optionflags=ELLIPSIS | NORMALIZE_WHITESPACE), SkipParser()],
    patterns=["README.md", "docs/*.md", "papers/*.md"],
    fixtures=["in_scratch_folder"],
).pytest()
