"""Runs the `>>>` examples in docstrings, and in the `python` fences of the README, the manual and the companion."""

from contextlib import chdir
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE

import numpy as np
import pytest
import scipy.linalg  # noqa: F401 (loads its BLAS, so that the limit reaches it)
from sybil import Sybil
from sybil.parsers.markdown import PythonCodeBlockParser, SkipParser
from sybil.parsers.rest import DocTestParser
from threadpoolctl import threadpool_limits

import ttref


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


_FLAGS = ELLIPSIS | NORMALIZE_WHITESPACE
_pages = Sybil(
    parsers=[PythonCodeBlockParser(doctest_optionflags=_FLAGS), SkipParser()],
    patterns=["README.md", "docs/*.md", "papers/*.md"],
    fixtures=["in_scratch_folder"],
)
_docstrings = Sybil(
    parsers=[DocTestParser(optionflags=_FLAGS)],
    patterns=["ttref/*.py", "ttref/*/*.py"],
    excludes=["ttref/__main__.py"],
    fixtures=["in_scratch_folder"],
    setup=lambda namespace: namespace.update(np=np, ttref=ttref),
)
pytest_collect_file = (_pages + _docstrings).pytest()
