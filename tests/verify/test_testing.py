"""`ttref.testing`, for other projects' suites."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

import ttref
from ttref.testing import assert_allclose
from ttref.testing.strategies import trains
from ttref.verify.inputs import build, rotated, scaled


@given(trains())
def test_a_train_is_close_to_itself_in_another_gauge(x):
    assert_allclose(ttref.TT(x).orthogonalize(0), x)


@pytest.mark.parametrize("scale", [1e-300, 1.0, 1e300])
def test_a_small_gap_is_measured_on_a_long_train_of_any_scale(scale):
    x = [scale * core for core in build("generic", [2] * 300, 3, complex)]
    y = scaled(rotated(np.random.default_rng(0), x), 1 + 1e-10)
    assert_allclose(y, x, rtol=1.01e-10)
    with pytest.raises(AssertionError, match="differ by 1e-10"):
        assert_allclose(y, x, rtol=0.99e-10)


def test_zero_nan_and_other_shapes():
    x = build("generic", [2, 3], 2)
    assert_allclose(scaled(x, 1e-9), scaled(x, 0), atol=2e-9)
    for actual, desired in (
        (x, scaled(x, 0)),
        (scaled(x, np.nan), x),
        (x, scaled(x, np.nan)),
        (x, build("generic", [3, 2], 2)),
    ):
        with pytest.raises(AssertionError):
            assert_allclose(actual, desired, atol=0.5)


def test_the_catalogue_as_pytest_cases(tmp_path):
    source = (Path(__file__).parent / "plain_adapter.py").read_text()
    (tmp_path / "mine.py").write_text(source.replace("a.conj()", "a"))
    (tmp_path / "test_mine.py").write_text(
        "import mine\nfrom ttref.testing import catalogue_test\n"
        "test_it = catalogue_test(mine, only=['vdot/*even', 'vdot/complex'], expected_failures=['*/complex'])"
    )
    out = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True).stdout
    assert "FAILED test_mine.py::test_it[vdot/complex-uneven]" in out
    assert "1 failed, 2 passed, 1 xfailed" in out
