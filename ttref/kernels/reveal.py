"""A rank-revealing LQ factorisation made of matrix products.

A Gram matrix only sees five or six digits below a row's norm. So it is used just to choose rows, stage by stage;
after each stage what remains of the other rows is formed explicitly, and the next stage starts from that.
"""

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.jit import kernel, leaf
from ttref.kernels.multiply import ADJOINT, PLAIN, abs2, gemm, gram, tiled
from ttref.kernels.rows import copy_row, row_norm2, scale_row
from ttref.kernels.views import window

# What is left of a row counts as rounding noise below this fraction of the row's norm.
NOISE = 16 * 2.0**-52
# A stage ends when the chosen rows, scaled to norm 1, are this ill-conditioned; Q is then orthonormal to about 1e-7.
_CONDITION = 3e4
_SOLVE_BLOCK = 8
ALL = 2**31  # as a rank: no limit


@leaf
def cholesky(g: NDArray, tolerance2: float, factor: NDArray, pivots: NDArray, work: NDArray) -> int:
    """Pivoted Cholesky, G ~ F^T conj(F), for as long as G can be trusted. Returns the rows of F made.

    It also stops when `factor` is full, or the trace left is at most `tolerance2`. `work` is (2, len(g)).
    """
    n = len(g)
    left, growth = window(work[0], 0, 1, n, 0), work[1]
    for j in range(n):
        left[0, j] = g[j, j].real
    for k in range(len(factor)):
        p, largest, total = 0, 0.0, 0.0
        for j in range(n):
            total += max(left[0, j].real, 0.0)
            if left[0, j].real > largest:
                p, largest = j, left[0, j].real
        if largest == 0.0 or (k > 0 and total <= tolerance2):
            return k
        # LINPACK's condition estimate: solve with the triangle for a right-hand side chosen to grow.
        pivot, size, known = np.sqrt(largest), np.sqrt(g[p, p].real), 0.0 * g[0, 0]
        for t in range(k):
            known += factor[t, p] * growth[t]
        growth[k] = ((-size if known.real > 0 else size) - known) / pivot
        if abs2(growth[k]) > _CONDITION**2:
            return k
        tiled(ADJOINT, 1.0, factor[:k, p : p + 1], factor[:k], False, factor[k : k + 1])
        row, g_row, scale = window(factor[k], 0, 1, n, 0), window(g[p], 0, 1, n, 0), 1 / pivot
        for j in range(n):  # rows already chosen are marked by an infinity, and get an exact zero
            value = (np.conj(g_row[0, j]) - row[0, j]) * (scale if left[0, j].real > -np.inf else 0.0)
            row[0, j] = value
            left[0, j] -= abs2(value)
        pivots[k], row[0, p], left[0, p] = p, pivot, -np.inf
    return len(factor)


@leaf
def _solve_lower(lower: NDArray, q: NDArray) -> None:
    """Q = lower^-1 Q by blocked substitution, which is backward stable where an inverse is not."""
    for first in range(0, len(q), _SOLVE_BLOCK):
        last = min(first + _SOLVE_BLOCK, len(q))
        if first > 0:
            gemm(PLAIN, PLAIN, -1.0, lower[first:last, :first], q[:first], True, q[first:last])
        for i in range(first, last):
            if i > first:
                tiled(PLAIN, -1.0, lower[i : i + 1, first:i], q[first:i], True, q[i : i + 1])
            scale_row(q, i, 1 / lower[i, i].real)


@leaf
def _retire(e: NDArray, rows: NDArray, count: int, norms: NDArray, noise: NDArray) -> int:
    """Close the gaps that finished rows leave in the first `count` of E. Returns how many remain."""
    j = 0
    while j < count:
        if norms[rows[j]] > noise[rows[j]]:
            j += 1
            continue
        count -= 1
        if norms[rows[count]] > noise[rows[count]]:
            copy_row(e, count, 1.0, e, j)
        rows[j] = rows[count]
    return count


@leaf
def _largest_first(e: NDArray, rows: NDArray, count: int, norms: NDArray, panel: int) -> None:
    """Put the largest row of each of `panel` interleaved groups at the top of E."""
    for j in range(panel):
        best = j
        for other in range(j + panel, count, panel):
            if norms[rows[other]] > norms[rows[best]]:
                best = other
        rows[j], rows[best] = rows[best], rows[j]
        for i in range(e.shape[1]):
            e[j, i], e[best, i] = e[best, i], e[j, i]


@leaf
def _measure(e: NDArray, rows: NDArray, norms: NDArray) -> float:
    for j in range(len(e)):
        norms[rows[j]] = row_norm2(e, j)
    total = 0.0
    for j in range(len(norms)):
        total += norms[j]
    return total


