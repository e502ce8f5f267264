"""Whole-train sweeps of LQ steps.

A train is a flat buffer and a layout, whose row n is (start, R, I, R') of core n. A *forward* sweep reads cores from
the first to the last, and writes the mirror image of the train: cores (R', I, R) in reverse order. So two forward
sweeps go there and back, and every factorisation works on contiguous rows.
"""

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.jit import kernel
from ttref.kernels.multiply import ADJOINT, PLAIN, TRANSPOSED, gemm
from ttref.kernels.reveal import ALL, NOISE, cholesky, reveal
from ttref.kernels.rows import copy_row, rescale, row_norm2, scale_row
from ttref.kernels.truncate import ROUGH, polish, truncate
from ttref.kernels.views import window

# What a sweep does at each bond: drop only rounding noise; that, with cores orthonormal to rounding; that, keeping
# only the carry; truncate; or truncate so nearly as the SVD does that the error is orthogonal to the result from the
# other side too.
REDUCE, ORTHOGONALIZE, MEASURE, TRUNCATE, TRUNCATE_TWO_WAY = range(5)


@kernel
def _absorb(data: NDArray, core: NDArray, forward: bool, carry: NDArray) -> NDArray:
    """m[b, i, s] = sum over a of core[a, i, b] carry[a, s] if forward, else of core[b, i, a] carry[a, s]."""
    start, left, size, right = core[0], core[1], core[2], core[3]
    width = carry.shape[1]
    m = np.empty((right if forward else left, size * width), data.dtype)
    if forward:
        for i in range(size):
            piece = window(data, start + i * right, left, right, size * right)
            gemm(TRANSPOSED, PLAIN, 1.0, piece, carry, False, window(m, i * width, right, width, size * width))
    else:
        rows = left * size
        gemm(PLAIN, PLAIN, 1.0, window(data, start, rows, right, right), carry, False, window(m, 0, rows, width, width))
    return m


@kernel
def reduce_rows(m: NDArray, noise: float, need_basis: bool) -> tuple[NDArray, NDArray]:
    """M = L Q to rounding in each row, however small: the rest of the train may magnify it."""
    norms = np.empty(len(m))
    for j in range(len(m)):
        norms[j] = np.sqrt(row_norm2(m, j))
        scale_row(m, j, 1 / norms[j] if norms[j] > 0 else 0.0)
    lower, q, _ = reveal(m, 0.0, need_basis, noise, ALL)
    for j in range(len(m)):
        scale_row(lower, j, norms[j])
    return lower, q


@kernel
def reduce_weighted(m: NDArray, weights: NDArray, tolerance: float) -> tuple[NDArray, NDArray]:
    """M ~ L Q, within about `tolerance` once row j is multiplied by weights[j]. Destroys M."""
    if tolerance == 0:
        return reduce_rows(m, NOISE, True)
    n, count = len(m), 0
    kept = np.empty(n, np.int64)
    for j in range(n):
        if weights[j] * np.sqrt(row_norm2(m, j)) > tolerance / 8:
            copy_row(m, j, weights[j] / tolerance, m, count)
            kept[count] = j
            count += 1
    if count == 0:
        scale_row(m, 0, 0.0)
    few, q, _ = reveal(m[: max(count, 1)], 1.0, True, NOISE, ALL)
    lower = np.zeros((n, len(q)), m.dtype)
    for k in range(count):
        copy_row(few, k, tolerance / weights[kept[k]], lower, kept[k])
    return lower, q


@kernel
def sweep(
    data: NDArray,
    layout: NDArray,
    forward: bool,
    carry: NDArray,
    task: int,
    budget2: float,
    bonds: int,
    skipped: int,
    max_rank: int,
    noise: float,
    out: NDArray,
) -> tuple[int, NDArray, NDArray, int, float, float]:
    """Push `carry` through the cores, leaving right-orthogonal ones at the end of `out`.

    To TRUNCATE, the train must have norm 1 and be orthogonal on both sides of `carry`. After `skipped` steps, the
    squared error `budget2` is shared among `bonds` bonds, and what one leaves goes to the next.
    Returns where the cores start in `out`, their layout, the last carry, its power of two, and the two
    squared errors of `truncate`.
    """
    count, end, exponent, error2, rough2 = len(layout), len(out), 0, 0.0, 0.0
    made = np.empty((count, 4), np.int64)
    for step in range(count):
        core, width = layout[step if forward else count - 1 - step], carry.shape[1]
        m = _absorb(data, core, forward, carry)
        if task >= TRUNCATE:
            share2 = (budget2 - error2) / max(bonds + skipped - step, 1) if step >= skipped else 0.0
            share2, given = max(share2, noise**2), carry
            allowed2 = share2 * (ROUGH if task == TRUNCATE else ROUGH**2)
            carry, q, dropped2, pivoted2 = truncate(m, share2, max_rank, allowed2)
            if task == TRUNCATE_TWO_WAY and pivoted2 > max(dropped2 / 64, 16 * noise**2):
                m = _absorb(data, core, forward, given)
                carry, q, dropped2, pivoted2 = truncate(m, share2, max_rank, pivoted2 * ROUGH**3)
            error2, rough2 = error2 + dropped2, rough2 + pivoted2
        else:
            carry, q = reduce_rows(m, noise, True)
            if task != REDUCE:
                carry, q = polish(carry, q)
            exponent += rescale(carry)
        if task != MEASURE:
            end -= q.size
            copy_row(window(q, 0, 1, q.size, 0), 0, 1.0, window(out, end, 1, q.size, 0), 0)
        row = made[count - 1 - step]
        row[0], row[1], row[2], row[3] = end, len(q), core[2], width
    for n in range(count):
        made[n, 0] -= end
    return end, made, carry, exponent, error2, rough2


@kernel
def may_be_redundant(data: NDArray, layout: NDArray) -> bool:
    """Whether a right-orthogonal train has a core whose columns are close to dependent."""
    for n in range(len(layout) - 1):
        rows, rank = layout[n, 1] * layout[n, 2], layout[n, 3]
        core = window(data, layout[n, 0], rows, rank, rank)
        space = np.empty((2 * rank + 2, rank), data.dtype)
        g = space[:rank]
        gemm(ADJOINT, PLAIN, 1.0, core, core, False, g)
        for j in range(rank):
            if g[j, j].real < 1e-16:
                return True
        if cholesky(g, 0.0, space[rank : 2 * rank], np.empty(rank, np.int64), space[2 * rank :]) < rank:
            return True
    return False
