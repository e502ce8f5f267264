"""Numbers from trains: inner products, merged cores and entries. Layouts are as in `sweeps`."""

import math

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.jit import kernel
from ttref.kernels.multiply import ADJOINT, PLAIN, abs2, gemm, times_row
from ttref.kernels.rows import rescale
from ttref.kernels.views import keep_alive, window

_BATCH = 64


@kernel
def taming_powers(data: NDArray, layout: NDArray, powers: NDArray) -> int:
    """Find a power of two to take out of each core, so that each column of each left interface is zero or within
    about 1e±30. Returns how many are not zero; or -1 if that takes more, or an entry is not finite."""
    sizes, count = np.ones(1), 0
    for n in range(len(layout)):
        start, left, size, right = layout[n, 0], layout[n, 1], layout[n, 2], layout[n, 3]
        core, grown = window(data, start, left * size, right, right), np.zeros(right)
        for a in range(left):
            weight = sizes[a]
            for row in range(a * size, (a + 1) * size):
                for b in range(right):  # the added term keeps a square that underflows from passing as zero
                    grown[b] += weight * (abs2(core[row, b]) + (1e-200 if core[row, b] != 0 else 0.0))
        largest, is_straying = 0.0, False
        for b in range(right):
            largest, is_straying = max(largest, grown[b]), is_straying or 0 < grown[b] < 1e-50 or grown[b] > 1e50
        powers[n] = math.frexp(largest)[1] // 2 if is_straying and 1e-70 < largest < 1e70 else 0
        count += powers[n] != 0
        for b in range(right):
            grown[b] = math.ldexp(grown[b], -2 * powers[n])
            if not (grown[b] == 0 or 1e-60 < grown[b] < 1e60):
                return -1
        sizes = grown
    return count


@kernel
def overlap(x: NDArray, x_layout: NDArray, y: NDArray, y_layout: NDArray, forward: bool) -> tuple[NDArray, int]:
    """Contract a run of cores of conj(x) and y from one end. Returns a matrix and its power of two.

    The matrix is indexed by the open bonds of (x, y) if forward, else of (y, x).
    """
    count, most, exponent = len(x_layout), 1, 0
    for n in range(count):
        most = max(most, max(x_layout[n, 1], x_layout[n, 3]) * x_layout[n, 2] * max(y_layout[n, 1], y_layout[n, 3]))
    space = np.empty(2 * most + 16, x.dtype)
    first = np.int64(-np.int64(space.ctypes.data) % 64) // space.itemsize
    second = first + (most + 7) // 8 * 8
    e = window(space, first, 1, 1, 1)
    e[0, 0] = 1
    for step in range(count):
        n = step if forward else count - 1 - step
        x_at, p, size, q = x_layout[n, 0], x_layout[n, 1], x_layout[n, 2], x_layout[n, 3]
        y_at, r, s = y_layout[n, 0], y_layout[n, 1], y_layout[n, 3]
        if forward:
            half = window(space, second, p, size * s, size * s)
            gemm(PLAIN, PLAIN, 1.0, e, window(y, y_at, r, size * s, size * s), False, half)
            e, half = window(space, first, q, s, s), window(space, second, p * size, s, s)
            gemm(ADJOINT, PLAIN, 1.0, window(x, x_at, p * size, q, q), half, False, e)
        else:
            half = window(space, second, r * size, q, q)
            gemm(PLAIN, PLAIN, 1.0, window(y, y_at, r * size, s, s), e, False, half)
            e, half = window(space, first, r, p, p), window(space, second, r, size * q, size * q)
            gemm(PLAIN, ADJOINT, 1.0, half, window(x, x_at, p, size * q, size * q), False, e)
        if step % 2:
            exponent += rescale(e)
    return space[first : first + e.size].reshape(e.shape), exponent


@kernel
def inner(x: NDArray, x_layout: NDArray, y: NDArray, y_layout: NDArray) -> tuple[complex, int]:
    e, exponent = overlap(x, x_layout, y, y_layout, True)
    return e[0, 0], exponent


@kernel
def outer_rows(left: NDArray, right: NDArray, out: NDArray) -> None:
    """out = left right, a few rows at a time, so that each new page of `out` is filled while it is in cache."""
    height = max(8, len(right) // 2)
    for first in range(0, len(out), height):
        gemm(PLAIN, PLAIN, 1.0, left[first : first + height], right, False, out[first : first + height])


@kernel
def merge(data: NDArray, layout: NDArray, forward: bool) -> tuple[NDArray, int]:
    """A run of cores as one flat core (R, I ... I, R'), and its power of two. Start from the end with smaller rank."""
    count, exponent = len(layout), 0
    rank = layout[0, 1] if forward else layout[count - 1, 3]
    merged = np.zeros(rank * rank, data.dtype)
    for a in range(rank):
        merged[a * rank + a] = 1
    for step in range(count):
        n = step if forward else count - 1 - step
        start, left, size, right = layout[n, 0], layout[n, 1], layout[n, 2], layout[n, 3]
        rest = len(merged) // (left if forward else right)
        grown = np.empty(rest * size * (right if forward else left), data.dtype)
        if forward:
            a_part, b_part = window(merged, 0, rest, left, left), window(data, start, left, size * right, size * right)
        else:
            a_part, b_part = window(data, start, left * size, right, right), window(merged, 0, right, rest, rest)
        c = window(grown, 0, len(a_part), b_part.shape[1], b_part.shape[1])
        gemm(PLAIN, PLAIN, 1.0, a_part, b_part, False, c)
        exponent += rescale(c)
        keep_alive(merged)
        merged = grown
    return merged, exponent


@kernel
def entries(
    data: NDArray,
    layout: NDArray,
    last: NDArray,
    groups: NDArray,
    digits: NDArray,
    index: NDArray,
    out: NDArray,
    powers: NDArray,
) -> bool:
    """out[m] 2^powers[m] = the product of the slices that index[m] picks.

    Core g stands for modes groups[g] to groups[g + 1]; digits holds each mode's size and its stride in its group.
    `last` is the last core transposed. Returns False at an index that is negative or too large.
    """
    count, widest = len(layout), 1
    for g in range(count):
        widest = max(widest, layout[g, 3])
    space, places = np.empty((2, widest), data.dtype), np.empty((_BATCH, count), np.int64)
    sizes, strides = digits[0], digits[1]
    for first in range(0, len(index), _BATCH):
        batch = min(_BATCH, len(index) - first)
        # Finding a batch of places first lets the processor overlap the table reads that follow.
        for m in range(batch):
            row, bad = index[first + m], False
            for g in range(count):
                place = 0
                for n in range(np.uint64(groups[g]), np.uint64(groups[g + 1])):
                    bad |= bool(np.uint64(row[n]) >= np.uint64(sizes[n]))
                    place += row[n] * strides[n]
                places[m, g] = layout[g, 0] + place * layout[g, 3]
            if bad:
                return False
        for m in range(batch):
            v, power = window(data, places[m, 0], 1, layout[0, 3], 0), 0
            for g in range(1, count - 1):
                w, rank = window(space, (g % 2) * widest, 1, layout[g, 3], 0), layout[g, 3]
                times_row(v, window(data, places[m, g], layout[g, 1], rank, layout[g, 2] * rank), False, w)
                v = w
                if g % 2 == 0:
                    power += rescale(v)
            value, tail = 0 * last[0, 0], places[m, count - 1] - layout[count - 1, 0]
            for a in range(last.shape[1]):
                value += (v[0, a] if count > 1 else 1) * last[np.uint64(tail), a]
            out[first + m], powers[first + m] = value, power
    keep_alive(space)
    return True
