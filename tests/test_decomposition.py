"""TT-SVD keeps its promise on every route, and agrees with the reference."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from oracles import (
    METHODS,
    assert_close,
    assert_compressed,
    dense,
    frobenius,
    limits,
    merged,
    modes,
    smooth,
    with_noise,
)

from ttref import TT, TTMatrix, reference
from ttref.testing.strategies import matrices, trains
from ttref.verify.inputs import ORDINARY, build, gaussian

each_method = pytest.mark.parametrize("method", METHODS)


@each_method
@given(cores=trains(), limits=limits)
def test_small_tensors(method, cores, limits):
    array = dense(cores)
    assert_compressed(TT.from_dense(array, method=method, **limits), array, **limits)


@each_method
@given(cores=matrices(), limits=limits)
def test_small_matrices(method, cores, limits):
    A = TTMatrix.from_dense(dense(cores), modes(cores), modes(cores, 2), method=method, **limits)
    assert (A.row_shape, A.col_shape) == (modes(cores), modes(cores, 2))
    assert_compressed(A, dense(merged(cores)), **limits)


@each_method
@given(cores=trains(structures=ORDINARY))
def test_agrees_with_the_reference(method, cores):
    array, rtol = dense(cores), 1e-7
    x, expected = TT.from_dense(array, rtol=rtol, method=method), reference.from_dense(array, rtol=rtol)
    assert frobenius(dense(x.cores) - dense(expected)) <= 2 * rtol * frobenius(array)
    assert x.storage <= 1.5 * sum(core.size for core in expected)


def low_rank(shape, rank, noise=0.0, dtype=float, structure="generic"):
    return with_noise(dense(build(structure, shape, rank, dtype)), noise)


def grid(*shape):
    return 1 / (1 + sum(np.ix_(*map(np.arange, shape))))


BITS = (2,) * 18
LARGE = {
    "smooth, tight": (lambda: smooth((2,) * 21), {"rtol": 1e-12}),
    "smooth, loose": (lambda: smooth((2,) * 20), {"rtol": 1e-4}),
    "smooth, exact": (lambda: smooth(BITS), {}),
    "smooth, capped": (lambda: smooth((4,) * 10), {"max_rank": 5}),
    "smooth, huge": (lambda: 1e200 * smooth(BITS), {"rtol": 1e-9}),
    "smooth, tiny": (lambda: 1e-200 * smooth(BITS), {"rtol": 1e-9}),
    "grid": (lambda: grid(32, 32, 32, 32), {"rtol": 1e-10}),
    "low rank, exact": (lambda: low_rank(BITS, 7), {}),
    "graded": (lambda: low_rank((8,) * 6, 24, structure="graded, rotated"), {"rtol": 1e-11}),
    "slow decay": (lambda: low_rank((8,) * 6, 50, structure="slow decay"), {"rtol": 0.02}),
    "noise below a loose tolerance": (lambda: low_rank((2,) * 20, 8, 1e-2), {"rtol": 0.1}),
    "noise near a loose tolerance": (lambda: low_rank(BITS, 8, 1e-2), {"rtol": 1.2e-2}),
    "noise below a tight tolerance": (lambda: low_rank((2,) * 20, 8, 1e-11), {"rtol": 1e-10}),
    "noise at the limit of a Gram matrix": (lambda: low_rank(BITS, 8, 1e-8), {"rtol": 5e-8}),
    "noise above a tight tolerance": (lambda: low_rank(BITS, 8, 1e-8), {"rtol": 1e-10}),
    "cap overrides tolerance": (lambda: low_rank(BITS, 12, 1e-5), {"rtol": 1e-10, "max_rank": 6}),
    "cap does not bind": (lambda: low_rank(BITS, 4), {"max_rank": 30}),
    "incompressible": (lambda: gaussian(np.random.default_rng(0), (4,) * 9), {"rtol": 1e-3}),
    "incompressible, capped": (lambda: gaussian(np.random.default_rng(0), BITS), {"max_rank": 10}),
    "odd modes": (lambda: smooth((3, 1, 17, 5, 7, 1, 13, 23)), {"rtol": 1e-9}),
    "long first mode": (lambda: smooth((50_021, 3, 2)), {"rtol": 1e-9}),
    "long middle mode": (lambda: smooth((3, 30_011, 3)), {"rtol": 1e-9}),
    "long last mode": (lambda: smooth((2, 3, 50_021)), {"rtol": 1e-9}),
    "matrix": (lambda: grid(500, 600), {"rtol": 1e-10}),
    "vector": (lambda: smooth((2**18,)), {"rtol": 1e-3}),
    "Fortran order": (lambda: np.asfortranarray(smooth((8,) * 6)), {"rtol": 1e-9}),
    "uint8": (lambda: (120 + 60 * smooth((4,) * 9)).astype(np.uint8), {"rtol": 0.02}),
    "float32": (lambda: smooth(BITS).astype(np.float32), {"rtol": 1e-5}),
    "complex, tight": (lambda: np.exp(3j * smooth(BITS)), {"rtol": 1e-11}),
    "complex, noisy": (lambda: low_rank(BITS, 6, 1e-3, complex), {"rtol": 1e-2}),
    "zero": (lambda: np.zeros(BITS), {"rtol": 1e-6}),
    "one entry": (lambda: (np.arange(2**18) == 123_457).reshape(BITS), {"rtol": 1e-6}),
}


@each_method
@pytest.mark.parametrize("case", LARGE)
def test_large_tensors(case, method):
    make, limits = LARGE[case]
    array = make()
    assert_compressed(TT.from_dense(array, method=method, **limits), array, **limits)


@each_method
@pytest.mark.parametrize("noise", [1e-2, 1e-5, 1e-8, 1e-11])
def test_a_cap_at_the_true_rank_removes_only_noise(noise, method):
    array = low_rank((2,) * 19, 12, noise)
    assert assert_compressed(TT.from_dense(array, max_rank=12, method=method), array, max_rank=12) <= 1.1 * noise


def test_the_default_seed_is_fixed_and_any_seed_keeps_the_promise():
    array = smooth((2,) * 19)
    first, second = (dense(TT.from_dense(array, rtol=1e-6).cores) for _ in range(2))
    assert_close(first, second)
    for seed in range(3):
        assert_compressed(TT.from_dense(array, rtol=1e-6, rng=seed), array, rtol=1e-6)


@pytest.mark.parametrize("shape", [(2,) * 22, (45,) * 4])
def test_a_compressible_array_needs_at_most_half_its_size_again(shape):
    array = smooth(shape)
    TT.from_dense(array, rtol=1e-8)  # compiling allocates too
    tracemalloc.start()
    try:
        TT.from_dense(array, rtol=1e-8)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak <= array.nbytes / 2


@pytest.mark.parametrize("shape", [(40, 9001), (5, 1, 7, 12001)])
@pytest.mark.parametrize("rtol", [1e-3, 1e-10])
def test_a_long_last_mode(shape, rtol):
    array = smooth(shape)
    assert_compressed(TT.from_dense(array, rtol=rtol), array, rtol=rtol)
