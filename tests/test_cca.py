"""CCA against SciPy and scikit-learn, on real digits, and with 2^30 variables."""

import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import CCA
from sklearn.datasets import load_digits

import ttref
from ttref import TTMatrix, gallery
from ttref import reference as ref
from ttref.fast.alternating import outer_matrix as outer
from ttref.verify.inputs import gaussian

DATA = gaussian(np.random.default_rng(0), (14, 64))
X, Y = TTMatrix.from_dense(DATA[:6] + 3, (2, 3), (8, 8)), TTMatrix.from_dense(DATA[6:] + DATA[0], (4, 2), (8, 8))


def test_the_reference_matches_scipy_and_scikit_learn():
    x, y = X.to_dense(), Y.to_dense()
    rho = ref.cca(x, y, 6)[0]
    assert_allclose(rho, np.cos(scipy.linalg.subspace_angles(ref.centered(x).T, ref.centered(y).T))[::-1])
    t, u = CCA(1, tol=1e-14).fit_transform(x.T, y.T)
    assert rho[0] == pytest.approx(np.corrcoef(t.ravel(), u.ravel())[0, 1])
    assert_allclose(ref.kernel_cca(x.T @ x, y.T @ y, 3, ridge=1e-4)[0], rho[:3], rtol=1e-4)
    w_x, w_y = ref.sparse_cca(x, y, 6**0.5, 8**0.5)
    assert w_x @ np.cov(x, y)[:6, 6:] @ w_y == pytest.approx(scipy.linalg.svdvals(np.cov(x, y)[:6, 6:])[0])


@pytest.mark.parametrize("method", ["auto", "mals"])
def test_the_halves_of_digits(method):
    halves = np.split(load_digits().data[:1792].T, 2)
    left, right = (TTMatrix.from_dense(half, (2, 4, 4), (7, 16, 16)) for half in halves)
    result, (rho, W_x, _) = ttref.cca(left, right, 3, ridge=1.0, method=method), ref.cca(*halves, 3, ridge=1.0)
    assert_allclose(result.correlations, rho, rtol=1e-10)
    assert_allclose(abs(result.wx.to_dense()), abs(W_x), atol=1e-6)
    with pytest.raises(ValueError, match=r"singular.*ridge"):  # some pixels are always blank
        ttref.cca(left, right)


def test_planted_correlations_with_2_to_the_30_variables():
    """Each side holds two signals, and those of Y are turned by known angles."""
    N, angles = 30, np.array([0.3, 0.9])
    signals = [2 ** (0.5 - N / 2) * gallery.sine(N, frequency) for frequency in (1, 2, 3, 4)]
    loadings = [2 ** (0.5 - N / 2) * gallery.sine(N, frequency, 0.4) for frequency in (5, 6, 7, 8)]
    x = outer(loadings[0], signals[0]) + outer(loadings[1], signals[1])
    turned = [np.cos(angle) * signals[n] + np.sin(angle) * signals[n + 2] for n, angle in enumerate(angles)]
    y = outer(loadings[2], turned[0]) + outer(loadings[3], turned[1])
    result = ttref.cca(x, y, 2, ridge=1e-3)
    assert_allclose(result.correlations, np.cos(angles) / (1 + 1e-3), rtol=1e-9)


def test_local_problems_too_large_for_dense_algebra():
    shape = (30, 30)
    A, B = gallery.laplacian(shape) + TTMatrix.eye(shape), gallery.mass(shape)
    K_x, K_y = (
        TTMatrix([np.exp(-(np.subtract.outer(t, t) ** 2) / width)[None, :, :, None]] * 2)
        for t, width in ((np.arange(30.0), 60), (np.arange(30.0) ** 1.2, 90))
    )
    expected = ref.kernel_cca(K_x.to_dense(), K_y.to_dense(), 2, ridge=30.0)[0]
    assert_allclose(ttref.kernel_cca(K_x, K_y, 2, ridge=30.0).correlations, expected, rtol=1e-9)
    expected = ref.cca((K_x + A).to_dense(), (K_y @ B).to_dense(), ridge=100.0)[0]
    assert_allclose(ttref.cca(K_x + A, K_y @ B, ridge=100.0).correlations, expected, rtol=1e-8)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_scale_of_one_side_does_not_matter(scale):
    assert_allclose(ttref.cca(scale * X, Y, 2).correlations, ref.cca(X.to_dense(), Y.to_dense(), 2)[0])


def test_sparse_cca_deflates():
    C, result = ref.covariances(X.to_dense(), Y.to_dense())[0], ttref.sparse_cca(X, Y, 1.3, 1.5, 2)
    u, v = (vectors[0].to_dense().ravel() for vectors in (result.u, result.v))
    left = C - result.s[0] * np.outer(u, v)
    u, v = ref.alternate(
        ref.svds(left)[2][:, 0], lambda v: ref.within_budget(left @ v, 1.3), lambda u: ref.within_budget(u @ left, 1.5)
    )
    assert result.s[1] == pytest.approx(u @ left @ v)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ttref.cca(X, Y.T), "the same samples"),
        (lambda: ttref.cca(X.T, X.T), "give ridge > 0"),
        (lambda: ttref.cca(X, Y, ridge=-1), "must not be negative"),
        (lambda: ttref.cca(X, Y, 7), "larger than the space"),
        (lambda: ttref.kernel_cca(X.T @ X, Y.T @ Y, ridge=0), "correlation 1"),
        (lambda: ttref.sparse_cca(X, Y, 1, 5), "budget_y"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
