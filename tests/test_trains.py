"""The two train types: their arithmetic and their access to entries, against dense arrays."""

import math
import pickle
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import METHODS, assert_close, dense, frobenius, magnitude, merged, modes

from ttref import TT, TTMatrix, reference
from ttref.testing.strategies import matrices, seeds, shapes, trains
from ttref.verify.inputs import build

either_type = trains().map(TT) | matrices().map(TTMatrix)


def assert_equals(got, expected, x):
    assert_close(got, expected, magnitude(x.cores), len(x.cores))


def test_hand_worked_train():
    x = TT([np.array([[[1, 2], [3, 4]]]), np.array([[[5], [6]], [[7], [8]]])])
    assert x.to_dense().tolist() == dense(x.cores).tolist() == [[19, 22], [43, 50]]
    assert (x.shape, x.ranks, x.ndim, x.size, x.storage, x.error) == ((2, 2), (1, 2, 1), 2, 4, 8, 0.0)


def test_repr_shows_shape_ranks_and_storage():
    text = repr(TT(build("generic", (5, 7), 3)))
    assert all(part in text for part in ["5, 7", "1, 3, 1", "36"]), text


@given(trains(max_rank=3))
def test_to_dense_matches_the_reference(cores):
    x = TT(cores)
    assert x.to_dense().dtype == x.dtype == cores[0].dtype
    assert_equals(x.to_dense(), reference.to_dense(cores), x)


@given(either_type)
def test_norms_and_sum(x):
    full = dense(x.cores)
    assert_equals(x.norm(), frobenius(full), x)
    assert_equals(x.sum() / math.sqrt(full.size), full.sum() / math.sqrt(full.size), x)
    # A logarithm of size L holds the norm to L roundings.
    steps = len(x.cores) + abs(math.log(frobenius(full) or 1))
    assert_close(math.exp(x.log_norm()), frobenius(full), magnitude(x.cores), steps)


@given(either_type, st.sampled_from([2, -0.3, 1 - 2j, np.float64(7), np.complex64(1j)]))
def test_scalar_arithmetic(x, c):
    full = dense(x.cores)
    for got, expected in [
        (c * x, c * full),
        (x * c, c * full),
        (x / c, full / c),
        (-x, -full),
        (x.conj(), full.conj()),
    ]:
        assert type(got) is type(x)
        assert got.dtype == expected.dtype
        assert_close(dense(got.cores), expected, 7 * magnitude(x.cores), len(x.cores))


@given(trains(), st.data())
def test_sum_and_difference_of_tensors(a, data):
    b = data.draw(trains(modes(a)))
    size = magnitude(a) + magnitude(b)
    assert_close(dense((TT(a) + TT(b)).cores), dense(a) + dense(b), size, len(a))
    assert_close(dense((TT(a) - TT(b)).cores), dense(a) - dense(b), size, len(a))


@given(matrices(), st.data())
def test_difference_of_matrices(a, data):
    b = data.draw(matrices(modes(a), modes(a, 2)))
    assert_close(dense((TTMatrix(a) - TTMatrix(b)).cores), dense(a) - dense(b), magnitude(a) + magnitude(b), len(a))


@given(trains(), seeds, st.integers(1, 20))
def test_entries(cores, seed, count):
    x = TT(cores)
    index = np.random.default_rng(seed).integers(0, x.shape, (count, x.ndim))
    assert_equals(x.entries(index), dense(cores)[tuple(index.T)], x)


def test_no_indices_give_no_entries():
    assert TT(build("generic", (2, 3), 2)).entries(np.empty((0, 2), int)).shape == (0,)


@given(trains(), st.data())
def test_indexing_matches_numpy(cores, data):
    def position_or_slice(size):
        return st.integers(-size, size - 1) | st.slices(size).filter(lambda part: len(range(size)[part]))

    x = TT(cores)
    key = tuple(data.draw(position_or_slice(size)) for size in x.shape)
    expected = dense(cores)[key]
    assert_equals(dense(x[key].cores) if expected.ndim else x[key], expected, x)


