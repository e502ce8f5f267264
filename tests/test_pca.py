"""Sparse PCA: the references against scikit-learn and SciPy, and the fast side far beyond dense sizes."""

import itertools

import numpy as np
import pytest
import scipy.optimize
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from oracles import dense, frobenius
from sklearn.decomposition import SparsePCA
from sklearn.linear_model import Lasso

import ttref
from ttref import TT, Sparse, TTMatrix, gallery
from ttref import reference as ref
from ttref.fast.alternating import outer_matrix
from ttref.kernels.fused import total_variation
from ttref.testing.strategies import seeds, trains


def problem(seed, rows=12, columns=8):
    rng = np.random.default_rng(seed)
    A = 8 * np.outer(rng.standard_normal(rows), 0.6 ** rng.permutation(columns)) + rng.standard_normal((rows, columns))
    Q, R = (np.eye(size) + np.cov(rng.standard_normal((size, 30))) for size in (rows, columns))
    return A - A.mean(axis=0), Q, R


def slsqp(objective, start, *limits, feasible=np.asarray):
    constraints = [{"type": "ineq", "fun": limit} for limit in limits]
    options = {"ftol": 1e-14, "maxiter": 999}
    x = scipy.optimize.minimize(
        lambda x: -objective(x), start, method="SLSQP", constraints=constraints, options=options
    ).x
    return objective(feasible(x))


@pytest.mark.parametrize("seed", range(5))
class TestReferences:
    def test_the_budget_step_matches_slsqp(self, seed):
        z = problem(seed)[0][0]
        best = slsqp(lambda x: abs(z) @ x, 0 * z, lambda x: x, lambda x: 1 - x @ x, lambda x: 1.4 - x.sum())
        assert z @ ref.within_budget(z, 1.4) == pytest.approx(best, rel=1e-7)

    def test_the_l0_step_matches_brute_force(self, seed):
        z = problem(seed)[0][0]
        best = max(np.linalg.norm(z * mask) - 0.2 * sum(mask) for mask in itertools.product([0, 1], repeat=8))
        assert z @ (v := ref.penalized(z, 0.2, "l0")) - 0.2 * np.count_nonzero(v) == pytest.approx(best)

    def test_the_fused_step_is_a_minimum(self, seed):
        z, nudges = problem(seed)[0][0], 1e-4 * np.random.default_rng(0).integers(-1, 2, (3000, 8))
        costs = [
            np.sum((v - z) ** 2) / 2 + ref.penalty(v, "fused", 0.7)
            for v in ref.shrink(z, 1, "fused", 0.7) + np.vstack([0 * z, nudges])
        ]
        assert np.argmin(costs) == 0

    def test_66_matches_scikit_learn(self, seed):
        A = problem(seed)[0]
        theirs = SparsePCA(1, alpha=4, tol=1e-14, method="cd").fit(A).components_[0]
        ours = ref.sparse_pca(A, alpha=4)[1]
        values = [np.linalg.norm(A @ v) - 4 * abs(v).sum() for v in (ours, theirs)]  # it stops when its cost settles
        assert np.array_equal(ours != 0, theirs != 0)
        assert 0 <= values[0] - values[1] < 1e-8 * values[0]

    @pytest.mark.parametrize("alpha", [0.5, 100])
    def test_67_matches_slsqp(self, seed, alpha):
        A, Q, R = problem(seed)

        def objective(x):
            return x[:12] @ A @ x[12:] - alpha / 2 * (x[:12] @ Q @ x[:12]) * (x[12:] @ R @ x[12:])

        def feasible(x):  # SLSQP may end slightly outside
            return np.concatenate([part / max(np.linalg.norm(part), 1) for part in (x[:12], x[12:])])

        limits = (lambda x: 1 - x[:12] @ x[:12]), (lambda x: 1 - x[12:] @ x[12:])
        best = slsqp(
            objective, np.concatenate([part[:, 0] for part in ref.svds(A)[1:]]) / 4, *limits, feasible=feasible
        )
        assert objective(np.concatenate(ref.smooth_pca(A, alpha, Q, R))) == pytest.approx(best, rel=1e-7)

    def test_68_meets_scikit_learns_lasso_on_each_side(self, seed):
        A = problem(seed)[0]
        u, v = ref.sparse_svd(A, 9, 16)
        for x, other, data, alpha in ((u, v, A.T, 9), (v, u, A, 16)):
            fit = Lasso(alpha / 2 / len(other), fit_intercept=False, tol=1e-14).fit(other[:, None], data)
            assert_allclose(fit.coef_.ravel(), x, atol=1e-9)
        assert_allclose(np.outer(*ref.sparse_svd(A, 18, 8)), np.outer(u, v), atol=1e-9)

    def test_the_weighted_steps_match_lasso_and_nnls(self, seed):
        A, _, R = problem(seed)
        z, C = A[0], np.linalg.cholesky(R).T
        assert_allclose(
            ref.lasso(z, R, 2), Lasso(2 / 8, fit_intercept=False, tol=1e-15).fit(C, C @ z).coef_, atol=1e-10
        )
        assert_allclose(
            ref.lasso(z, R, 2, True),
            scipy.optimize.nnls(C, C @ z - 2 * np.linalg.solve(C.T, np.ones(8)))[0],
            atol=1e-10,
        )


