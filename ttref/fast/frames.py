"""Interfaces (29), (30), frames (31)-(34) and projected matrices (47), all without their long dimension."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator

from ttref.fast import environments
from ttref.fast.base import brief
from ttref.fast.blocks import identity_cores
from ttref.fast.checks import as_finite, as_integer, as_position, check_dense_size, check_type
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

    It is made of x's own cores, and is [[1]] at the ends.
    """
    n, _ = _window(x, n, 1, "x")
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    cores = _opened(x.cores[:n]) if side == "left" else mirror(_opened(mirror(x.cores[n + 1 :])))
    return TTMatrix([core.swapaxes(1, 2) for core in cores] or [np.ones((1, 1, 1, 1), x.dtype)])


def frame(x: TT, n: int, width: int = 1) -> TTMatrix:
    """The frame matrix (32), or (34) for width 2: it takes cores n to n + width - 1, merged, to vec(x).

    It is made of x's own cores, not orthogonalised. Its col_shape is (1, ..., R, I, R', ..., 1).
    """
    n, end = _window(x, n, width, "x")
    identities = identity_cores(x.shape[n:end])
    return TTMatrix(_opened(x.cores[:n]) + identities + mirror(_opened(mirror(x.cores[end:]))))


class Projected(LinearOperator):
    """A matrix between two frames, held as its two environments and the operator cores between them."""

    def __init__(self, local: environments.LocalOperator, exponent: int = 0) -> None:
        super().__init__(local.dtype, local.shape)
        self._local, self._exponent = local, exponent

    def _matmat(self, block: NDArray) -> NDArray:
        result = ldexp(self._local.apply(as_finite(block, "the vector").T).T, self._exponent)
        if not np.isfinite(result).all():
            raise OverflowError("the projected matrix is beyond float64; orthogonalize the train first")
        return result

    def _adjoint(self) -> "Projected":
        return Projected(self._local.adjoint(), self._exponent)

    def to_dense(self) -> NDArray:
        check_dense_size(max(self.shape) * self.shape[1], "the projected matrix")
        return self._matmat(np.eye(self.shape[1]))


def _environment(bra: list[NDArray], layers: list[list[NDArray]], ket: list[NDArray]) -> tuple[NDArray, int]:
    """Contract runs of cores from the left end. Returns the environment and its power of two."""
    environment, exponent = np.ones((1, 1, 1)), 0
    for u, x, *operators in zip(bra, ket, *layers):
        (u, x, *operators), powers = zip(*map(_normalized, (u, x, *operators)))
        environment, power = _normalized(environments.advance(environment, u, operators, x))
        exponent += power + sum(powers)
    return environment, exponent


def _normalized(array: NDArray) -> tuple[NDArray, int]:
    power = math.frexp(magnitude(array).max())[1]
    return (array, 0) if abs(power) < 100 else (ldexp(array, -power), power)


def project(A: TTMatrix, x: TT, n: int, width: int = 1, left: TT | None = None, normal: bool = False) -> Projected:
    """F^H A F (47) for the frame F of x at core n; F_left^H A F (57); or, with `normal`, F^H A^H A F (63), (90).

    A SciPy LinearOperator that also has `to_dense`. O(N I P R^3) to build, O(I P R^3) to apply.
    """
    check_type(A, TTMatrix, "A")
    n, end = _window(x, n, width, "x")
    A._check_operand(x, "x")
    u = x if left is None else left
    check_type(u, TT, "left")
    if u.shape != (rows := A.col_shape if normal else A.row_shape):
        name = "x" if left is None else "left"
        raise ValueError(f"shapes do not match: {name} has shape {brief(u.shape)}, but the rows have {brief(rows)}")
    cores, exponent = A._scaled_cores()
    layers = [cores, [core.conj().swapaxes(1, 2) for core in cores]] if normal else [cores]
    bra, ket = list(u.cores), list(x.cores)
    before, a = _environment(bra[:n], [layer[:n] for layer in layers], ket[:n])
    after, b = _environment(mirror(bra[end:]), [mirror(layer[end:]) for layer in layers], mirror(ket[end:]))
    local = environments.LocalOperator(before, [[layer[k] for layer in layers] for k in range(n, end)], after)
    return Projected(local, a + b + exponent * len(layers))
