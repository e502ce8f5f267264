"""Rounding and mode permutation keep their promise on every route, and rounding agrees with the reference."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import METHODS, assert_compressed, dense, distance, limits, magnitude, norm, smooth

from ttref import TT, TTMatrix, reference
from ttref.fast.trimming import trimmed
from ttref.reference import add
from ttref.testing.strategies import matrices, trains
from ttref.verify.inputs import ORDINARY, STRUCTURES, build, scaled

each_method = pytest.mark.parametrize("method", METHODS)


def check_rounding(cores, method="auto", size=None, **limits):
    x = (TT if cores[0].ndim == 3 else TTMatrix)(cores)
    result = x.round(method=method, **limits)
    assert type(result) is type(x)
    assert_compressed(result, cores, size=size, **limits)
    return result


@each_method
@given(cores=trains(max_rank=6) | matrices(), limits=limits)
def test_small_trains(method, cores, limits):
    check_rounding(cores, method, magnitude(cores), **limits)


@each_method
@given(cores=trains(structures=ORDINARY))
def test_agrees_with_the_reference(method, cores):
    rtol = 1e-7
    x, expected = TT(cores).round(rtol=rtol, method=method), reference.round(cores, rtol=rtol)
    assert distance(x.cores, expected) <= 2 * rtol * norm(cores)
    assert x.storage <= 1.5 * sum(core.size for core in expected)


@each_method
@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("dtype", [float, complex])
def test_long_trains_of_small_rank(dtype, structure, method):
    cores = build(structure, (2, 3) * 10, 12, dtype)
    for rtol in [None, 1e-12, 1e-9, 1e-6, 1e-3, 0.1]:
        check_rounding(cores, method, rtol=rtol)
    check_rounding(cores, method, max_rank=5)


# Millions of flops in a core: enough to be worth several threads.
WIDE = (9, 12, 8, 10, 7, 11, 9), (9, 64, 90, 130, 75, 9)


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("limits", [{}, {"rtol": 1e-10}, {"rtol": 1e-4}, {"max_rank": 40}], ids=str)
def test_large_ranks(structure, limits):
    check_rounding(build(structure, *WIDE), **limits)


@each_method
@pytest.mark.parametrize("structure", ["rank deficient", "graded, rotated", "noise 1e-08"])
def test_large_complex_ranks(structure, method):
    check_rounding(build(structure, (8,) * 6, 64, complex), method, rtol=1e-9)


@each_method
@pytest.mark.parametrize("gap", [1e-4, 1e-9])
def test_large_ranks_under_cancellation(gap, method):
    x, small = build("generic", (8,) * 7, 40), build("generic", (8,) * 7, 5, seed=1)
    check_rounding(add(add(x, scaled(small, gap)), scaled(x, -1)), method, size=2.0, rtol=1e-3)


@given(trains(), limits, st.data())
def test_transpose(cores, limits, data):
    axes = data.draw(st.permutations(range(len(cores))))
    assert_compressed(
        TT(cores).transpose(axes, **limits), dense(cores).transpose(axes), size=magnitude(cores), **limits
    )


@pytest.mark.parametrize("limits", [{}, {"rtol": 1e-8}, {"rtol": 1e-2}, {"max_rank": 12}], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_transpose_with_many_swaps(seed, limits):
    x = TT.from_dense(smooth((2, 3, 4, 2, 3, 2, 4, 3, 2)))
    axes = np.random.default_rng(seed).permutation(x.ndim).tolist()
    assert_compressed(x.transpose(axes, **limits), dense(x.cores).transpose(axes), **limits)


def steep(dtype=float, seed=0):
    """Each bond's indices fall off by half, so most of them can simply be deleted."""
    cores = build("generic", (8,) * 8, 96, dtype, seed)
    return [core * 0.5 ** np.arange(core.shape[2]) for core in cores]


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("rtol", [1e-2, 1e-5, 1e-9])
def test_negligible_indices_are_trimmed(dtype, rtol):
    cores = steep(dtype)
    assert trimmed(TT(cores)._packed, rtol).train.data.size < sum(core.size for core in cores) / 2
    check_rounding(cores, rtol=rtol)


@pytest.mark.parametrize("gap", [1e-5, 1e-9])
def test_indices_that_matter_after_cancellation_are_not_trimmed(gap):
    large = build("generic", (8,) * 8, 3, seed=1)
    small = scaled(steep(), gap / norm(steep()))
    check_rounding(add(add(large, small), scaled(large, -1)), size=2.0, rtol=1e-3)


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("limits", [{}, {"rtol": 1e-7}, {"max_rank": 50}], ids=str)
def test_rounding_in_two_halves(structure, limits):
    cores = build(structure, (9, 16, 12, 14, 13, 15, 9), (9, 130, 150, 140, 120, 9))
    assert structure == "rank one" or TT(cores)._packed.flops() > 1.6e8
    check_rounding(cores, **limits)
