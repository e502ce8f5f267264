"""The gallery's operators against dense constructions."""

from functools import reduce

import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose
from oracles import dense

from ttref import TT, TTMatrix, gallery
from ttref.verify.inputs import build, build_matrix, gaussian


def placed(shape, n, *matrices):
    """Matrices on modes n, n + 1, ..., and identities elsewhere."""
    return reduce(np.kron, [*map(np.eye, shape[:n]), *matrices, *map(np.eye, shape[n + len(matrices) :])])


def band(size, lower, diagonal, upper):
    return lower * np.eye(size, k=-1) + diagonal * np.eye(size) + upper * np.eye(size, k=1)


@pytest.mark.parametrize("shape", [(3,), (2, 3), (2, 3, 4, 2)], ids=str)
def test_local_sum(shape):
    rng = np.random.default_rng(0)
    onsite, left, right = ([gaussian(rng, (size, size), complex) for size in shape] for _ in range(3))
    expected = sum(placed(shape, n, matrix) for n, matrix in enumerate(onsite))
    expected += sum(placed(shape, n, left[n], right[n + 1]) for n in range(len(shape) - 1))
    assert_allclose(dense(gallery.local_sum(len(shape), onsite, [(left[:-1], right[1:])]).cores), expected, atol=1e-14)


@pytest.mark.parametrize(
    "shapes", [[(2, 3)], [(3,), (2,)], [(2, 2, 2), (3,), (2, 3)], [(2,), (2, 3, 2), (2,)]], ids=str
)
def test_kronecker_sum(shapes):
    parts = [build_matrix("generic", shape, shape, 2, seed=n) for n, shape in enumerate(shapes)]
    expected = sum(placed(list(map(np.prod, shapes)), n, dense(part)) for n, part in enumerate(parts))
    assert_allclose(dense(gallery.kronecker_sum(*map(TTMatrix, parts)).cores), expected, atol=1e-14)


@pytest.mark.parametrize(("levels", "q"), [(1, 2), (4, 2), (3, 3), (2, 5)])
def test_quantised_matrices(levels, q):
    size = q**levels
    assert_allclose(dense(gallery.tridiagonal(levels, 1, 2j, 3, q).cores), band(size, 1, 2j, 3))
    assert_allclose(dense(gallery.qtt_laplacian(levels, 2, q).cores), dense(gallery.laplacian([size] * 2).cores))
    assert_allclose(dense(gallery.hilbert(levels, q).cores), scipy.linalg.hilbert(size), atol=1e-13)
    cores = build("generic", (2, *[q] * levels), 3, complex)
    g = dense(cores).ravel()
    assert_allclose(dense(gallery.toeplitz(TT(cores)).cores), scipy.linalg.toeplitz(g[size:], g[size:0:-1]), atol=1e-15)


def test_matrices_with_one_mode_for_each_axis():
    assert_allclose(dense(gallery.mass([3, 4]).cores), np.kron(band(3, 1, 4, 1), band(4, 1, 4, 1)) / 36)
    for peclet, bands in ((0, (-1, 2, -1)), (3, (-4, 5, -1)), (-3, (-1, 5, -4))):
        expected = sum(placed((3, 4), n, band(size, *bands)) for n, size in enumerate((3, 4)))
        assert_allclose(dense(gallery.convection_diffusion([3, 4], peclet).cores), expected)
    assert_allclose(dense(gallery.laplacian([5]).cores), band(5, -1, 2, -1))


@pytest.mark.parametrize("spin", [0.5, 1, 1.5])
def test_two_spins_add_up_to_each_total_spin(spin):
    levels = [j * (j + 1) / 2 - spin * (spin + 1) for j in range(int(2 * spin) + 1) for _ in range(2 * j + 1)]
    assert_allclose(np.linalg.eigvalsh(dense(gallery.heisenberg(2, spin).cores)), levels, atol=1e-14)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gallery.local_sum(3), "no terms"),
        (lambda: gallery.local_sum(3, [np.eye(2)] * 2), "onsite must be one square matrix, or a list of 3"),
        (lambda: gallery.local_sum(3, np.eye(2), [(np.eye(3), np.eye(3))]), "sizes 2 and 3"),
        (lambda: gallery.local_sum(3, [[np.nan]]), "NaN"),
        (lambda: gallery.heisenberg(4, 0.7), "multiple of 1/2"),
        (lambda: gallery.toeplitz(gallery.ones([3, 2])), "first mode of size 2"),
        (lambda: gallery.laplacian([2**20]), "limit"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