@given(seeds, st.integers(1, 40), st.sampled_from([0.0, 0.01, 0.5, 100.0]), st.booleans())
def test_total_variation_matches_its_dual(seed, size, weight, tied):
    z = np.random.default_rng(seed).standard_normal(size).round(0 if tied else 9)
    assert_allclose(total_variation(z, weight), ref.shrink(z, 1e-30, "fused", weight * 1e30), atol=1e-10)


@given(trains(), st.sampled_from([0.0, 0.05, 0.3, 0.9, 2.0]))
def test_entries_above_finds_exactly_the_large_ones(cores, fraction):
    array = dense(cores)
    threshold, noise = (fraction + 1e-9) * abs(array).max(), 1e-12 * frobenius(array)
    found = ttref.entries_above(TT(cores), threshold)
    assert np.array_equal(found.index, np.argwhere(abs(array) > threshold))
    assert_allclose(found.to_dense(), np.where(abs(array) > threshold, array, 0), atol=noise, rtol=0)


@pytest.mark.parametrize(("order", "count"), [(40, 8), (40, 150), (10, 300)])
def test_spikes_are_found_among_noise(order, count):
    rng = np.random.default_rng(0)
    index = np.unique(rng.integers(0, 2, (count, order)), axis=0)
    spikes = Sparse((2,) * order, index, 1 + rng.random(len(index)))
    found = ttref.entries_above(spikes.to_tt() + 0.3 * gallery.random([2] * order, 3), 0.5)
    assert np.array_equal(found.index, index)


def planted(order, seed, size=5.0):
    index = np.unique(np.random.default_rng(seed).integers(0, 2, (6, order)), axis=0)
    v = Sparse((2,) * order, index, np.linspace(0.3, 0.5, 6) * (-1) ** (np.arange(6) * (seed == 0)))
    return index, size * outer_matrix(
        gallery.random([2] * order, 1, rng=seed) / gallery.random([2] * order, 1, rng=seed).norm(), v.to_tt()
    )


