"""Krylov methods for a local linear system. Each returns a correction, and updates the residual, a row, in place.

`operator` is the leading arguments of `local.apply`, to which `shift` times the identity is added. `preconditioner` is
a product basis, as `local.rotate` takes it, and the factors that scale a row in it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.jit import kernel, leaf
from ttref.kernels.local import apply, scale_in_basis
from ttref.kernels.multiply import ADJOINT, PLAIN, gemm
from ttref.kernels.reveal import product
from ttref.kernels.rows import copy_row, norm2, scale_row
from ttref.kernels.views import window


@leaf
def _add(factor: float, row: NDArray, out: NDArray) -> None:
    source, target = window(row, 0, 1, row.size, 0), window(out, 0, 1, row.size, 0)
    for j in range(row.size):
        target[0, j] += factor * source[0, j]


@leaf
def _real_dot(a: NDArray, b: NDArray) -> float:
    left, right, total = window(a, 0, 1, a.size, 0), window(b, 0, 1, a.size, 0), 0.0
    for j in range(a.size):
        total += (np.conj(left[0, j]) * right[0, j]).real
    return total


@kernel
def _image(operator: Any, shift: float, row: NDArray, out: NDArray) -> None:
    left, weights, steps, nonzeros, right, rank = operator
    apply(left, weights, steps, nonzeros, right, rank, row, out)
    if shift:
        _add(shift, row, out)


@kernel
def conjugate_gradients(
    operator: Any, shift: float, preconditioner: Any, residual: NDArray, tolerance: float, steps: int
) -> tuple[NDArray, float]:
    """For a definite operator. Also returns a Rayleigh quotient that is not positive if it met one, or else 1."""
    (matrices, sizes, factors), shape, previous = preconditioner, residual.shape, 1.0
    x, direction, image = np.zeros(shape, residual.dtype), np.zeros(shape, residual.dtype), np.empty_like(residual)
    for _ in range(steps):
        z = scale_in_basis(matrices, sizes, factors, residual)
        overlap = _real_dot(z, residual)
        _add(overlap / previous, direction, z)
        direction, previous = z, overlap
        _image(operator, shift, direction, image)
        curvature = _real_dot(direction, image)
        if not curvature > 0:
            return x, curvature / max(norm2(direction), 1e-300)
        _add(overlap / curvature, direction, x)
        _add(-overlap / curvature, image, residual)
        if norm2(residual) <= tolerance**2:
            break
    return x, 1.0


@kernel
def conjugate_residuals(
    operator: Any, shift: float, preconditioner: Any, residual: NDArray, tolerance: float, steps: int
) -> tuple[NDArray, float]:
    """The correction of least residual, as by GMRES, for any operator; and 1, to match `conjugate_gradients`."""
    (matrices, sizes, factors), shape = preconditioner, (steps, residual.shape[1])
    directions, images = np.empty(shape, residual.dtype), np.empty(shape, residual.dtype)
    x = np.zeros(residual.shape, residual.dtype)
    for k in range(steps):
        direction, image = directions[k : k + 1], images[k : k + 1]
        copy_row(scale_in_basis(matrices, sizes, factors, residual), 0, 1.0, direction, 0)
        _image(operator, shift, direction, image)
        whole2 = norm2(image)
        if k:
            overlaps = product(PLAIN, ADJOINT, image, images[:k])
            gemm(PLAIN, PLAIN, -1.0, overlaps, images[:k], True, image)
            gemm(PLAIN, PLAIN, -1.0, overlaps, directions[:k], True, direction)
        size2 = norm2(image)
        if not size2 > 1e-14 * whole2:
            break
        scale_row(image, 0, size2**-0.5)
        scale_row(direction, 0, size2**-0.5)
        weight = product(PLAIN, ADJOINT, residual, image)
        gemm(PLAIN, PLAIN, 1.0, weight, direction, True, x)
        gemm(PLAIN, PLAIN, -1.0, weight, image, True, residual)
        if norm2(residual) <= tolerance**2:
            break
    return x, 1.0
