"""Each reference is pinned to something outside ttref, since both versions could misread the paper alike."""

import numpy as np
import pytest
import scipy.linalg

from ttref import reference as ref


@pytest.fixture(params=["real", "complex"])
def random(request):
    rng = np.random.default_rng(0)
    unit = 1j if request.param == "complex" else 0
    return lambda *shape: rng.standard_normal(shape) + unit * rng.standard_normal(shape)


@pytest.fixture
def train(random):
    def make(I=(3, 4, 5)):
        G = [random(1, I[0], 2), random(2, I[1], 3), random(3, I[2], 1)]
        return G, np.einsum("aib,bjc,ckd->ijk", *G)

    return make


@pytest.fixture
def matrix(random):
    def make(I=(2, 3), J=(4, 5)):
        A = [random(1, I[0], J[0], 3), random(3, I[1], J[1], 1)]
        return A, np.einsum("aijb,bklc->ikjl", *A).reshape(np.prod(I), np.prod(J))

    return make


def same(got, expected):
    assert np.shape(got) == np.shape(expected)
    assert np.linalg.norm(np.subtract(got, expected)) <= 1e-13 * np.linalg.norm(expected)


@pytest.mark.parametrize("order", "CF")
def test_indices(order):
    for i in np.ndindex(2, 3, 4):
        flat = np.ravel_multi_index(i, (2, 3, 4), order=order)
        assert ref.ravel_index(i, (2, 3, 4), order) == flat
        assert ref.unravel_index(flat, (2, 3, 4), order) == i


def test_rearrangements(random):
    A = random(2, 3, 4)
    same(ref.unfold(A, [1]), np.moveaxis(A, 1, 0).reshape(3, 8))
    same(ref.unfold(A, [2, 0], [1]), A.transpose(2, 0, 1).reshape(8, 3))
    same(ref.transpose(A, [1, 2, 0]), A.transpose(1, 2, 0))


def test_products_of_table_one(random):
    A, B, M, v = random(2, 3, 4), random(3, 2, 2), random(5, 3), random(4)
    same(ref.mode_product(A, M, 1), np.einsum("ijk,lj->ilk", A, M))
    same(ref.multilinear_product(A, [None, M, v]), np.einsum("ijk,lj,k->il", A, M, v))
    same(ref.outer(A, M), np.multiply.outer(A, M))
    same(ref.kron(A, B), np.kron(A, B))
    same(ref.khatri_rao(M, A[..., 0]), scipy.linalg.khatri_rao(M, A[..., 0]))


def test_contractions_and_traces(random):
    A, B = random(2, 3, 4), random(4, 2, 4)
    same(ref.contract(A, B, ([2, 0], [0, 1])), np.tensordot(A, B, ([2, 0], [0, 1])))
    same(ref.contract(A[0], A[1], ([0], [0])), A[0].T @ A[1])
    same(ref.partial_trace(B, 0, 2), np.trace(B, axis1=0, axis2=2))
    same(ref.trace(B[:, 0]), np.trace(B[:, 0]))


def test_a_train_worked_by_hand():
    G = [np.array([[[0.0, 1], [2, 3]]]), np.array([[[0.0], [1], [2]], [[3], [4], [5]]])]
    assert ref.to_dense(G).tolist() == [[3, 4, 5], [9, 14, 19]]
    assert ref.frame(G, 0)[:3].tolist() == [[0, 3, 0, 0], [1, 4, 0, 0], [2, 5, 0, 0]]
    assert ref.block_matrix(G[1]).ravel().tolist() == [0, 1, 2, 3, 4, 5]


def test_forms_of_a_tensor(train):
    G, X = train()
    index = np.array(list(np.ndindex(X.shape)))
    for form in (ref.to_dense, ref.chained_contractions, ref.sum_of_outer_products):
        same(form(G), X)
    for form in (ref.sum_of_kronecker_products, ref.strong_kron_chain):
        same(form(G), X.ravel())
    for form in (ref.entries, ref.entries_by_slices):
        same(form(G, index), X.ravel())


def test_forms_of_a_matrix(matrix):
    A, M = matrix()
    index = np.array(list(np.ndindex(2, 3, 4, 5)))
    for form in (ref.to_dense, ref.sum_of_kronecker_products, ref.strong_kron_chain):
        same(form(A), M)
    for form in (ref.chained_contractions, ref.sum_of_outer_products):
        same(form(A), np.einsum("aijb,bklc->ijkl", *A))
    for form in (ref.entries, ref.entries_by_slices):
        same(form(A, index[:, :2], index[:, 2:]), M.ravel())


def test_block_products(random):
    a, b = random(2, 3, 4, 2, 3), random(3, 2, 1, 3, 4)
    same(ref.strong_kron(a, b), np.einsum("pijkq,qlmns->piljmkns", a, b).reshape(2, 6, 4, 6, 4))
    a, b = random(2, 3, 4, 5), random(3, 4, 2, 2)
    same(ref.ac_product(a, b), np.einsum("pijq,rjks->prikqs", a, b).reshape(6, 3, 2, 10))
    same(ref.block_matrix(a)[3:6, 8:12], a[1, :, :, 2])