@pytest.mark.parametrize(
    "run",
    [
        lambda A: ttref.sparse_pca(A, 2, budget=2.3),
        lambda A: ttref.sparse_pca(A, 2, budget=6, penalty="l0"),
        lambda A: ttref.sparse_pca(A, 2, alpha=0.1),
        lambda A: ttref.sparse_pca(A, 2, alpha=0.02, penalty="l0"),
        lambda A: ttref.generalized_sparse_pca(A, None, gallery.tridiagonal(40, 0.01, 1, 0.01), 0, 0.4, 2),
    ],
)
def test_two_planted_supports_in_a_matrix_of_size_2_to_the_40(run):
    (first, A), (second, B) = planted(40, 0), planted(40, 1, 3.0)
    noise = TTMatrix.from_tt(gallery.random([4] * 40, 3, rng=5), [2] * 40, [2] * 40)
    result = run(A + B + 0.3 * noise / noise.norm())
    assert [v.index.tolist() for v in result.v] == [first.tolist(), second.tolist()]
    assert all((np.diff(objective) > -1e-10).all() for objective in result.objectives)


def test_a_nonnegative_support_of_size_2_to_the_40():
    index, A = planted(40, 1)
    assert np.array_equal(ttref.nonnegative_sparse_pca(-A, None, 0.1).v[0].index, index)


A = TTMatrix.from_dense(problem(0)[0], (3, 2, 2), (2, 2, 2))


def test_no_penalty_gives_the_svd():
    s = np.linalg.svd(problem(0)[0], compute_uv=False)[:2]
    for result in (
        ttref.sparse_pca(A, 2, alpha=0),
        ttref.sparse_pca(A, 2, budget=8**0.5),
        ttref.sparse_svd(A, 0, 0, 2),
    ):
        assert_allclose(result.s, s)
    assert_allclose(ttref.smooth_pca(A, 1e-3, None, None, 2).s, s)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_any_scale(scale):
    for penalty, budget in (("l1", 1.5), ("l0", 3), ("fused", 3)):
        for options in ({"budget": budget}, {"alpha": 1.0}):
            expected = ttref.sparse_pca(A, penalty=penalty, **options).s
            options = {name: value * (scale if name == "alpha" else 1) for name, value in options.items()}
            assert_allclose(ttref.sparse_pca(scale * A, penalty=penalty, **options).s / scale, expected)


def test_tied_entries_share_the_budget():
    assert_allclose(ttref.sparse_pca(TTMatrix([np.ones((1, 2, 2, 1))] * 4), budget=2).v[0].values, np.full(16, 2 / 16))


def test_a_strong_penalty_or_a_zero_matrix_leaves_nothing():
    runs = ttref.sparse_pca(A, 2, alpha=1e3), ttref.sparse_svd(A, 1e4, 1e4, 2), ttref.sparse_pca(0 * A, 2, budget=1.5)
    for result in runs:
        assert (list(result.s), len(result.v[0])) == ([0, 0], 0)


FLAT = TTMatrix([np.ones((1, 2, 2, 1))] * 40)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ttref.sparse_pca(A), "either budget"),
        (lambda: ttref.sparse_pca(A, budget=0.5), r"budget must be from 1 \(one nonzero\) to 2.828"),
        (lambda: ttref.sparse_pca(A, budget=9, penalty="l0"), "to 8"),
        (lambda: ttref.sparse_pca(A, alpha=-1), "alpha must not be negative"),
        (lambda: ttref.sparse_pca(A, alpha=1, penalty="l2"), "penalty must be"),
        (lambda: ttref.sparse_pca(FLAT, alpha=1, penalty="fused"), "limited to"),
        (lambda: ttref.sparse_pca(FLAT, alpha=1e-3), "raise max_support or alpha"),
        (lambda: ttref.entries_above(gallery.ones([2] * 40), 0.5, max_count=999), "raise the threshold"),
        (lambda: ttref.sparse_svd(A, 0, 1), "no optimum"),
        (lambda: ttref.smooth_pca(A, 0, None, None), "alpha must be positive"),
        (lambda: ttref.generalized_sparse_pca(A, None, -TTMatrix.eye([2] * 3), 0, 1), "positive definite"),
        (lambda: ttref.generalized_sparse_pca(A, TTMatrix.eye([2] * 3), None, 0, 1), "shapes do not match: Q"),
        (lambda: ttref.nonnegative_sparse_pca(1j * A, None, 1), "real"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
