"""Interfaces (29), (30), frames (31)-(34) and projected matrices (47), all without their long dimension."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator

from ttref.fast.blocks import identity_cores
from ttref.fast.checks import as_finite, as_integer, as_position, check_dense_size, check_type
from ttref.fast.environments import Layers, LocalOperator, Middle
from ttref.fast.operators import Congruence, as_stack, check_shape
from ttref.fast.packed import ldexp, magnitude, mirror
from ttref.fast.trains import TT, TTMatrix


def _window(x: TT, n: int, width: int, name: str) -> tuple[int, int]:
    check_type(x, TT, name)
    n, width = as_position(n, x.ndim, "n"), as_integer(width, "width", 1)
    if n + width > x.ndim:
        raise IndexError(f"n={n} and width={width} reach past the last of {x.ndim} cores")
    return n, n + width


def _opened(cores: tuple[NDArray, ...] | list[NDArray]) -> list[NDArray]:
    """Cores from the left end, as those of a matrix whose column index is their last bond."""
    return [core[:, :, None, :] for core in cores[:-1]] + [core[:, :, :, None] for core in cores[-1:]]


def interface(x: TT, n: int, side: str) -> TTMatrix:
    """The interface matrix to the "left" (29) or "right" (30) of core n: one row for each value of the bond.

    It is made of x's own cores, and is [[1]] at the ends. O(N I R^2).

    >>> ttref.interface(ttref.gallery.random([3, 4, 5], 2), 2, "left").shape
    (2, 12)
    """
    n, _ = _window(x, n, 1, "x")
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    cores = _opened(x.cores[:n]) if side == "left" else mirror(_opened(mirror(x.cores[n + 1 :])))
    return TTMatrix([core.swapaxes(1, 2) for core in cores] or [np.ones((1, 1, 1, 1), x.dtype)])


def frame(x: TT, n: int, width: int = 1) -> TTMatrix:
    """The frame matrix (32), or (34) for width 2: it takes cores n to n + width - 1, merged, to vec(x).

    It is made of x's own cores, not orthogonalised. Its col_shape is (1, ..., R, I, R', ..., 1). O(N I R^2 + I^2 R^2)
    for width 1.

    >>> ttref.frame(ttref.gallery.random([3, 4, 5], 2), 1).shape
    (60, 16)
    """
    n, end = _window(x, n, width, "x")
    identities = identity_cores(x.shape[n:end])
    return TTMatrix(_opened(x.cores[:n]) + identities + mirror(_opened(mirror(x.cores[end:]))))


class Projected(LinearOperator):
    """A matrix between two frames, held as its two environments and the operator cores between them."""

    def __init__(self, local: LocalOperator, exponent: int = 0) -> None:
        super().__init__(local.left.dtype, local.shape)
        self._local, self._exponent = local, exponent

    def _matmat(self, block: NDArray) -> NDArray:
        rows = as_finite(block, "the vector").T
        if rows.dtype.kind == "c" and self.dtype.kind != "c":
            return self._matmat(rows.real.T) + 1j * self._matmat(rows.imag.T)
        return self._unscaled(self._local.apply(np.array(rows, self.dtype, order="C")).T)

    def _unscaled(self, values: NDArray) -> NDArray:
        result = ldexp(values, self._exponent)
        if not np.isfinite(result).all():
            raise OverflowError("the projected matrix is beyond float64; orthogonalize the train first")
        return result

    def _adjoint(self) -> Projected:
        return Projected(self._local.adjoint(), self._exponent)

    def to_dense(self) -> NDArray:
        check_dense_size(self.shape[0] * self.shape[1], "the projected matrix")
        return self._unscaled(self._local.to_dense())


def _environment(bra: list[NDArray], layers: Layers, ket: list[NDArray], dtype: np.dtype) -> tuple[NDArray, int]:
    """Contract runs of cores from the left end. Returns the environment and its power of two."""
    environment, exponent = np.ones((1, 1, 1), dtype), 0
    for n, cores in enumerate(zip(bra, ket)):
        (u, a), (x, b) = (_normalized(core.astype(dtype)) for core in cores)
        middle = Middle([layer[n : n + 1] for layer in layers], x.shape[1:2], dtype)
        environment, power = _normalized(middle.advance(environment, u, x))
        exponent += a + b + power
    return environment, exponent


def _normalized(array: NDArray) -> tuple[NDArray, int]:
    power = math.frexp(magnitude(array).max())[1]
    return (array, 0) if abs(power) < 100 else (ldexp(array, -power), power)


def project(
    A: TTMatrix | Congruence, x: TT, n: int, width: int = 1, left: TT | None = None, normal: bool = False
) -> Projected:
    """F^H A F (47), (74) for the frame F of x at core n; F_left^H A F (57); with `normal`, F^H A^H A F (63), (90).

    A SciPy LinearOperator that also has `to_dense`. O(N I P R^3) to build, O(I P R^3) to apply.

    >>> x = ttref.gallery.random([3, 4, 5], 2).orthogonalize(1)
    >>> np.allclose(ttref.project(ttref.TTMatrix.eye(x.shape), x, 1).to_dense(), np.eye(16))
    True
    """
    stack = as_stack(A, "A")
    n, end = _window(x, n, width, "x")
    stack, u = stack.then(stack.H) if normal else stack, x if left is None else left
    check_shape(x, stack.col_shape, "x")
    check_shape(u, stack.row_shape, "x" if left is None else "left")
    bra, ket, layers = list(u.cores), list(x.cores), stack.layers
    dtype = np.result_type(u.dtype, x.dtype, stack.dtype)
    before, a = _environment(bra[:n], layers, ket[:n], dtype)
    after, b = _environment(mirror(bra[end:]), [mirror(layer) for layer in layers], mirror(ket[end:]), dtype)
    return Projected(
        LocalOperator(before, Middle.at(layers, slice(n, end), x.shape, dtype), after), a + b + stack.exponent
    )
