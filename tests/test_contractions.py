"""Section II on trains, against NumPy, and on tensors too large to form."""

from itertools import permutations

import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st

from ttref import TT, TTMatrix
from ttref.equations import Draw
from ttref.equations.comparison import dense
from ttref.fast.contractions import contract, khatri_rao, mode_product, multilinear_product, partial_trace, unfold


def same(got, expected):
    (got,) = dense(got)
    assert got.shape == expected.shape
    assert np.linalg.norm(got - expected) <= 1e-12 * np.linalg.norm(expected)


def train(shape, seed=0, is_complex=True):
    x = TT(Draw(seed, is_complex=is_complex).cores(shape))
    return x, *dense(x)


def constant(value, N):
    return TT([np.full((1, 2, 1), value)] * N)


@given(st.data(), st.lists(st.integers(1, 3), min_size=1, max_size=4), st.integers(1, 4), st.booleans())
def test_contract_is_tensordot(data, I, M, is_complex):
    count = data.draw(st.integers(0, min(len(I), M)))
    of_x, of_y = (data.draw(st.permutations(range(N)))[:count] for N in (len(I), M))
    J = [I[of_x[of_y.index(m)]] if m in of_y else 2 + m % 2 for m in range(M)]
    (x, X), (y, Y) = train(I), train(J, 1, is_complex)
    same(contract(x, y, (of_x, of_y)), np.tensordot(X, Y, (of_x, of_y)))


@pytest.mark.parametrize("axes", list(permutations(range(3))))
@pytest.mark.parametrize("split", range(4))
def test_every_unfolding(axes, split):
    x, X = train((2, 3, 4))
    moved = X.transpose(axes)
    same(unfold(x, axes[:split], axes[split:]), moved.reshape(np.prod(moved.shape[:split], dtype=int), -1))


@pytest.mark.parametrize("n", [0, 1, 2, -1])
def test_mode_products(n):
    x, X = train((2, 3, 4), is_complex=False)
    B = Draw(is_complex=True).array(5, X.shape[n])
    same(mode_product(x, B, n), np.moveaxis(np.tensordot(B, X, (1, n)), 0, n))
    same(mode_product(x, B[0], n), np.tensordot(B[0], X, (0, n)))


@pytest.mark.parametrize(("m", "n"), list(permutations(range(4), 2)))
def test_partial_traces(m, n):
    x, X = train([3 if k in (m, n) else 2 for k in range(4)])
    same(partial_trace(x, m, n), np.trace(X, axis1=m, axis2=n))


def test_khatri_rao_of_single_cores_is_scipys():
    A, B = Draw().array(2, 3), Draw(1).array(4, 3)
    same(khatri_rao(TTMatrix([A[None, ..., None]]), TTMatrix([B[None, ..., None]])), scipy.linalg.khatri_rao(A, B))


def test_tensors_too_large_to_form():
    x, modes = constant(1.0, 200), range(200)
    assert contract(x, x, (modes, modes)) == 2.0**200
    assert multilinear_product(x, [np.ones(2)] * 200) == 2.0**200
    assert contract(x, x, (-1, 0)).entries([[0] * 398]) == 2
    assert partial_trace(x, 3, 150).entries([[0] * 198]) == 2
    assert unfold(x, range(0, 200, 2)).shape == (2**100, 2**100)


@pytest.mark.parametrize("first", [2.0**-100, 2.0**100])
def test_partial_products_may_leave_float64(first):
    x = TT([*constant(first, 20).cores, *constant(1 / first, 20).cores])
    assert multilinear_product(x, [np.full(2, 0.5)] * 40) == 1
    assert contract(x, constant(0.5, 40), (range(40), range(40))) == 1


def test_a_scalar_beyond_float64_is_refused():
    with pytest.raises(OverflowError, match="float64"):
        multilinear_product(constant(1.0, 2000), [np.ones(2)] * 2000)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: mode_product(x, np.ones((2, 4)), 1), ValueError, r"factor must have shape \(3,\)"),
        (lambda x: mode_product(x, [1, np.nan], 0), ValueError, "factor"),
        (lambda x: mode_product(x, np.ones(2), 3), IndexError, "n"),
        (lambda x: mode_product(np.ones(2), np.ones(2), 0), TypeError, "x must be a TT"),
        (lambda x: multilinear_product(x, [None]), ValueError, "each of the 3 modes"),
        (lambda x: contract(x, x, (0, 1)), ValueError, r"sizes \[2\].*sizes \[3\]"),
        (lambda x: contract(x, x, ([0, -3], [0, 0])), ValueError, "twice"),
        (lambda x: contract(x, x, 1), TypeError, "axes must be a pair"),
        (lambda x: partial_trace(x, 0, 1), ValueError, "one size"),
        (lambda x: unfold(x, [0], [1]), ValueError, "each of the 3 modes"),
        (lambda x: khatri_rao(unfold(x, 0), unfold(x, 1)), ValueError, "col_shape"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call(train((2, 3, 4))[0])
