"""Loops over one contiguous run of entries, which the compiler turns into vector code."""

import math

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.jit import leaf
from ttref.kernels.multiply import abs2
from ttref.kernels.views import window


@leaf
def row_norm2(a: NDArray, i: int) -> float:
    row, total = window(a[i], 0, 1, a.shape[1], 0), 0.0
    for j in range(a.shape[1]):
        total += abs2(row[0, j])
    return total


@leaf
def column_norm2(a: NDArray, j: int) -> float:
    total = 0.0
    for i in range(len(a)):
        total += abs2(a[i, j])
    return total


@leaf
def copy_row(a: NDArray, i: int, factor: float, out: NDArray, k: int) -> None:
    """out[k] = factor * a[i]."""
    source, target = window(a[i], 0, 1, a.shape[1], 0), window(out[k], 0, 1, a.shape[1], 0)
    for j in range(a.shape[1]):
        target[0, j] = factor * source[0, j]


@leaf
def scale_row(a: NDArray, i: int, factor: float) -> None:
    row = window(a[i], 0, 1, a.shape[1], 0)
    for j in range(a.shape[1]):
        row[0, j] *= factor


@leaf
def norm2(a: NDArray) -> float:
    """The squared Frobenius norm of a matrix with no gaps between its rows."""
    return row_norm2(window(a, 0, 1, a.size, 0), 0)


@leaf
def rescale(a: NDArray) -> int:
    """Divide a gapless matrix by 2^e if its norm has strayed far from 1, and return e."""
    size = norm2(a)
    if 1e-40 < size < 1e40:
        return 0
    flat, largest = window(a, 0, 1, a.size, 0), 0.0
    for j in range(a.size):
        largest = max(largest, np.abs(flat[0, j]))
    exponent = max(math.frexp(largest)[1], -1000)
    scale_row(flat, 0, math.ldexp(1.0, -exponent))
    return exponent
