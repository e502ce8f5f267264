"""Exact sums and products of whole trains, each given as a buffer and a layout (see `sweeps`)."""

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.jit import kernel
from ttref.kernels.multiply import PLAIN, gemm
from ttref.kernels.views import window


@kernel
def _rows(data: NDArray, core: NDArray) -> NDArray:
    """The core as a matrix (R I, R')."""
    return window(data, core[0], core[1] * core[2], core[3], core[3])


@kernel
def add_blocks(x: NDArray, x_layout: NDArray, is_last: bool, out: NDArray, layout: NDArray) -> None:
    """Add each core of x to the first diagonal block of that core of `out`, or to the last."""
    for n in range(len(layout)):
        part, whole = _rows(x, x_layout[n]), _rows(out, layout[n])
        rows, columns = part.shape
        corner = (len(whole) - rows + 1) * whole.shape[1] - columns if is_last else 0
        block = window(out, layout[n, 0] + corner, rows, columns, whole.shape[1])
        for row in range(rows):
            for column in range(columns):
                block[row, column] += part[row, column]


@kernel
def kron_slices(x: NDArray, x_layout: NDArray, y: NDArray, y_layout: NDArray, out: NDArray, layout: NDArray) -> None:
    """out[(p, r), i, (q, s)] = x[p, i, q] y[r, i, s], for each core."""
    for n in range(len(layout)):
        a, b, size = _rows(x, x_layout[n]), _rows(y, y_layout[n]), layout[n, 2]
        height, width, start = a.shape[1], b.shape[1], layout[n, 0]
        for p in range(x_layout[n, 1]):
            for r in range(y_layout[n, 1]):
                for i in range(size):
                    block, j, k = window(out, start, height, width, width), p * size + i, r * size + i
                    start += height * width
                    if width < min(height, 8):  # the inner loop must be long to pay for itself
                        for s in range(width):
                            factor = b[k, s]
                            for q in range(height):
                                block[q, s] = a[j, q] * factor
                    else:
                        for q in range(height):
                            factor = a[j, q]
                            for s in range(width):
                                block[q, s] = factor * b[k, s]


@kernel
def multiply_blocks(
    x: NDArray, x_layout: NDArray, y: NDArray, y_layout: NDArray, inner: NDArray, out: NDArray, layout: NDArray
) -> None:
    """out[(p, r), i, k, (q, s)] = sum over j of x[p, i, j, q] y[r, j, k, s], for each core; `inner` holds each J."""
    for n in range(len(layout)):
        a, J, Q, S, start = _rows(x, x_layout[n]), inner[n], x_layout[n, 3], y_layout[n, 3], layout[n, 0]
        I, K = x_layout[n, 2] // J, y_layout[n, 2] // J
        left, unordered = np.empty((I * Q, J), out.dtype), np.empty((I * Q, K * S if K > 1 else 0), out.dtype)
        for p in range(x_layout[n, 1]):
            for i in range(I):
                for j in range(J):
                    for q in range(Q):
                        left[i * Q + q, j] = a[(p * I + i) * J + j, q]
            for r in range(y_layout[n, 1]):
                right = window(y, y_layout[n, 0] + r * J * K * S, J, K * S, K * S)
                block = window(out, start, I * K * Q, S, S)
                start += block.size
                if K == 1:
                    gemm(PLAIN, PLAIN, 1.0, left, right, False, block)
                else:
                    gemm(PLAIN, PLAIN, 1.0, left, right, False, unordered)
                    _swap_middle(unordered, Q, K, block)


@kernel
def _swap_middle(source: NDArray, Q: int, K: int, target: NDArray) -> None:
    """target[(i, k, q), s] = source[(i, q), (k, s)]."""
    S = target.shape[1]
    for i in range(len(source) // Q):
        for k in range(K):
            for q in range(Q):
                for s in range(S):
                    target[(i * K + k) * Q + q, s] = source[i * Q + q, k * S + s]
