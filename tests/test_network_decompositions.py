"""HOSVD, hierarchical SVD, CP and Kronecker sums: their promises, and their values beside TensorLy's."""

import numpy as np
import pytest
import tensorly
from hypothesis import given
from hypothesis import strategies as st
from tensorly.decomposition import parafac, tucker

from ttref import networks as nw
from ttref.reference import networks as ref


def distance(got, expected):
    scale = abs(expected).max()
    return np.linalg.norm(got / scale - expected / scale) / np.linalg.norm(expected / scale)


def terms(shape, rank, seed=0, decay=1.0, unit=0.0):
    rng = np.random.default_rng(seed)
    factors = [rng.normal(size=(n, rank)) + unit * rng.normal(size=(n, rank)) for n in shape]
    return ref.cp(decay ** np.arange(rank), factors)


@pytest.mark.parametrize("decompose", [nw.hosvd, nw.hierarchical_svd])
@given(
    shape=st.lists(st.integers(1, 6), min_size=1, max_size=5) | st.sampled_from([(40, 30, 50), (300, 7, 9), (20, 900)]),
    rtol=st.sampled_from([0.5, 1e-2, 1e-6, 1e-12]),
    scale=st.sampled_from([1.0, 1e-200, 1e200]),
    unit=st.sampled_from([0.0, 1j]),
    order=st.sampled_from("CF"),
    method=st.sampled_from(["auto", "svd"]),
)
def test_the_error_is_within_rtol_and_reported(decompose, shape, rtol, scale, unit, order, method):
    array = np.asarray(scale * terms(shape, 20, decay=0.2, unit=unit), order=order)
    x = decompose(array, rtol=rtol, method=method)
    made = distance(x.to_dense(), array)
    assert made <= rtol + 1e-14
    assert x.error == pytest.approx(made, rel=0.05, abs=2e-14)


@pytest.mark.parametrize("rtol", [1e-1, 1e-4, 1e-10])
def test_hosvd_is_orthogonal_and_as_tight_as_the_reference(rtol):
    array = terms((40, 50, 60), 30, decay=0.4, unit=1j)
    x = nw.hosvd(array, rtol=rtol)
    assert all(rank <= wanted + 1 for rank, wanted in zip(x.core.shape, ref.hosvd(array, rtol=rtol)[0].shape))
    assert all(distance(U.conj().T @ U, np.eye(U.shape[1])) < 1e-13 for U in x.factors)


def test_hosvd_at_fixed_ranks_is_near_tensorlys_iteration():
    array = terms((20, 25, 30), 12, decay=0.6)
    best = distance(tensorly.tucker_to_tensor(tucker(array, [5] * 3)), array)
    core, factors = ref.hosvd(array, max_rank=5)
    for dense in (nw.hosvd(array, max_rank=5).to_dense(), tensorly.tucker_to_tensor((core, factors))):
        assert best * 0.999 <= distance(dense, array) <= best * 1.02


@pytest.mark.parametrize("scale", [1.0, 1e-25, 1e200])
@pytest.mark.parametrize("unit", [0.0, 1j])
@pytest.mark.parametrize(
    ("shape", "rank"), [((9,), 1), ((6, 7), 3), ((8, 9, 10), 4), ((3, 6, 7), 4), ((5, 4, 6, 5, 4), 3)]
)
def test_cp_recovers_exact_terms(shape, rank, unit, scale):
    array = scale * terms(shape, rank, unit=unit)
    x = nw.cp_als(array, rank)
    assert distance(x.to_dense(), array) < 1e-10
    assert np.all(np.diff(x.weights.real) <= 0)


def test_cp_fits_noisy_data_as_well_as_tensorly():
    array = terms((20, 25, 30), 5) + 0.3 * np.random.default_rng(1).normal(size=(20, 25, 30))
    x, theirs = nw.cp_als(array, 5), tensorly.cp_to_tensor(parafac(array, 5, tol=1e-12, n_iter_max=500))
    assert x.error == pytest.approx(distance(x.to_dense(), array), rel=1e-10)
    assert x.error <= distance(theirs, array) * (1 + 1e-5)
    assert distance(x.to_dense(), theirs) < 1e-3


def test_a_reference_sweep_is_one_of_tensorlys():
    array, rng = terms((4, 5, 6), 4), np.random.default_rng(1)
    start = [rng.normal(size=(n, 2)) for n in array.shape]
    theirs = parafac(array, 2, n_iter_max=1, init=(np.ones(2), [factor.copy() for factor in start]))
    assert distance(ref.cp(np.ones(2), ref.cp_sweep(array, start)), tensorly.cp_to_tensor(theirs)) < 1e-12


def test_a_laplacian_is_a_short_sum_of_kronecker_products():
    line, eye = 2 * np.eye(4) - np.eye(4, k=1) - np.eye(4, k=-1), np.eye(3)
    plane = np.kron(line, eye) + np.kron(np.eye(4), line[:3, :3])
    found = nw.kronecker_sum(plane, [(4, 4), (3, 3)], rtol=1e-12)
    assert len(found.blocks[0]) == 2
    assert distance(sum(map(np.kron, *found.blocks)), plane) < 1e-13
    assert distance(ref.kronecker_sum(plane, (4, 4), (3, 3), 2), plane) < 1e-13
    cube = np.kron(np.kron(line, eye), np.ones((2, 1)))
    assert distance(nw.kronecker_sum(cube, [(4, 4), (3, 3), (2, 1)], rank=1).to_dense(), cube) < 1e-13


@pytest.mark.parametrize("decompose", [nw.hosvd, nw.hierarchical_svd, lambda array: nw.cp_als(array, 2)])
def test_zero_is_exact_and_nan_is_refused(decompose):
    assert not decompose(np.zeros((3, 4, 5))).to_dense().any()
    with pytest.raises(ValueError, match="NaN"):
        decompose(np.full((3, 4, 5), np.nan))


def test_a_kronecker_sum_promises_only_what_it_can():
    with pytest.raises(ValueError, match="give rank"):
        nw.kronecker_sum(np.eye(8), [(2, 2)] * 3, rtol=0.1)
    with pytest.raises(ValueError, match="must multiply"):
        nw.kronecker_sum(np.eye(8), [(2, 2)] * 2)
