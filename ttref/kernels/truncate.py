"""Truncation that is nearly as tight as an SVD's, at the price of a pivoted LQ and one small eigenproblem."""

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.eigh import eigh
from ttref.kernels.fortran import fortran
from ttref.kernels.jit import kernel
from ttref.kernels.multiply import ADJOINT, PLAIN, gemm, gram, transpose_into
from ttref.kernels.reveal import ALL, NOISE, product, reveal
from ttref.kernels.rows import column_norm2, copy_row, norm2, row_norm2

# Directions this many times above the cut (in squared norm) are kept without asking the eigensolver.
_CLEAR_OF_CUT = 100.0
# The usual ratio of `rough2` to `tolerance2`.
ROUGH = 1 / 16
_LOWER = ord("L")


@kernel
def polish(lower: NDArray, q: NDArray) -> tuple[NDArray, NDArray]:
    """The same product L Q, with Q orthonormal to rounding. Destroys Q."""
    excess = np.empty((len(q), len(q)), q.dtype)
    gram(q, excess)
    for j in range(len(q)):
        excess[j, j] -= 1
    size2 = norm2(excess)
    if size2 < len(q) * (NOISE / 4) ** 2:
        return lower, q
    if size2 < 1e-16:  # so small that (I + E)^(1/2) is I + E / 2
        gemm(PLAIN, PLAIN, -0.5, excess, q.copy(), True, q)
        corrected = lower.copy()
        gemm(PLAIN, PLAIN, 0.5, lower, excess, True, corrected)
        return corrected, q
    correction, q, _ = reveal(q, 0.0, True, NOISE, ALL)
    return product(PLAIN, PLAIN, lower, correction), q


@kernel
def needs_all_columns(e: NDArray, tolerance2: float) -> bool:
    """Whether each singular value of a tall E is clearly above the tolerance. An unpivoted Cholesky proves it."""
    g, info = product(ADJOINT, PLAIN, e, e), np.zeros(1, np.int64)
    shift = tolerance2 + 1e-13 * norm2(e)
    for j in range(len(g)):
        g[j, j] -= shift
    fortran("dpotrf", "zpotrf", (_LOWER, len(g), g, len(g), info))
    return info[0] == 0


@kernel
def _cut_tail(tail: NDArray, head: int, spent2: float, tolerance2: float, max_rank: int) -> NDArray:
    """The eigenvectors of a Gram matrix that must be kept, beside `head` directions that are kept anyway."""
    values, vectors = eigh(tail)
    dropped, count = 0, head + len(tail)
    while count - dropped > max(head, 1) and (count - dropped > max_rank or spent2 + values[dropped] <= tolerance2):
        spent2 += values[dropped]
        dropped += 1
    return vectors[dropped:]


@kernel
def _leading_rows(lower: NDArray, spent2: float, tolerance2: float, max_rank: int) -> NDArray:
    """Orthonormal rows that span what must be kept of L's rows."""
    n, rank = lower.shape
    if tolerance2 > 1e-9 * norm2(lower) and column_norm2(lower, rank // 4) < _CLEAR_OF_CUT * tolerance2:
        return _cut_tail(product(ADJOINT, PLAIN, lower, lower), 0, spent2, tolerance2, max_rank)  # most is near the cut

    # L = (orthonormal) C, and the rows of C are graded almost like the singular values (Stewart's QLP).
    turned = np.empty((rank, n), lower.dtype)
    transpose_into(lower, turned, False)
    factor = reveal(turned, 0.0, False, NOISE, ALL)[0]
    c = np.empty((factor.shape[1], rank), lower.dtype)
    transpose_into(factor, c, False)
    cut2 = max(tolerance2, row_norm2(c, max_rank)) if max_rank < len(c) else tolerance2
    head = 0
    while head < len(c) and row_norm2(c, head) > _CLEAR_OF_CUT * cut2:
        head += 1
    keep = len(c)
    if head < len(c):
        tail = np.empty((keep - head, keep - head), lower.dtype)
        gram(c[head:], tail)
        kept = product(PLAIN, PLAIN, _cut_tail(tail, head, spent2, tolerance2, max_rank), c[head:])
        keep = head + len(kept)
        for k in range(len(kept)):
            copy_row(kept, k, 1.0, c, head + k)
    if keep == rank:
        return c
    rows = reveal(c[:keep], 0.0, True, NOISE, ALL)[1]
    return polish(np.empty((0, len(rows)), rows.dtype), rows)[1]


@kernel
def truncate(e: NDArray, tolerance2: float, max_rank: int, rough2: float) -> tuple[NDArray, NDArray, float, float]:
    """E ~ L Q at about the least rank that the tolerance allows. Destroys E.

    Returns L, Q, the squared error, and the part of it, at most `rough2`, that pivoting alone decided.
    """
    lower, q, error2 = reveal(e, rough2, True, NOISE, ALL)
    n, rank = lower.shape
    is_clear = column_norm2(lower, rank - 1) > 100 * _CLEAR_OF_CUT * tolerance2 and n <= 2 * q.shape[1] + 16
    if rank == 1 or (rank <= max_rank and is_clear):
        return lower, q, error2, error2
    rotation = _leading_rows(lower, error2, tolerance2, max_rank)
    if len(rotation) == rank:
        return lower, q, error2, error2
    rotated = product(PLAIN, ADJOINT, lower, rotation)
    gemm(PLAIN, PLAIN, -1.0, rotated, rotation, True, lower)
    return rotated, product(PLAIN, PLAIN, rotation, q), error2 + norm2(lower), error2


@kernel
def split(e: NDArray, tolerance2: float, max_rank: int) -> tuple[NDArray, NDArray, float]:
    """`truncate`, with Q orthonormal to rounding."""
    lower, q, error2, _ = truncate(e, tolerance2, max_rank, ROUGH * tolerance2)
    lower, q = polish(lower, q)
    return lower, q, error2
