"""Matrix products and the entrywise loops around them. Rows are contiguous; they may lie any distance apart."""

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.fortran import fortran
from ttref.kernels.jit import leaf
from ttref.kernels.tiles import (
    HAS_MASKED_VECTORS,
    LANES,
    MEDIUM_ROWS,
    WIDE_VECTORS,
    medium_tile,
    narrow_tile,
    row_tile,
    wide_tile,
)
from ttref.kernels.views import SCRATCH_ENTRIES, scratch

PLAIN, TRANSPOSED, ADJOINT = ord("N"), ord("T"), ord("C")
_UPPER = ord("U")
# Past these sizes, in entries, packing pays and BLAS is faster than tiles.
_TILED_DEPTH = 192 if HAS_MASKED_VECTORS else 0
_TILED_ENTRIES = 1 << 15


@leaf
def step_of(a: NDArray) -> int:
    """The distance between rows, as BLAS wants it."""
    return max(a.strides[0] // a.itemsize, a.shape[1], 1)


@leaf
def transpose_into(a: NDArray, out: NDArray, conjugate: bool) -> None:
    for first in range(0, a.shape[0], 16):
        for j in range(a.shape[1]):
            for i in range(np.uint64(first), np.uint64(min(first + 16, a.shape[0]))):
                out[j, i] = np.conj(a[i, j]) if conjugate else a[i, j]


@leaf
def tiled(how: int, alpha: float, a: NDArray, b: NDArray, add: bool, c: NDArray) -> None:
    """C = alpha how(A) B, added to C if `add`."""
    rows, depth, doubles = c.shape[0], b.shape[0], c.shape[1] * (c.itemsize // 8)
    down, across = (a.strides[0], a.strides[1]) if how == PLAIN else (a.strides[1], a.strides[0])
    conjugate = how == ADJOINT
    j = 0
    while j < doubles:
        i, left = 0, doubles - j
        vectors = 4 if rows == 1 else 1 if left <= LANES else 2 if left <= 2 * LANES else WIDE_VECTORS
        while i < rows:
            a_at, b_at = np.int64(a.ctypes.data) + i * down, np.int64(b.ctypes.data) + 8 * j
            c_at = np.int64(c.ctypes.data) + i * c.strides[0] + 8 * j
            places, sizes = (a_at, down, across, b_at, b.strides[0], c_at, c.strides[0]), (rows - i, left, depth)
            if rows == 1:
                row_tile(c, places, sizes, alpha, conjugate, add)
                i += 1
            elif vectors == 1:
                narrow_tile(c, places, sizes, alpha, conjugate, add)
                i += 8
            elif vectors == 2:
                medium_tile(c, places, sizes, alpha, conjugate, add)
                i += MEDIUM_ROWS
            else:
                wide_tile(c, places, sizes, alpha, conjugate, add)
                i += 4
        j += vectors * LANES


@leaf
def gemm(how_a: int, how_b: int, alpha: float, a: NDArray, b: NDArray, add: bool, c: NDArray) -> None:
    """C = alpha how_a(A) how_b(B), added to C if `add`."""
    depth = a.shape[1] if how_a == PLAIN else a.shape[0]
    if depth <= _TILED_DEPTH and how_b != PLAIN and b.size <= SCRATCH_ENTRIES:
        turned = scratch(c, depth, c.shape[1])
        transpose_into(b, turned, how_b == ADJOINT)
        tiled(how_a, alpha, a, turned, add, c)
    elif depth <= _TILED_DEPTH and how_b == PLAIN and (max(a.size, b.size) <= _TILED_ENTRIES or len(c) <= 8):
        tiled(how_a, alpha, a, b, add, c)
    else:  # BLAS is column-major, so it is asked for the transposed product
        shape = (how_b, how_a, c.shape[1], c.shape[0], depth)
        fortran("dgemm", "zgemm", shape + (alpha, b, step_of(b), a, step_of(a), 1.0 * add, c, step_of(c)))  # noqa: RUF005


@leaf
def gram(a: NDArray, out: NDArray) -> None:
    """out = A A^H."""
    if a.size <= SCRATCH_ENTRIES:
        gemm(PLAIN, ADJOINT, 1.0, a, a, False, out)
        return
    fortran("dsyrk", "zherk", (_UPPER, ADJOINT, a.shape[0], a.shape[1], 1.0, a, step_of(a), 0.0, out, step_of(out)))
    for i in range(len(a)):
        for j in range(i):
            out[j, i] = np.conj(out[i, j])


@leaf
def abs2(value: complex) -> float:
    return value.real * value.real + value.imag * value.imag