@pytest.mark.parametrize("method", METHODS)
@given(x=either_type, data=st.data())
def test_orthogonalize(method, x, data):
    center = data.draw(st.integers(0, len(x.cores) - 1))
    cores = x.orthogonalize(center, method=method).cores
    assert_equals(dense(cores), dense(x.cores), x)
    assert_orthogonal_around(cores, center)


@pytest.mark.parametrize("structure", ["generic", "graded, rotated", "rank deficient", "bad gauge"])
@pytest.mark.parametrize("dtype", [float, complex])
def test_orthogonalize_large_cores(structure, dtype):
    cores = build(structure, (12, 14, 9, 11, 10), 70, dtype)
    result = TT(cores).orthogonalize(2).cores
    assert_close(dense(result), dense(cores), steps=5)
    assert_orthogonal_around(result, 2)


def assert_orthogonal_around(cores, center):
    cores = merged(cores)
    left = [core.reshape(-1, core.shape[-1]) for core in cores[:center]]
    right = [core.reshape(len(core), -1).T for core in cores[center + 1 :]]
    for q in left + right:
        assert_close(q.conj().T @ q, np.eye(q.shape[1]))


@given(matrices(), seeds)
def test_matrix_views(cores, seed):
    A, full = TTMatrix(cores), dense(cores)
    assert (A.row_shape, A.col_shape, A.shape) == (modes(cores), modes(cores, 2), full.shape)
    assert_equals(A.to_dense(), full, A)
    assert_equals(dense(A.T.cores), full.T, A)
    assert_equals(dense(A.H.cores), full.conj().T, A)
    assert_equals(dense(A.as_tt().cores), dense(merged(cores)), A)
    assert_equals(dense(TTMatrix.from_tt(A.as_tt(), A.row_shape, A.col_shape).cores), full, A)
    i, j = np.random.default_rng(seed).integers(0, full.shape, (5, 2)).T
    rows, cols = np.transpose(np.unravel_index(i, A.row_shape)), np.transpose(np.unravel_index(j, A.col_shape))
    assert_equals(A.entries(rows, cols), full[i, j], A)


@given(shapes(largest=3).flatmap(lambda shape: matrices(shape, shape)))
def test_trace_and_diagonal(cores):
    A = TTMatrix(cores)
    assert_equals(A.trace(), np.trace(dense(cores)), A)
    assert_equals(dense(A.diagonal().cores).ravel(), np.diag(dense(cores)), A)


@given(trains())
def test_eye_diag_and_mean(cores):
    x = TT(cores)
    assert np.array_equal(dense(TTMatrix.eye(x.shape).cores), np.eye(x.size))
    assert_equals(dense(TTMatrix.diag(x).cores), np.diag(dense(cores).ravel()), x)
    assert_equals(x.mean(), dense(cores).mean(), x)


@given(either_type)
def test_pickling_keeps_a_read_only_train(x):
    x = x.round(rtol=0.3)
    copy = pickle.loads(pickle.dumps(x))
    assert (type(copy), copy.error) == (type(x), x.error)
    assert all(np.array_equal(a, b) and not a.flags.writeable for a, b in zip(copy.cores, x.cores, strict=True))


LARGE = [((2,) * 20, 16), ((7, 1, 30, 5, 3, 41), 23), ((300, 400), 60), ((2, 50_000, 3), 2)]


@pytest.mark.parametrize(("shape", "rank"), LARGE)
@pytest.mark.parametrize("dtype", [float, complex])
def test_large_trains_densify_and_give_many_entries(shape, rank, dtype):
    cores = build("generic", shape, rank, dtype)
    x, full = TT(cores), dense(cores)
    assert_close(x.to_dense(), full, steps=len(shape))
    index = np.random.default_rng(0).integers(0, shape, (50_000, len(shape)))
    assert_close(x.entries(index), full[tuple(index.T)], steps=len(shape))


def test_many_entries_of_a_long_train():
    cores = build("generic", (2, 3) * 35, 5)
    index = np.random.default_rng(0).integers(0, modes(cores), (50_000, len(cores)))
    expected = [reduce(np.matmul, [core[:, i] for core, i in zip(cores, row)]).item() for row in index[::499]]
    assert_close(TT(cores).entries(index)[::499], np.array(expected), steps=len(cores))
