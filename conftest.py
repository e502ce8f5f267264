"""Runs the `>>>` examples in the `python` fences of the README, the manual and the companion to the paper."""

from contextlib import chdir
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE

import pytest
import scipy.linalg  # noqa: F401 (loads its BLAS, so that the limit reaches it)
from sybil import Sybil
from sybil.parsers.markdown import PythonCodeBlockParser, SkipParser
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """The dense oracles are small, and run many times slower while NumPy's and SciPy's thread pools compete."""
    with threadpool_limits(1, "blas"):
        yield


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
