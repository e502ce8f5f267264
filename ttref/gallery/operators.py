"""Operators with known spectra. Differences are not divided by the mesh size."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttref.fast.checks import as_integer, as_scalar, as_shape, check_dense_size
from ttref.fast.trains import TTMatrix
from ttref.gallery.builders import closed, kronecker_sum, local_sum, tridiagonal


def _bands(shape: Sequence[int], lower: Any, diagonal: Any, upper: Any) -> list[NDArray]:
    shape = as_shape(shape, "shape")
    check_dense_size(sum(size**2 for size in shape), "the cores of the operator")
    return [lower * np.eye(size, k=-1) + diagonal * np.eye(size) + upper * np.eye(size, k=1) for size in shape]


def laplacian(shape: Sequence[int]) -> TTMatrix:
    """The Dirichlet Laplacian: the Kronecker sum of tridiag(-1, 2, -1), one mode for each axis. Rank 2; O(N I²).

    Its eigenvalues are the sums of 4 sin²(π k / (2 (I + 1))), with one k in 1..I for each axis.

    >>> ttref.gallery.laplacian([8, 8, 8]).ranks
    (1, 2, 2, 1)
    """
    lines = _bands(shape, -1, 2, -1)
    return local_sum(len(lines), lines)


def qtt_laplacian(levels: int, dims: int = 1, q: int = 2) -> TTMatrix:
    """`laplacian` on q**levels points along each of `dims` axes, one mode for each digit. O(dims levels q²).

    >>> ttref.gallery.qtt_laplacian(4).ranks
    (1, 3, 3, 3, 1)
    """
    return kronecker_sum(*[tridiagonal(levels, -1, 2, -1, q)] * as_integer(dims, "dims", 1))


def mass(shape: Sequence[int]) -> TTMatrix:
    """The mass matrix of linear finite elements: the Kronecker product of tridiag(1, 4, 1) / 6. Rank 1; O(N I²).

    In QTT form, one axis is `tridiagonal(levels, 1 / 6, 4 / 6, 1 / 6)`.

    >>> round(ttref.gallery.mass([3, 3]).trace())
    4
    """
    return TTMatrix([line[None, :, :, None] for line in _bands(shape, 1 / 6, 4 / 6, 1 / 6)])


def convection_diffusion(shape: Sequence[int], peclet: float) -> TTMatrix:
    """`laplacian` plus `peclet` times the upwind difference along each axis. Not symmetric; rank 2; O(N I²).

    >>> ttref.gallery.convection_diffusion([2], 1.0).to_dense()
    array([[ 3., -1.],
           [-2.,  3.]])
    """
    peclet = as_scalar(peclet, "peclet", real=True)
    lines = _bands(shape, -1 - max(peclet, 0), 2 + abs(peclet), -1 - max(-peclet, 0))
    return local_sum(len(lines), lines)


def grid_graph(levels: int, dims: int = 1, q: int = 2) -> TTMatrix:
    """The weights W, all 1, between neighbours on a grid of q**levels points along each axis. O(dims levels q²).

    >>> ttref.gallery.grid_graph(2, dims=2).sum()  # twice the number of edges
    48.0
    """
    return kronecker_sum(*[tridiagonal(levels, 1, 0, 1, q)] * as_integer(dims, "dims", 1))


def roughness(levels: int, weight: float, q: int = 2) -> TTMatrix:
    """I + weight · DᵀD of size q**levels, where D takes second differences, for (67). O(levels q²).

    >>> ttref.gallery.roughness(1, 1.0, q=3).to_dense().round()[0]
    array([ 2., -2.,  1.])
    """
    D, identity = tridiagonal(levels, 1, -2, 1, q), TTMatrix.eye([q] * levels)
    first, last = (TTMatrix([np.diag(np.eye(q)[end])[None, :, :, None]] * levels) for end in (0, -1))
    return (identity + as_scalar(weight, "weight", real=True) * (D @ (identity - first - last) @ D)).round()


def heisenberg(order: int, spin: float = 0.5) -> TTMatrix:
    """The open Heisenberg chain, the sum of S_n · S_{n+1}. Rank 5; O(N spin²).

    >>> np.linalg.eigvalsh(ttref.gallery.heisenberg(2).to_dense())
    array([-0.75,  0.25,  0.25,  0.25])
    """
    if not as_scalar(spin, "spin", real=True) > 0 or 2 * spin % 1:
        raise ValueError(f"spin must be a positive multiple of 1/2, not {spin}")
    m = np.arange(spin, -spin - 1, -1)
    up, z = np.diag(np.sqrt(spin * (spin + 1) - m[1:] * m[:-1]), 1), np.diag(m)
    return local_sum(order, 0 * z, [(up / 2, up.T), (up.T / 2, up), (z, z)])


def ising(order: int, field: float = 1.0) -> TTMatrix:
    """The open transverse-field Ising chain, -sum of Z_n Z_{n+1} - field · sum of X_n. Rank 3; O(N).

    At the critical field 1, the lowest eigenvalue is 1 - 1 / sin(π / (4N + 2)).

    >>> ttref.gallery.ising(4).ranks
    (1, 3, 3, 3, 1)
    """
    x, z = np.eye(2)[::-1], np.diag([1.0, -1.0])
    return local_sum(order, -as_scalar(field, "field", real=True) * x, [(-z, z)])


def henon_heiles(order: int, size: int, coupling: float = math.sqrt(0.0125)) -> TTMatrix:
    """sum of (p_n² + x_n²) / 2 + coupling · sum of (x_n² x_{n+1} - x_{n+1}³ / 3). Rank 3; O(N size³).

    Each mode holds the lowest `size` oscillator states. The potential has no floor, so keep `size` moderate.

    >>> ttref.eigsh(ttref.gallery.henon_heiles(2, 24)).values.round(7)
    array([0.9985948])
    """
    size, coupling = as_integer(size, "size", 1), as_scalar(coupling, "coupling", real=True)
    x = np.diag(np.sqrt(np.arange(1, size + 3) / 2), 1)  # three more states make its cube exact
    x1, x2, x3 = (np.linalg.matrix_power(x + x.T, power)[:size, :size] for power in (1, 2, 3))
    oscillator = np.diag(np.arange(size) + 0.5)
    onsite = [oscillator, *[oscillator - coupling / 3 * x3] * (as_integer(order, "order", 1) - 1)]
    return local_sum(order, onsite, [(coupling * x2, x1)])


def hilbert(levels: int, q: int = 2, *, rtol: float = 1e-13) -> TTMatrix:
    """The Hilbert matrix 1 / (i + j + 1) of size q**levels, within relative Frobenius error `rtol`.

    1 / t is a sum of exponentials, and exp(-a (i + j)) has rank 1. O(levels⁴ q²).

    >>> ttref.gallery.hilbert(1).to_dense().round(3)
    array([[1.   , 0.5  ],
           [0.5  , 0.333]])
    """
    levels, q, step = as_integer(levels, "levels", 1), as_integer(q, "q", 2), 0.25
    if levels * math.log2(q) > 128:
        raise ValueError(f"the size is limited to 2**128, not {q}**{levels}")
    rates = np.exp(np.arange(-36 - levels * math.log(q), 4, step))
    sums = np.add.outer(np.arange(q), np.arange(q))[..., None]
    check_dense_size(levels * (q * len(rates)) ** 2, "the cores of the sum of exponentials")
    diagonal = np.eye(len(rates))[:, None, None]
    cores = [diagonal * np.exp(-rates * sums * float(q) ** place) for place in reversed(range(levels))]
    return TTMatrix(closed(step * rates * np.exp(-rates), cores, np.ones(len(rates)))).round(rtol=rtol)
