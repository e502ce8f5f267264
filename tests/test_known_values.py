"""Published and closed-form values, far beyond dense sizes. `pytest -m slow` runs the longest."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ttref
from ttref import TTMatrix, gallery


def test_heisenberg_singlet_and_triplet():
    values = ttref.eigsh(gallery.heisenberg(20), 4).values
    assert_allclose(values, [-8.6824733343990] + [-8.5023786980468] * 3, rtol=1e-10)


@pytest.mark.parametrize(
    ("order", "bethe"), [(50, -21.9721102812505), pytest.param(100, -44.1277398932962, marks=pytest.mark.slow)]
)
def test_heisenberg_ground_state(order, bethe):
    assert_allclose(ttref.eigsh(gallery.heisenberg(order)).values, bethe, rtol=1e-10)


@pytest.mark.slow
def test_spin_one_heisenberg():
    """The four edge states lie 1e-7 apart (Sehlstedt, Bientinesi and Karlsson, 2026)."""
    assert_allclose(ttref.eigsh(gallery.heisenberg(100, 1)).values, -138.940086166525, rtol=1e-9)


def test_critical_ising():
    assert_allclose(ttref.eigsh(gallery.ising(100)).values, 1 - 1 / np.sin(np.pi / 402), rtol=1e-10)


def test_henon_heiles():
    levels = [0.998594773, 1.990076760, 1.990076760, 2.956242989, 2.985326428, 2.985326428]
    assert_allclose(ttref.eigsh(gallery.henon_heiles(2, 24), 6).values, levels, atol=1e-9, rtol=0)


def test_the_hilbert_matrix():
    assert_allclose(ttref.svds(gallery.hilbert(10)).s, 2.445267942109468, rtol=1e-11)


def test_the_laplacian_in_twenty_dimensions():
    first, second = 4 * np.sin(np.pi * np.array([1, 2]) / 130) ** 2
    assert_allclose(ttref.eigsh(gallery.laplacian([64] * 20), 2).values, [20 * first, 19 * first + second], rtol=1e-10)


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("seed", range(3))
def test_five_singular_values_of_a_kronecker_product_of_size_2_to_the_40(seed, dtype):
    factors = np.random.default_rng(seed).standard_normal((40, 2, 4 if dtype is complex else 2)).view(dtype)
    largest = np.ones(1)
    for factor in factors:
        largest = np.sort(np.outer(largest, np.linalg.svd(factor, compute_uv=False)), axis=None)[::-1][:5]
    assert_allclose(ttref.svds(TTMatrix(factors[:, None, :, :, None]), 5).s, largest, rtol=1e-10)
