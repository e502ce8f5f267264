"""The solvers' references against SciPy, and the literal sweeps against what theory says of them."""

import numpy as np
import pytest
import scipy.linalg
import scipy.optimize
from numpy.testing import assert_allclose

from ttref import reference as ref
from ttref.verify.inputs import build, gaussian

SHAPE = (3, 4, 2, 3)


@pytest.fixture(params=[float, complex])
def matrices(request):
    A, B = gaussian(np.random.default_rng(0), (2, 72, 72), request.param)
    return A + A.conj().T, B @ B.conj().T / 72 + np.eye(72), B


def test_eigsh_matches_scipy(matrices):
    A, M, _ = matrices
    values, V = ref.eigsh(A, 3, M)
    assert_allclose(values, scipy.linalg.eigh(A, M)[0][:3])
    assert_allclose(A @ V, M @ V * values, atol=1e-12)
    assert_allclose(ref.eigsh(A, 3, which="LA")[0], scipy.linalg.eigvalsh(A)[-3:])


def test_svds_matches_scipy(matrices):
    A = matrices[2][:, :40]
    assert_allclose(ref.svds(A, 3)[0], scipy.linalg.svdvals(A)[:3])
    s, U, V = ref.svds(A, 3, "SM")
    assert_allclose(s, scipy.linalg.svdvals(A)[-3:])
    assert_allclose(A @ V, U * s, atol=1e-12)


def test_lstsq_matches_scipy(matrices):
    A, y = matrices[2][:, :40], matrices[0][0]
    assert_allclose(ref.lstsq(A, y, 2.0), scipy.linalg.lstsq(np.vstack([A, 2 * np.eye(40)]), np.pad(y, (0, 40)))[0])


@pytest.mark.parametrize("alpha", [0.2, 1.0, 5.0])
def test_the_penalty_minimizer_matches_bfgs(alpha):
    A, M = np.diag([-1.0, 1, 3, 7]), np.diag([1.0, 2, 2, 1])
    start = np.random.default_rng(0).standard_normal(12)
    found = scipy.optimize.minimize(lambda v: ref.trace_penalty(A, v.reshape(4, 3), alpha, M), start, tol=1e-9)
    assert ref.trace_penalty_minimizer(A, 3, alpha, M)[1] == pytest.approx(found.fun, abs=1e-8)


def test_one_core_sweeps_descend_and_stay_above_the_minimum(matrices):
    A, G = matrices[0], build("generic", SHAPE, 2)
    values = [ref.eigsh_by_sweeps(A, G, sweeps=count)[0][0] for count in range(1, 5)]
    assert np.all(np.diff([*values, scipy.linalg.eigvalsh(A)[0]]) < 0)


def test_two_core_sweeps_reach_the_dense_answers_from_rank_one(matrices):
    (A, M, B), G, options = matrices, build("generic", SHAPE, 1), {"width": 2, "sweeps": 6}
    assert_allclose(ref.eigsh_by_sweeps(A, G, 2, M, **options)[0], scipy.linalg.eigh(A, M)[0][:2])
    assert_allclose(ref.svds_by_sweeps(B, G, G, 2, **options)[0], scipy.linalg.svdvals(B)[:2])
    assert_allclose(ref.smallest_by_sweeps(M, G, 2, **options)[0], scipy.linalg.svdvals(M)[:-3:-1] ** 2)
    assert_allclose(ref.solve_by_sweeps(M, A[0], G, **options), scipy.linalg.solve(M, A[0]))
    assert_allclose(ref.lstsq_by_sweeps(M + B / 20, A[0], G, **options), scipy.linalg.solve(M + B / 20, A[0]))
