"""Growing an orthonormal basis, and Rayleigh-Ritz on it. Vectors are rows."""

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.jit import kernel
from ttref.kernels.multiply import ADJOINT, PLAIN, gemm
from ttref.kernels.reveal import NOISE, product, reveal
from ttref.kernels.rows import copy_row, norm2, row_norm2, scale_row


@kernel
def _remove(basis: NDArray, rows: NDArray) -> float:
    """Project the rows off the basis, in place. Returns the squared norm taken away."""
    if len(basis) == 0 or len(rows) == 0:
        return 0.0
    overlaps = product(PLAIN, ADJOINT, rows, basis)
    gemm(PLAIN, PLAIN, -1.0, overlaps, basis, True, rows)
    return norm2(overlaps)


@kernel
def new_directions(basis: NDArray, rows: NDArray, tolerance2: float, most: int) -> tuple[NDArray, float]:
    """Up to `most` orthonormal rows that the basis lacks to span `rows` within the tolerance. Destroys `rows`.

    Also returns the squared norm of the rows outside the basis.
    """
    most = min(most, rows.shape[1] - len(basis))
    inside2 = _remove(basis, rows)
    outside2 = norm2(rows)
    tolerance2 = max(tolerance2, NOISE**2 * inside2)
    if most <= 0 or outside2 <= tolerance2:
        return rows[:0], outside2
    if len(rows) == 1 and outside2 > 1e-4 * inside2:
        scale_row(rows, 0, outside2**-0.5)
        return rows, outside2
    new = reveal(rows, tolerance2, True, NOISE, most)[1]
    for _ in range(3):
        taken2 = _remove(basis, new)
        if norm2(new) < 1e-6:
            return rows[:0], outside2
        new = reveal(new, 1e-6, True, NOISE, most)[1]
        if taken2 < 0.25:
            break
    return new, outside2


@kernel
def extend_projection(basis: NDArray, images: NDArray, known: int, projected: NDArray) -> None:
    """projected[i, j] = <basis[j], images[i]> for the rows from `known` on, and its mirror image."""
    count = len(basis)
    gemm(PLAIN, ADJOINT, 1.0, images[known:], basis, False, projected[known:count, :count])
    for i in range(known, count):
        for j in range(i):
            projected[j, i] = np.conj(projected[i, j])


@kernel
def ritz_residuals(
    values: NDArray, weights: NDArray, images: NDArray, metric_images: NDArray
) -> tuple[NDArray, NDArray]:
    """The rows A x - value M x for x = weights basis, and their squared norms."""
    scaled = np.empty(weights.shape, weights.dtype)
    for k in range(len(weights)):
        copy_row(weights, k, values[k], scaled, k)
    residuals, norms2 = product(PLAIN, PLAIN, weights, images), np.empty(len(weights))
    gemm(PLAIN, PLAIN, -1.0, scaled, metric_images, True, residuals)
    for k in range(len(weights)):
        norms2[k] = row_norm2(residuals, k)
    return residuals, norms2


@kernel
def with_probes(core: NDArray, random: NDArray) -> NDArray:
    """An orthonormal core[a, i, b], padded with zero rows, beside the Gaussian columns projected off it.

    They are scaled so that they keep, on average, the norm of whatever lies outside the core.
    """
    (left, size, rank), (rows, count) = core.shape, random.shape
    bra, frame = np.zeros((rows, rank + count), core.dtype), core.reshape(left * size, rank)
    for i in range(len(frame)):
        copy_row(frame, i, 1.0, bra, i)
    for i in range(rows):
        copy_row(random, i, max(count, 1) ** -0.5, bra[:, rank:], i)
    if count:
        probes = bra[: len(frame), rank:]
        gemm(PLAIN, PLAIN, -1.0, frame, product(ADJOINT, PLAIN, frame, probes), True, probes)
    return bra.reshape(rows // size, size, rank + count)
