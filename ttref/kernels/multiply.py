"""Matrix products and the entrywise loops around them. Rows are contiguous; they may lie any distance apart."""

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.fortran import fortran
from ttref.kernels.jit import leaf
from ttref.kernels.tiles import (
    DOT_COLUMNS,
    DOT_ROWS,
    HAS_AVX512,
    HAS_MASKED_VECTORS,
    LANES,
    MEDIUM_ROWS,
    WIDE_VECTORS,
    dot_tile,
    medium_tile,
    narrow_tile,
    row_tile,
    short_row_tile,
    wide_tile,
)
from ttref.kernels.views import SCRATCH_ENTRIES, scratch

PLAIN, TRANSPOSED, ADJOINT = ord("N"), ord("T"), ord("C")
_UPPER = ord("U")
# Past these sizes, in entries, packing pays and BLAS is faster than tiles.
_TILED_DEPTH = 256 if HAS_MASKED_VECTORS else 0
_TILED_ENTRIES = 1 << 16 if HAS_MASKED_VECTORS else 0
# With the 16 registers of AVX2, tiles win only for a result with this few rows, or a B that stays in the first cache.
_FEW_ROWS, _CACHED_ENTRIES = 1 << 40 if HAS_AVX512 else 32, 1 << 13
_DOT_DEPTH = 512  # rows are cut to this length, to stay in cache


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
def times_row(v: NDArray, b: NDArray, add: bool, out: NDArray) -> None:
    """out = v B, added to it if `add`, for one row v: `tiled` without its choices."""
    doubles = b.shape[1] * (b.itemsize // 8)
    for j in range(0, doubles, 4 * LANES):
        v_at, b_at, out_at = np.int64(v.ctypes.data), np.int64(b.ctypes.data) + 8 * j, np.int64(out.ctypes.data) + 8 * j
        places, sizes = (v_at, 0, v.itemsize, b_at, b.strides[0], out_at, 0), (1, doubles - j, len(b))
        if doubles - j <= 2 * LANES:
            short_row_tile(out, places, sizes, 1.0, False, add)
        else:
            row_tile(out, places, sizes, 1.0, False, add)


@leaf
def _dots(alpha: float, a: NDArray, b: NDArray, add: bool, c: NDArray, lower_only: bool) -> None:
    """C = alpha A B^T for real matrices, added to C if `add`."""
    for k in range(0, a.shape[1], _DOT_DEPTH):
        for i in range(0, len(a), DOT_ROWS):
            a_at, b_at = np.int64(a.ctypes.data) + i * a.strides[0] + 8 * k, np.int64(b.ctypes.data) + 8 * k
            for j in range(0, min(i + DOT_ROWS, len(b)) if lower_only else len(b), DOT_COLUMNS):
                c_at = np.int64(c.ctypes.data) + i * c.strides[0] + 8 * j
                places = (a_at, a.strides[0], b_at + j * b.strides[0], b.strides[0], c_at, c.strides[0])
                dot_tile(places, (len(a) - i, len(b) - j, min(_DOT_DEPTH, a.shape[1] - k)), alpha, add or k > 0)


@leaf
def _suits_dots(b: NDArray) -> bool:
    return b.itemsize == 8 and len(b) * min(b.shape[1], _DOT_DEPTH) <= 2 * _TILED_ENTRIES


@leaf
def gemm(how_a: int, how_b: int, alpha: float, a: NDArray, b: NDArray, add: bool, c: NDArray) -> None:
    """C = alpha how_a(A) how_b(B), added to C if `add`."""
    depth = a.shape[1] if how_a == PLAIN else a.shape[0]
    is_thin = min(c.shape) <= _FEW_ROWS
    if how_b == PLAIN:
        fits = a.size <= _TILED_ENTRIES and (len(c) <= 96 or b.size <= 4 * _TILED_ENTRIES)
        fits = fits and (is_thin or b.size <= _CACHED_ENTRIES)
        if depth <= _TILED_DEPTH and (fits or b.shape[1] <= 2 * LANES):
            tiled(how_a, alpha, a, b, add, c)
            return
    elif is_thin and how_a == PLAIN and depth >= 48 and _suits_dots(b):
        _dots(alpha, a, b, add, c, False)
        return
    elif is_thin and depth <= _TILED_DEPTH and b.size <= SCRATCH_ENTRIES:
        turned = scratch(c, depth, c.shape[1])
        transpose_into(b, turned, how_b == ADJOINT)
        tiled(how_a, alpha, a, turned, add, c)
        return
    shape = (how_b, how_a, c.shape[1], c.shape[0], depth)  # BLAS is column-major, so it gets the transposed product
    fortran("dgemm", "zgemm", shape + (alpha, b, step_of(b), a, step_of(a), 1.0 * add, c, step_of(c)))  # noqa: RUF005


@leaf
def gram(a: NDArray, out: NDArray) -> None:
    """out = A A^H."""
    if len(a) <= 2 * _FEW_ROWS and _suits_dots(a):
        _dots(1.0, a, a, False, out, True)
    elif a.size <= SCRATCH_ENTRIES:
        gemm(PLAIN, ADJOINT, 1.0, a, a, False, out)
    else:
        fortran("dsyrk", "zherk", (_UPPER, ADJOINT, len(a), a.shape[1], 1.0, a, step_of(a), 0.0, out, step_of(out)))
    for j in range(len(a)):
        for i in range(np.uint64(j + 1), np.uint64(len(a))):
            out[j, i] = np.conj(out[i, j])


@leaf
def abs2(value: complex) -> float:
    return value.real * value.real + value.imag * value.imag