@leaf
def _deflate(e: NDArray, q: NDArray, first: int, rows: NDArray, lower: NDArray, part: NDArray) -> None:
    """Take `part` times rows `first`... of Q out of E, and book it in L."""
    gemm(PLAIN, PLAIN, -1.0, part, q[first:], True, e)
    for j in range(len(e)):
        row = lower[rows[j], first:]
        for t in range(part.shape[1]):
            row[t] += part[j, t]


@kernel
def reveal(
    e: NDArray, tolerance2: float, need_basis: bool, noise_level: float, max_rank: int
) -> tuple[NDArray, NDArray, float]:
    """E ~ L Q, with few and nearly orthonormal rows in Q. Returns L, Q and the squared error; destroys E.

    Unless `max_rank` binds, the error is at most the tolerance, or else `noise_level` times each row's norm.
    Without `need_basis` Q may be unfinished.
    """
    n, m = e.shape
    most, panel_limit = min(n, m, max_rank), min(n, 2 * m + 16)
    q, lower = np.empty((most, m), e.dtype), np.zeros((n, most), e.dtype)
    # Room for the Gram matrix, its factor, Cholesky's two vectors, and one block of coefficients.
    space = np.empty((panel_limit + most + 2 + n, panel_limit), e.dtype)
    g, factor = space[:panel_limit], space[panel_limit : panel_limit + most]
    work, parts = space[panel_limit + most : panel_limit + most + 2], space[panel_limit + most + 2 :]
    integers, reals = np.empty((3, n), np.int64), np.empty((2, n))
    rows, pivots, place, norms, noise = integers[0], integers[1], integers[2], reals[0], reals[1]
    for j in range(n):
        rows[j] = j
    error2 = _measure(e, rows, norms)
    for j in range(n):
        noise[j] = noise_level**2 * norms[j]
    rank, count = 0, _retire(e, rows, n, norms, noise)
    while count > 0 and rank < most and (rank == 0 or error2 > tolerance2):
        panel, stage2 = min(count, panel_limit), error2
        if panel < count:
            _largest_first(e, rows, count, norms, panel)
        gram(e[:panel], g[:panel, :panel])
        found = cholesky(g[:panel, :panel], tolerance2 / 2, factor[: most - rank, :panel], pivots, work)
        first, rank = rank, rank + found
        for k in range(found):
            norms[rows[pivots[k]]] = 0.0
            for t in range(found):
                lower[rows[pivots[k]], first + t] = parts[k, t] = factor[t, pivots[k]]
        if need_basis or found < count:
            for k in range(found):
                copy_row(e, pivots[k], 1.0, q, first + k)
            _solve_lower(parts[:found, :found], q[first:rank])
        for j in range(count):
            place[rows[j]] = j
        whole, count = panel == count, _retire(e, rows, count, norms, noise)
        if whole:
            for j in range(count):
                for t in range(found):
                    parts[j, t] = factor[t, place[rows[j]]]
        else:
            gemm(PLAIN, ADJOINT, 1.0, e[:count], q[first:rank], False, parts[:count, :found])
        if count > 0:
            _deflate(e[:count], q[:rank], first, rows, lower, parts[:count, :found])
        error2 = _measure(e[:count], rows, norms)
        # Project again, unless what the first projection can have missed is far below the tolerance.
        for _ in range(1 if whole and rank < m else 2):
            count = _retire(e, rows, count, norms, noise)
            if count > 0 and max(error2, (1e-19 if whole else 1e-10) * stage2) > tolerance2:
                gemm(PLAIN, ADJOINT, 1.0, e[:count], q[:rank], False, parts[:count, :rank])
                _deflate(e[:count], q[:rank], 0, rows, lower, parts[:count, :rank])
                error2 = _measure(e[:count], rows, norms)
        count = _retire(e, rows, count, norms, noise)
    if rank == 0:
        rank = 1
        for i in range(m):
            q[0, i] = i == 0
    packed = np.empty((n, rank), e.dtype)
    for j in range(n):
        copy_row(lower[:, :rank], j, 1.0, packed, j)
    return packed, q[:rank], error2


@kernel
def product(how_a: int, how_b: int, a: NDArray, b: NDArray) -> NDArray:
    rows, columns = a.shape[0 if how_a == PLAIN else 1], b.shape[1 if how_b == PLAIN else 0]
    out = np.empty((rows, columns), a.dtype)
    gemm(how_a, how_b, 1.0, a, b, False, out)
    return out
