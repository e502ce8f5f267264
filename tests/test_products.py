"""Exact and compressed products against their dense definitions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import METHODS, assert_close, assert_compressed, corewise, dense, limits, magnitude, modes, norm

import ttref
from ttref import TT, TTMatrix
from ttref.reference import add
from ttref.testing.strategies import dtypes, matrices, seeds, shapes, trains
from ttref.verify.inputs import ORDINARY, build, build_matrix, gaussian, rotated, scaled

each_method = pytest.mark.parametrize("method", METHODS)


def pairs(first, partner):
    return first.flatmap(lambda a: st.tuples(st.just(a), partner(a)))


tensor_pairs = pairs(trains(), lambda x: trains(modes(x), ORDINARY))
matrix_and_tensor = pairs(matrices(), lambda A: trains(modes(A, 2), ORDINARY))
matrix_pairs = pairs(matrices(), lambda A: matrices(modes(A, 2), structures=ORDINARY))


def wrap(cores):
    return (TT if cores[0].ndim == 3 else TTMatrix)(cores)


def assert_product(got, expected, a, b):
    assert_close(got, expected, magnitude(a) * magnitude(b), len(a) + len(b))


@given(tensor_pairs)
def test_vdot_and_exact_hadamard(pair):
    x, y = pair
    assert_product(ttref.vdot(TT(x), TT(y)), np.vdot(dense(x), dense(y)), x, y)
    assert_product(dense((TT(x) * TT(y)).cores), dense(x) * dense(y), x, y)


@pytest.mark.parametrize("dtypes", [(float, float), (complex, complex), (float, complex), (complex, float)])
@pytest.mark.parametrize("shape", [(12, 16, 9, 14, 11), (10, 13, 8, 9, 7, 12), (300, 500)])
def test_large_vdot(shape, dtypes):
    x, y = build("generic", shape, 110, dtypes[0]), build("generic", shape, 70, dtypes[1], seed=1)
    assert_close(ttref.vdot(TT(x), TT(y)), np.vdot(dense(x), dense(y)), 1.0, len(shape))
    assert_close(ttref.vdot(TT(x), TT(x)), 1.0, 1.0, len(shape))


@given(matrix_and_tensor)
def test_exact_matrix_times_tensor(pair):
    A, x = pair
    assert_product(dense((TTMatrix(A) @ TT(x)).cores), (dense(A) @ dense(x).ravel()).reshape(modes(A)), A, x)


@given(matrix_pairs)
def test_exact_matrix_times_matrix(pair):
    A, B = pair
    assert_product(dense((TTMatrix(A) @ TTMatrix(B)).cores), dense(A) @ dense(B), A, B)


@given(pairs(trains(), lambda x: shapes(len(x)).flatmap(lambda shape: trains(shape, ORDINARY))))
def test_kron_and_outer_of_tensors(pair):
    x, y = pair
    assert_product(dense(ttref.kron(TT(x), TT(y)).cores), np.kron(dense(x), dense(y)), x, y)
    assert_product(dense(ttref.outer(TT(x), TT(y)).cores), np.multiply.outer(dense(x), dense(y)), x, y)


@given(matrices(), matrices((2, 1), structures=ORDINARY))
def test_kron_of_matrices(A, B):
    assert_product(dense(ttref.kron(TTMatrix(A), TTMatrix(B)).cores), np.kron(dense(A), dense(B)), A, B)


@given(st.integers(1, 3), shapes(3), dtypes, seeds, st.data())
def test_strong_kron_multiplies_block_matrices_with_kron(order, bonds, dtype, seed, data):
    (P, Q, S), rng = bonds, np.random.default_rng(seed)
    a = gaussian(rng, (P, *data.draw(shapes(order, 3)), Q), dtype)
    b = gaussian(rng, (Q, *data.draw(shapes(order, 3)), S), data.draw(dtypes))
    blocks = [[sum(np.kron(a[p, ..., q], b[q, ..., s]) for q in range(Q)) for s in range(S)] for p in range(P)]
    assert_close(ttref.strong_kron(a, b), np.moveaxis(blocks, 1, -1), np.linalg.norm(a) * np.linalg.norm(b))


@given(shapes(4), shapes(3), st.booleans(), dtypes, dtypes, seeds)
def test_ac_product_multiplies_every_pair_of_blocks(a_shape, b_shape, is_vector, a_dtype, b_dtype, seed):
    (P, _, J, Q), (R, K, S), rng = a_shape, b_shape, np.random.default_rng(seed)
    a, b = gaussian(rng, a_shape, a_dtype), gaussian(rng, (R, J, S) if is_vector else (R, J, K, S), b_dtype)
    blocks = [[a[p, ..., q] @ b[r, ..., s] for q, s in np.ndindex(Q, S)] for p, r in np.ndindex(P, R)]
    assert_close(ttref.ac_product(a, b), np.moveaxis(blocks, 1, -1), np.linalg.norm(a) * np.linalg.norm(b))


SUBSCRIPTS = {(3, 3): "i,i->i", (4, 3): "ij,j->i", (4, 4): "ij,jk->ik"}


def check_compressed_product(a, b, size=None, *, method="auto", rng=None, **limits):
    multiply = ttref.hadamard if a[0].ndim == 3 else ttref.matmul
    exact = corewise(SUBSCRIPTS[a[0].ndim, b[0].ndim], a, b)
    assert_compressed(multiply(wrap(a), wrap(b), method=method, rng=rng, **limits), exact, size=size, **limits)


@each_method
@pytest.mark.parametrize("factors", [tensor_pairs, matrix_and_tensor, matrix_pairs], ids=["x*y", "Ax", "AB"])
@given(data=st.data(), limits=limits)
def test_small_compressed_products(factors, method, data, limits):
    a, b = data.draw(factors)
    check_compressed_product(a, b, magnitude(a) * magnitude(b), method=method, **limits)


def large_factors(kind, structure, dtype=float, seed=0):
    """Factors whose product has ranks of 80, past the point where it is formed."""
    rows, cols = (4, 3, 4, 2, 3, 4, 3, 4, 3), (3, 4, 3, 4, 2, 3, 4, 4, 4)
    first = "graded, rotated"
    a = build(first, cols, 8, seed=seed + 1) if kind == "x*y" else build_matrix(first, rows, cols, 8, seed=seed + 1)
    if kind == "AB":
        return a, build_matrix(structure, cols, (2,) * len(cols), 10, dtype, seed)
    return a, build(structure, cols, 10, dtype, seed)


each_kind = pytest.mark.parametrize("kind", ["x*y", "Ax", "AB"])


@each_kind
@pytest.mark.parametrize(
    "structure",
    ["generic", "rank deficient", "graded", "slow decay", "noise 1e-08", "bad gauge", "zero", "huge", "tiny"],
)
@pytest.mark.parametrize("limits", [{}, {"rtol": 1e-10}, {"rtol": 1e-3}, {"max_rank": 12}], ids=str)
def test_large_compressed_products(kind, structure, limits):
    check_compressed_product(*large_factors(kind, structure), **limits)


@each_kind
@each_method
@pytest.mark.parametrize("seed", range(2))
def test_large_complex_products_with_any_seed(kind, method, seed):
    check_compressed_product(*large_factors(kind, "graded, rotated", complex, seed), method=method, rng=seed, rtol=1e-7)


@each_kind
@each_method
@pytest.mark.parametrize("gap", [1e-4, 1e-9])
def test_large_products_under_cancellation(kind, method, gap):
    a, b = large_factors(kind, "slow decay")
    nearly_zero = rotated(np.random.default_rng(0), add(b, scaled(b, gap - 1)))
    size = 2 * norm(corewise(SUBSCRIPTS[a[0].ndim, b[0].ndim], a, b))
    check_compressed_product(a, nearly_zero, size, method=method, rtol=1e-3)


@each_method
def test_a_matrix_that_annihilates_most_of_a_tensor(method):
    """Here neither factor cancels by itself: only the product is small."""
    shape = (3,) * 10
    A, x = build_matrix("slow decay", shape, shape, 5), build("slow decay", shape, 12, seed=1)
    A[4] = A[4] - A[4].mean(axis=2, keepdims=True)
    x[4] = np.repeat(x[4][:, :1], 3, axis=1)
    rest = build("graded", shape, 4, seed=2)
    check_compressed_product(
        A, add(x, scaled(rest, 1e-7)), norm(corewise("ij,j->i", A, rest)), method=method, rtol=1e-4
    )
