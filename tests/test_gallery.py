import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ttref import gallery

grids = st.tuples(st.integers(1, 5), st.integers(2, 4))
numbers = st.floats(-9, 9)


def check(x, levels, q, function, rank):
    expected = function(np.arange(q**levels) / q**levels)
    assert x.shape == (q,) * levels
    assert x.ranks == (1, *[rank] * (levels - 1), 1)
    np.testing.assert_allclose(x.to_dense().ravel(), expected, rtol=1e-13, atol=1e-13)


def at(x, i):
    return x[tuple(map(int, np.base_repr(i, x.shape[0]).zfill(x.ndim)))]


@given(grids, numbers, st.sampled_from([1, 1j, 1 + 2j]))
def test_exponential(grid, size, direction):
    levels, q = grid
    check(gallery.exponential(levels, size * direction, q), levels, q, lambda t: np.exp(size * direction * t), 1)


@given(grids, numbers, numbers)
def test_sine(grid, frequency, phase):
    levels, q = grid
    check(gallery.sine(levels, frequency, phase, q), levels, q, lambda t: np.sin(2 * np.pi * frequency * t + phase), 2)


@given(grids, st.lists(numbers, max_size=5), st.sampled_from([1.5, 2j]))
def test_polynomial(grid, lower, leading):
    levels, q = grid
    c = [*lower, leading]
    check(gallery.polynomial(levels, [*c, 0], q), levels, q, np.polynomial.Polynomial(c), len(c))


@pytest.mark.parametrize(("levels", "q"), [(1, 2), (4, 2), (3, 3)])
def test_step_at_every_index(levels, q):
    for index in range(q**levels + 1):
        check(gallery.step(levels, index, q), levels, q, lambda t, index=index: t >= index / q**levels, 2)


@pytest.mark.parametrize(("levels", "q"), [(70, 2), (60, 3)])
def test_values_on_grids_beyond_int64(levels, q):
    i = q**levels * 5 // 7
    t = Fraction(i, q**levels)
    frequency = 2**61 + 12345
    assert at(gallery.exponential(levels, -3, q), i) == pytest.approx(math.exp(-3 * t), rel=1e-13)
    assert at(gallery.sine(levels, frequency, 1, q), i) == pytest.approx(
        math.sin(2 * math.pi * (frequency * t % 1) + 1), abs=1e-13
    )
    assert at(gallery.polynomial(levels, [1, -2, 0, 5], q), i) == pytest.approx(float(1 - 2 * t + 5 * t**3), rel=1e-13)
    assert [at(gallery.step(levels, i, q), i + offset) for offset in (-1, 0, 1)] == [0, 1, 1]


def test_the_ranks_are_the_least_possible():
    for x, rank in [(gallery.sine(10, 3.3), 2), (gallery.polynomial(10, [1, 2, 3, 4]), 4), (gallery.step(10, 341), 2)]:
        assert np.linalg.matrix_rank(x.to_dense().reshape(32, 32)) == rank == max(x.ranks)


def test_ones():
    assert np.array_equal(gallery.ones((2, 1, 3)).to_dense(), np.ones((2, 1, 3)))


@pytest.mark.parametrize("dtype", [float, complex])
def test_random_has_feasible_ranks_a_fixed_seed_and_unit_scale(dtype):
    x = gallery.random((2, 3, 4, 2), 5, dtype=dtype)
    assert (x.ranks, x.dtype) == ((1, 2, 5, 2, 1), dtype)
    assert np.array_equal(x.to_dense(), gallery.random((2, 3, 4, 2), 5, dtype=dtype).to_dense())
    squares = [np.linalg.norm(gallery.random((5, 6, 7), 4, dtype=dtype, rng=n).to_dense()) ** 2 for n in range(200)]
    assert len(set(squares)) == 200
    assert np.mean(squares) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: gallery.exponential(0, 1), ValueError, "levels"),
        (lambda: gallery.exponential(4, 1e4), ValueError, "rate"),
        (lambda: gallery.exponential(4, [1, 2]), TypeError, "rate"),
        (lambda: gallery.sine(4, np.nan), ValueError, "frequency"),
        (lambda: gallery.sine(4, 1, 1j), TypeError, "phase"),
        (lambda: gallery.sine(4, 1, q=1), ValueError, "q"),
        (lambda: gallery.polynomial(4, []), ValueError, "coefficients"),
        (lambda: gallery.step(4, 17), ValueError, "index"),
        (lambda: gallery.step(4, 1.5), TypeError, "index"),
        (lambda: gallery.random((2, 2), 0), ValueError, "rank"),
        (lambda: gallery.random((2, 2), 1, dtype=int), TypeError, "dtype"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call()
