"""Table IV against scikit-learn, on real digits."""

import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import LocallyLinearEmbedding, spectral_embedding
from sklearn.manifold._locally_linear import barycenter_kneighbors_graph
from sklearn.neighbors import kneighbors_graph

import ttref
from ttref import TTMatrix, gallery
from ttref import reference as ref

DIGITS, LABELS = load_digits(return_X_y=True)
SAMPLES = (4, 8, 8)


def graph(samples):
    W = kneighbors_graph(samples, 30).toarray()
    return (W + W.T) / 2


def in_tt(matrix, rows, columns=SAMPLES):
    return TTMatrix.from_dense(matrix, rows, columns)


def angle(a, b):
    return scipy.linalg.subspace_angles(a, b).max()


def test_pca_and_new_samples():
    theirs = PCA(3).fit(DIGITS[:1792])
    ours = ttref.embed("pca", 3, X=in_tt(DIGITS[:1792].T, (4, 4, 4), (7, 16, 16)))
    assert angle(ref.embed("pca", 3, X=DIGITS[:1792].T)[1], theirs.components_.T) < 1e-10
    assert_allclose(-ours.values / 1791, theirs.explained_variance_)
    scores = ours.transform(in_tt(DIGITS[1792:].T, (4, 4, 4), (5, 1, 1))).to_dense()
    assert_allclose(abs(scores), abs(theirs.transform(DIGITS[1792:])), atol=1e-4)


def test_lda():
    data = DIGITS[:1792, np.sort(np.argsort(-DIGITS.std(axis=0))[:60])]  # the other pixels are all but blank
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(data, LABELS[:1792]).scalings_[:, :3]
    assert angle(ref.embed("lda", 3, X=data.T, labels=LABELS[:1792])[1], theirs) < 1e-9
    ours = ttref.embed("lda", 3, X=in_tt(data.T, (3, 4, 5), (7, 16, 16)), labels=LABELS[:1792], rtol=1e-9)
    assert angle(ours.vectors.to_dense(), theirs) < 1e-6
    with pytest.raises(ValueError, match="give a larger ridge"):
        ttref.embed("lda", X=in_tt(DIGITS[:256].T, (4, 4, 4)), labels=LABELS[:256])


@pytest.mark.parametrize("method", ["ratio_cut", "normalized_cut"])
def test_spectral_embedding(method):
    W = graph(DIGITS[:256])
    theirs = spectral_embedding(W, n_components=3, norm_laplacian=method == "normalized_cut", random_state=0)
    assert angle(ref.embed(method, 3, W=W)[1], theirs) < 1e-8
    ours = ttref.embed(method, 3, W=in_tt(W, SAMPLES))
    assert angle(ours.vectors.to_dense(), theirs) < 1e-5
    assert_allclose(ours.transform(in_tt(W, SAMPLES)).to_dense(), ours.vectors.to_dense(), atol=1e-7)


def test_the_middle_matrix_of_npp_is_that_of_lle():
    W = barycenter_kneighbors_graph(DIGITS[:200], 30).toarray()
    theirs = LocallyLinearEmbedding(n_neighbors=30, eigen_solver="dense").fit_transform(DIGITS[:200])
    assert angle(ref.embed("onpp", 3, X=np.eye(200), W=W)[1][:, 1:], theirs) < 1e-6


@pytest.mark.parametrize("method", ["lpp", "olpp", "npp", "onpp"])
def test_the_projections_match_scipy(method):
    X, W = DIGITS[:256].T + np.random.default_rng(0).random((64, 256)), graph(DIGITS[:256]) / 30
    values, V = scipy.linalg.eigh(*ref.embedding_pencil(method, X, W), subset_by_index=(0, 1))
    ours = ttref.embed(method, X=in_tt(X, (4, 4, 4)), W=in_tt(W, SAMPLES), rtol=1e-8)
    assert_allclose(ours.values, values, rtol=1e-8)
    assert angle(ours.vectors.to_dense(), V) < 1e-5


def test_a_grid_of_a_million_nodes():
    values = ttref.embed("ratio_cut", 2, W=gallery.grid_graph(5, dims=4)).values
    assert_allclose(values, 2 - 2 * np.cos(np.pi / 32))


def test_a_graph_in_two_parts_is_cut_between_them():
    vector = ttref.embed("ratio_cut", 1, W=ttref.kron(TTMatrix.eye([2]), gallery.grid_graph(3))).vectors.to_dense()
    assert_allclose(vector.ravel() * np.sign(vector[0]), np.repeat([0.25, -0.25], 8), atol=1e-6)


def test_the_helpers():
    labels = np.repeat([0, 1], 6)
    for given in (1, labels):
        assert_allclose(ttref.class_matrix((2, 3, 2), given).to_dense(), np.equal.outer(labels, labels) / 6, atol=1e-14)
    assert_allclose(ttref.centering_matrix((2, 3)).to_dense(), np.eye(6) - 1 / 6, atol=1e-15)
    D = np.diff(np.eye(16), 2, axis=0)
    assert_allclose(gallery.roughness(4, 3.0).to_dense(), np.eye(16) + 3 * D.T @ D, atol=1e-12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ttref.embed("tsne"), "method must be"),
        (lambda: ttref.embed("lpp", X=gallery.mass([4])), "lpp takes X and W, but was given X"),
        (lambda: ttref.embed("lpp", X=gallery.mass([4]), W=gallery.mass([5])), "W joins"),
        (lambda: ttref.embed("lda", X=gallery.mass([4]), labels=[0, 1]), "2 labels for 4 samples"),
        (lambda: ttref.embed("ratio_cut", W=gallery.convection_diffusion([4], 1)), "W is not Hermitian"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
