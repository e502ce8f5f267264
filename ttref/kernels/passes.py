"""One pass over rows of a large dense matrix."""

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.jit import kernel
from ttref.kernels.multiply import ADJOINT, PLAIN, gemm, tiled
from ttref.kernels.rows import copy_row, row_norm2
from ttref.kernels.views import window

_BLOCK_ROWS, _BLOCK_COLUMNS = 16, 128
_GRAM_ROWS, _GRAM_COLUMNS = 64, 16


@kernel
def project_rows(x: NDArray, basis: NDArray, adjoint: NDArray, out: NDArray, residuals: NDArray) -> None:
    """out = X adjoint, and residuals[i] = the squared norm of row i of X - out basis, formed entry by entry.

    The difference of two squared norms would be noise below 1e-8. X is read from memory once.
    """
    width = x.shape[1]
    left = np.empty((_BLOCK_ROWS, _BLOCK_COLUMNS), out.dtype)
    for first in range(0, len(x), _BLOCK_ROWS):
        count = min(_BLOCK_ROWS, len(x) - first)
        weights = out[first : first + count]
        tiled(PLAIN, 1.0, window(x, first * width, count, width, width), adjoint, False, weights)
        for i in range(count):
            residuals[first + i] = 0.0
        for start in range(0, width, _BLOCK_COLUMNS):
            columns = min(_BLOCK_COLUMNS, width - start)
            piece, rest = window(x, first * width + start, count, columns, width), left[:count, :columns]
            for i in range(count):
                copy_row(piece, i, 1.0, rest, i)
            gemm(PLAIN, PLAIN, -1.0, weights, basis[:, start : start + columns], True, rest)
            for i in range(count):
                residuals[first + i] += row_norm2(rest, i)


@kernel
def add_gram(x: NDArray, total: NDArray) -> None:
    """Add X^H X to the upper triangle of `total`."""
    width = x.shape[1]
    for first in range(0, len(x), _GRAM_ROWS):
        rows = window(x, first * width, min(_GRAM_ROWS, len(x) - first), width, width)
        for start in range(0, width, _GRAM_COLUMNS):
            end = min(start + _GRAM_COLUMNS, width)
            gemm(ADJOINT, PLAIN, 1.0, rows[:, :end], rows[:, start:end], True, total[:end, start:end])


@kernel
def multiply_rows(x: NDArray, matrix: NDArray, out: NDArray) -> None:
    """out = X matrix."""
    for first in range(0, len(x), _GRAM_ROWS):
        rows = window(x, first * x.shape[1], min(_GRAM_ROWS, len(x) - first), x.shape[1], x.shape[1])
        gemm(PLAIN, PLAIN, 1.0, rows, matrix, False, out[first : first + _GRAM_ROWS])
