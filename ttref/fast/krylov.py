"""Davidson's method for the local eigenproblems. Vectors are rows, and operators are functions of rows."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.eigh import eigh
from ttref.kernels.subspace import extend_projection, new_directions, ritz_residuals

Operator = Callable[[NDArray], NDArray]


class NotDefinite(Exception):
    """A matrix that should be positive definite is not; the argument is the Rayleigh quotient that shows it."""


def norm(rows: NDArray) -> float:
    return math.sqrt(np.vdot(rows, rows).real)


class Eigenpairs(NamedTuple):
    """Ritz values and rows, their residuals, the norm of the residuals at the start, and the largest value seen."""

    values: NDArray
    vectors: NDArray
    residuals: NDArray
    incoming: float
    extent: float


def small_eigenpairs(a: NDArray, m: NDArray | None) -> tuple[NDArray, NDArray]:
    """Ascending values and rows W with W a = diag(values) W m, and W m W^H = I."""
    if m is None:
        return eigh(a)
    sizes, directions = eigh(m)
    if not sizes[0] > 1e-15 * sizes[-1]:
        raise NotDefinite(sizes[0])
    whitening = directions / np.sqrt(sizes)[:, None]
    values, vectors = eigh(whitening @ a @ whitening.conj().T)
    return values, vectors @ whitening


def davidson(
    A: Operator,
    M: Operator | None,
    start: NDArray,
    precondition: Callable[[NDArray, NDArray], NDArray] | None,
    tolerance: float,
    reduction: float,
    steps: int,
) -> Eigenpairs:
    """The lowest eigenpairs, from as many orthonormal rows. Without a preconditioner this is block Lanczos.

    It stops at `tolerance`, or once the residual has fallen by `reduction`.
    """
    count, size = start.shape
    room = min((steps + 1) * count, 4 * count + 16)
    basis, images = np.empty((room, size), start.dtype), np.empty((room, size), start.dtype)
    metric_images = basis if M is None else np.empty_like(basis)
    a, m = np.empty((room, room), start.dtype), None if M is None else np.empty((room, room), start.dtype)
    new, known, incoming = start, 0, 0.0
    for step in range(steps + 1):
        end = known + len(new)
        basis[known:end], images[known:end] = new, A(new)
        extend_projection(basis[:end], images[:end], known, a)
        if M is not None and m is not None:
            metric_images[known:end] = M(new)
            extend_projection(basis[:end], metric_images[:end], known, m)
        values, weights = small_eigenpairs(a[:end, :end].copy(), None if m is None else m[:end, :end].copy())
        residuals, norms2 = ritz_residuals(values, weights[:count], images[:end], metric_images[:end])
        left2 = sum(norms2.tolist())
        if step == 0:
            incoming = math.sqrt(left2)
            tolerance = max(tolerance, reduction * incoming)
        if left2 <= tolerance**2 or step == steps:
            break
        rows = residuals if precondition is None else precondition(residuals, values[:count])
        new = new_directions(basis[:end], rows[norms2 > tolerance**2 / (2 * count)], 0.0, count)[0]
        if not len(new):
            break
        known = end
        if end + len(new) > room:  # restart from the lowest Ritz vectors
            kept = np.linalg.qr(weights[: 2 * count + 2].T)[0].T.copy()
            known = len(kept)
            for array in (basis, images) if M is None else (basis, images, metric_images):
                array[:known] = kept @ array[:end]
            for small in (a,) if m is None else (a, m):
                small[:known, :known] = kept @ small[:end, :end] @ kept.conj().T
    return Eigenpairs(values[:count], weights[:count] @ basis[:end], residuals, incoming, max(-values[0], values[-1]))
