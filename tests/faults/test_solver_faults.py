"""Kinds K1, K2, K5, K9 and K15-K19 for the solvers, and their refusals."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import dense

import ttref
from ttref import TT, ConvergenceError, TTMatrix, gallery
from ttref.fast.alternating import outer_matrix

X, Y, Z = np.array([[0, 1], [1, 0]]), np.array([[0, -1j], [1j, 0]]), np.diag([1, -1])
METHODS = pytest.mark.parametrize("method", ["auto", "als", "mals"])


def product(matrices):
    return TTMatrix([np.asarray(matrix)[None, :, :, None] for matrix in matrices])


def state(bits):
    return TT([np.eye(2)[int(bit)][None, :, None] for bit in bits])


def flat(x):
    return dense(x.cores).ravel()


@METHODS
def test_zero(method):
    A, zero = gallery.laplacian([3, 3, 3]), 0 * gallery.ones([3, 3, 3])
    for solver in (ttref.solve, ttref.lstsq):
        result = solver(A, zero, method=method)
        assert (result.converged, result.x.ranks, result.x.norm()) == (True, (1, 1, 1, 1), 0)
    for values, block in (
        ((r := ttref.eigsh(0 * A, 2, method=method)).values, r.vectors),
        (
            (r := ttref.svds(0 * A, 2, method=method)).s,
            r.u,
        ),
    ):
        assert_allclose(values, 0)
        assert_allclose(block.to_dense().T @ block.to_dense(), np.eye(2), atol=1e-13)
    assert ttref.eigsh(A, x0=zero, method=method).values == pytest.approx([6 - 3 * np.sqrt(2)])
    assert ttref.solve(A, gallery.ones([3, 3, 3]), x0=zero, method=method).converged
    assert ttref.lstsq(0 * A, gallery.ones([3, 3, 3]), 1.0, method=method).x.norm() == 0


@METHODS
@pytest.mark.parametrize("shape", [(1,), (5,), (2, 3), (1, 3, 1)], ids=str)
@pytest.mark.parametrize("scale", [1, 1e-200, 1e-12, 1e200])
def test_low_orders_at_any_scale(method, shape, scale):
    A, b = gallery.laplacian(shape), gallery.ones(shape)
    levels, x = np.linalg.eigvalsh(dense(A.cores)), np.linalg.solve(dense(A.cores), flat(b))
    assert_allclose(ttref.eigsh(scale * A, method=method).values / scale, levels[0])
    assert_allclose(ttref.eigsh(A, M=scale * TTMatrix.eye(shape), method=method).values * scale, levels[0])
    assert_allclose(ttref.svds(scale * A, method=method).s / scale, levels[-1])
    assert_allclose(ttref.svds(scale * A, which="SM", method=method).s / scale, levels[0])
    for solver in (ttref.solve, ttref.lstsq):
        assert_allclose(flat(solver(scale * A, b, method=method).x) * scale, x)
        assert_allclose(flat(solver(A, scale * b, method=method).x) / scale, x)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_longer_trains_at_any_scale(scale):
    assert ttref.eigsh(scale * gallery.heisenberg(8)).values / scale == pytest.approx([-3.374932598688])
    i = np.arange(1, 65)
    x = ttref.solve(gallery.qtt_laplacian(6), scale * gallery.ones([2] * 6)).x
    assert_allclose(flat(x) / scale, i * (65 - i) / 2)


@METHODS
def test_conjugation(method):
    b = gallery.random([2, 3, 2], 2, dtype=complex)
    for solver in (ttref.solve, ttref.lstsq):
        assert_allclose(flat(solver(1j * TTMatrix.eye(b.shape), b, method=method).x), -1j * flat(b), atol=1e-12)


@pytest.mark.parametrize("x0", [None, 10 * gallery.random([2] * 6, 8)])
@METHODS
def test_the_vector_of_a_complex_operator_has_the_value(method, x0):
    H = gallery.local_sum(6, Y / 2, [(Z / 2, Z / 2)])
    result = ttref.eigsh(H, x0=x0, method=method)
    x = flat(result.vectors[0])
    assert [result.values[0], np.vdot(x, dense(H.cores) @ x)] == pytest.approx([-3.157741069] * 2, abs=1e-9)


@METHODS
def test_the_norm_of_a_guess_does_not_matter(method):
    assert ttref.eigsh(product([Z] * 4), x0=10 * state("1000"), method=method).values == pytest.approx([-1])


def hopping():
    up, terms = np.array([[0, 1], [0, 0]]), []
    for n in range(6):
        terms += [product([*[np.eye(2)] * n, a, np.eye(2), a.T, *[np.eye(2)] * (5 - n)]) for a in (up, up.T)]
    return sum(terms[1:], terms[0]).round()


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize(
    ("H", "start", "lowest"),
    [
        (lambda: gallery.local_sum(8, -0.1 * Z, [(-Z, Z)]), "11111111", -7.8),
        (lambda: gallery.local_sum(30, -0.1 * Z, [(-Z, Z)]), "1" * 30, -32.0),
        (lambda: gallery.heisenberg(8), "00000000", -3.374932598688),
        (hopping, "00110011", -np.sqrt(20)),
    ],
    ids=["Ising", "long Ising", "Heisenberg", "hopping"],
)
def test_local_minima_are_escaped(H, start, lowest, seed):
    for x0 in (state(start), None):
        assert ttref.eigsh(H(), x0=x0, rng=seed).values == pytest.approx([lowest])


@METHODS
@pytest.mark.parametrize("shift", [0, 0.25 + np.sqrt(0.5), 10])
def test_a_repeated_eigenvalue(method, shift):
    result = ttref.eigsh(gallery.heisenberg(4) + shift * TTMatrix.eye([2] * 4), 4, method=method)
    assert_allclose(result.values - shift, [-0.75 - np.sqrt(0.75)] + [-0.25 - np.sqrt(0.5)] * 3)
    assert_allclose(result.vectors.to_dense().T @ result.vectors.to_dense(), np.eye(4), atol=1e-13)


def test_a_zero_eigenvalue_converges():
    H = gallery.local_sum(20, None, [(np.eye(2), np.eye(2)), (-X, X), (-Y, Y), (-Z, Z)])  # a ferromagnet
    result = ttref.eigsh(H)
    assert result.converged
    assert abs(result.values[0]) < 1e-12


@METHODS
def test_missing_rtol_is_never_silent(method):
    A, b = gallery.qtt_laplacian(10), gallery.ones([2] * 10)
    with pytest.raises(ConvergenceError, match="max_sweeps=1") as caught:
        ttref.solve(A, b, max_sweeps=1, method=method, x0=b)
    for result in (caught.value.result, ttref.solve(A, b, max_rank=1, method=method)):
        assert not result.converged
        assert result.residual == pytest.approx(np.linalg.norm(dense(A.cores) @ flat(result.x) - 1) / 32)


def test_the_laplacian_has_its_closed_form_solution():
    i = np.arange(1, 1025)
    assert_allclose(flat(ttref.solve(gallery.qtt_laplacian(10), gallery.ones([2] * 10)).x), i * (1025 - i) / 2, 1e-6)


@pytest.mark.parametrize("assume_a", ["gen", "pos"])
def test_a_system_beyond_float64_is_given_up_early(assume_a):
    with pytest.raises(ConvergenceError, match="reached a residual of") as caught:
        ttref.solve(gallery.qtt_laplacian(30), gallery.ones([2] * 30), assume_a)
    assert caught.value.result.sweeps < 50


def test_an_indefinite_system():
    assert_allclose(flat(ttref.solve(product([X] * 6), state("000000")).x), np.eye(64)[-1], atol=1e-9)
    assert (ttref.solve(product([X] * 40), state("0" * 40)).x - state("1" * 40)).norm() < 1e-8


@METHODS
@pytest.mark.parametrize("assume_a", ["gen", "pos"])
def test_a_singular_system_never_converges(method, assume_a):
    with pytest.raises(ConvergenceError) as caught:
        ttref.solve(product([np.diag([1, 0])] * 6), gallery.ones([2] * 6), assume_a, method=method)
    assert caught.value.result.residual >= np.sqrt(63 / 64) - 1e-12


A, b, SKEW = gallery.laplacian([3, 3]), gallery.ones([3, 3]), gallery.convection_diffusion([3, 3], 1)
REFUSED = [
    (lambda: ttref.solve(A, gallery.ones([3, 4])), "shapes do not match: b"),
    (lambda: ttref.lstsq(A, b, x0=gallery.ones([9])), "shapes do not match: x0"),
    (lambda: ttref.eigsh(A, M=TTMatrix.eye([9])), "shapes do not match"),
    (lambda: ttref.eigsh(A, 10), "k=10 is larger than the space"),
    (lambda: ttref.svds(A, 10), "k=10 is larger than the space"),
    (lambda: ttref.eigsh(A, 0), "k must be at least 1"),
    (lambda: ttref.eigsh(SKEW), "A is not Hermitian"),
    (lambda: ttref.eigsh(A, M=SKEW), "M is not Hermitian"),
    (lambda: ttref.eigsh(A, M=A - 4 * TTMatrix.eye([3, 3])), "M is not positive definite"),
    (lambda: ttref.eigsh(A, M=0 * A), "M is not positive definite"),
    (lambda: ttref.eigsh(gallery.ising(12), M=gallery.heisenberg(12)), "M is not positive definite"),
    (lambda: ttref.solve(-A, b, "pos"), "A is not positive definite"),
    (lambda: ttref.solve(product([np.ones((3, 2))] * 2), b), "A must be square"),
    (lambda: ttref.lstsq(product([np.ones((3, 4))] * 2), b), "give damp"),
    (lambda: ttref.lstsq(A, b, np.nan), "damp must be"),
    (lambda: ttref.eigsh(A, which="LM"), "which must be"),
    (lambda: ttref.eigsh(A, method="dmrg"), "method must be"),
    (lambda: ttref.eigsh(A, rtol=-1), "rtol must be"),
]


@pytest.mark.parametrize(("call", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("seed", range(20))
def test_the_largest_of_several_long_rank_one_terms_is_found(seed):
    """Each term is a singular triplet with no residual, and a random start sees each by a different tiny amount."""
    terms = []
    for n, size in enumerate([1.0, 0.9, 0.8, 0.7, 0.6, 0.5]):
        x = gallery.random([2] * 60, 1, rng=6 * seed + n)
        terms.append(size * outer_matrix(x, x) / x.norm() ** 2)
    A = sum(terms[1:], terms[0])
    assert [*ttref.svds(A, rng=seed).s, *ttref.eigsh(A, which="LA", rng=seed).values] == pytest.approx([1, 1], abs=1e-3)