def test_arithmetic(train):
    (G, X), (H, Y) = train(), train()
    same(ref.to_dense(ref.add(G, H)), X + Y)
    same(ref.to_dense(ref.hadamard(G, H)), X * Y)
    same(ref.vdot(G, H), np.vdot(X, Y))
    same(ref.norm(G), np.linalg.norm(X))
    same(ref.to_dense(ref.add([X[:1, :, :1]], [Y[:1, :, :1]])), (X + Y)[0, :, 0])


def test_operator_products(matrix, random):
    (A, M), (B, K) = matrix(), matrix((4, 5), (3, 2))
    x = [random(1, 4, 2), random(2, 5, 1)]
    same(ref.to_dense(ref.matmul(A, B)), M @ K)
    for product in (ref.matmul, ref.matvec_by_fibres):
        same(ref.to_dense(product(A, x)).ravel(), M @ np.einsum("aib,bjc->ij", *x).ravel())


@pytest.mark.parametrize("scale", [1e-200, 1.0, 1e200])
def test_compression_finds_the_planted_ranks(train, scale):
    G, X = train()
    G[0] = G[0] * scale / 2
    for cores in (ref.from_dense(X * scale), ref.round(ref.add(G, G))):
        assert [len(core) for core in cores] == [1, 2, 3]
        same(ref.to_dense(cores) / scale, X)


@pytest.mark.parametrize("limit", [{"rtol": 0.02}, {"max_rank": 2}, {"rtol": 1e-9, "max_rank": 2}])
def test_truncation_of_a_matrix_is_the_best_one(random, limit):
    U, V = np.linalg.qr(random(5, 4))[0], np.linalg.qr(random(6, 4))[0].T
    s = np.array([1, 0.1, 0.01, 0.001])
    for cores in (ref.from_dense(U * s @ V, **limit), ref.round([(U * s)[None], V[..., None]], **limit)):
        same(ref.to_dense(cores), U[:, :2] * s[:2] @ V[:2])


@pytest.mark.parametrize("rtol", [0.3, 0.45, 0.6])
def test_the_tolerance_bounds_the_whole_error(random, rtol):
    X = random(4, 4, 4, 4, 4)
    for cores in (ref.from_dense(X, rtol=rtol), ref.round(ref.from_dense(X), rtol=rtol)):
        assert rtol / 3 < np.linalg.norm(ref.to_dense(cores) - X) / np.linalg.norm(X) <= rtol


@pytest.mark.parametrize("q", [2, 3])
def test_quantized_functions_have_their_known_ranks(q):
    t = np.arange(q**5) / q**5
    assert max(map(len, ref.quantize(np.exp(-t), q))) == 1
    assert max(map(len, ref.quantize(np.sin(7 * t), q))) == 2
    same(ref.tensorize(t[:-1], q), np.append(t[:-1], 0).reshape([q] * 5))


def test_interfaces(train):
    G, _ = train()
    same(ref.subtrain(G, 2, "left"), np.einsum("aib,bjc->ijc", *G[:2]))
    same(ref.interface(G, 2, "left"), np.einsum("aib,bjc->cij", *G[:2]).reshape(3, 12))
    same(ref.interface(G, 0, "right"), np.einsum("bjc,ckd->bjk", *G[1:]).reshape(2, 20))
    assert ref.interface(G, 0, "left").tolist() == ref.interface(G, 2, "right").tolist() == [[1]]


@pytest.mark.parametrize("n", range(3))
def test_a_frame_maps_any_core_to_its_tensor(train, n):
    (G, _), (H, _) = train(), train()
    same(ref.frame(G, n) @ H[n].ravel(), np.einsum("aib,bjc,ckd->ijk", *G[:n], H[n], *G[n + 1 :]).ravel())
    m = min(n, 1)
    X = np.einsum("aib,bjc,ckd->ijk", *G[:m], *H[m : m + 2], *G[m + 2 :])
    same(ref.frame(G, m, 2) @ ref.merged_core(H, m).ravel(), X.ravel())


@pytest.mark.parametrize("n", range(3))
def test_orthogonalization(train, n):
    G, X = train()
    Q = ref.orthogonalize(G, n)
    F = ref.frame(Q, n)
    same(ref.to_dense(Q), X)
    same(F.conj().T @ F, np.eye(F.shape[1]))


def test_projections_keep_quadratic_forms(train, random):
    (G, X), (H, Y) = train(), train((2, 3, 4))
    A, B, g, x = random(60, 60), random(24, 60), G[1].ravel(), X.ravel()
    same(np.vdot(g, ref.project(A, G, 1) @ g), np.vdot(x, A @ x))
    same(np.vdot(H[1], ref.project(B, G, 1, left=H) @ g), np.vdot(Y, B @ x))
    same(np.vdot(g, ref.project(B, G, 1, normal=True) @ g), np.linalg.norm(B @ x) ** 2)
