"""Exact sums and Hadamard products of whole trains, each given as a buffer and a layout (see `sweeps`)."""

from numpy.typing import NDArray

from ttref.kernels.jit import kernel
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
