"""Cross approximation: closed forms, fault kind K20, and what it asks of the function."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ttref
from ttref import gallery
from ttref.testing import assert_allclose
from ttref.testing.strategies import dtypes, seeds
from ttref.verify.adapter import sampler
from ttref.verify.inputs import build


@settings(max_examples=20)
@given(
    st.sampled_from([(2,) * 20, (7,) * 6, (30, 1, 40, 20), (200, 150), (9000,), (3,) * 45]),
    st.integers(1, 7),
    dtypes,
    seeds,
)
def test_a_train_is_recovered_and_no_entry_is_asked_twice(shape, rank, dtype, seed):
    x, asked = build("generic", shape, rank, dtype, seed), []

    def f(index):
        asked.extend(map(bytes, index))
        return sampler(x)(index)

    result = ttref.cross(f, shape, rng=seed)
    assert_allclose(result.x, x, rtol=1e-8)
    assert max(result.x.ranks) <= rank
    assert len(set(asked)) == len(asked) == result.evaluations


@pytest.mark.parametrize("rtol", [1e-2, 1e-5, 1e-8, 1e-12])
@pytest.mark.parametrize("scale", [1.0, 1e-200, 1e200])
def test_the_estimate_is_near_the_true_error(rtol, scale):
    array = 1 / (1 + sum(np.ix_(*[np.arange(24.0)] * 4)))
    result = ttref.cross(lambda index: scale * array[tuple(index.T)], array.shape, rtol=rtol)
    error = np.linalg.norm(result.x.to_dense() / scale - array) / np.linalg.norm(array)
    assert error <= 1.5 * rtol
    assert error / 2 <= result.error_estimate <= 2 * error


def integral(f, order, low, points, rtol):
    nodes, weights = np.polynomial.legendre.leggauss(points)
    nodes, weights = low + (nodes + 1) * (1 - low) / 2, weights * (1 - low) / 2
    x = ttref.cross(lambda index: f(nodes[index]), [points] * order, rtol=rtol).x
    return ttref.vdot(ttref.TT([weights[None, :, None]] * order), x)


def test_two_integrals():
    """From the examples and tests of TensorCrossInterpolation.jl; the first has a closed form."""
    exact = np.array([-65205, -6250, 24010, 14641]) @ np.log([3, 5, 7, 11]) / 24
    assert integral(lambda x: 32 / (1 + 2 * x.sum(axis=1)), 5, 0, 15, 1e-11) == pytest.approx(exact, rel=1e-10)
    wavy = integral(
        lambda x: 1000 * np.cos(10 * (x**2).sum(axis=1)) * np.exp(-(x.sum(axis=1) ** 4) / 1000), 10, -1, 30, 1e-11
    )
    assert wavy == pytest.approx(-5.4960415218049, abs=1e-3)


def test_a_narrow_peak_is_climbed():
    shape, profile = [50] * 12, np.exp(-((np.arange(50) - 31.0) ** 2) / 8)
    x = ttref.cross(lambda index: profile[index].prod(axis=1) + profile[::-1][index].prod(axis=1), shape).x
    assert_allclose(x, ttref.TT([profile[None, :, None]] * 12) + ttref.TT([profile[None, ::-1, None]] * 12), rtol=1e-8)


def test_a_spike_is_exact_when_it_is_a_pivot():
    spike = (1, 7, 3, 0, 5, 2)
    x = ttref.cross(lambda index: 1 + 1000.0 * (index == spike).all(axis=1), [8] * 6, pivots=[spike]).x
    assert (x[spike], x.sum(), max(x.ranks)) == (pytest.approx(1001), pytest.approx(8**6 + 1000), 2)


def test_all_zero_samples_are_flagged():
    with pytest.warns(UserWarning, match="every sample of f was zero"):
        result = ttref.cross(lambda index: np.zeros(len(index)), [8] * 6)
    assert (result.converged, result.error_estimate, max(result.x.ranks), result.x.norm()) == (False, 1, 1, 0)


def test_a_miss_is_never_silent():
    noise, x = np.random.default_rng(0), build("generic", [6] * 7, 9)
    with pytest.raises(ttref.ConvergenceError, match="noisy") as caught:
        ttref.cross(lambda index: 1 + 1e-3 * noise.standard_normal(len(index)), [6] * 12, max_evaluations=200_000)
    assert 1e-4 < caught.value.result.error_estimate < 0.1
    capped = ttref.cross(sampler(x), [6] * 7, max_rank=3)
    assert (capped.converged, max(capped.x.ranks)) == (False, 3)


def test_an_entrywise_function():
    x, y = gallery.sine(24, 3), gallery.polynomial(24, [2, 1])
    assert_allclose(ttref.entrywise(np.divide, x, y).x * y, x, rtol=3e-8)


@pytest.mark.parametrize(
    ("f", "options", "error", "message"),
    [
        (
            lambda index: np.where((index == 3).all(axis=1), np.nan, 1),
            {"pivots": [[3] * 6]},
            ValueError,
            r"nan at the index \(3, 3, 3, 3, 3, 3\)",
        ),
        (lambda index: 1.0, {}, ValueError, "one value for each"),
        (lambda index: index[:, 0], {"pivots": [[8] * 6]}, IndexError, "pivots"),
        (None, {}, TypeError, "callable"),
    ],
)
def test_bad_input(f, options, error, message):
    with pytest.raises(error, match=message):
        ttref.cross(f, [8] * 6, **options)
