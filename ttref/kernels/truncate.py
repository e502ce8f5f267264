"""Truncation that is nearly as tight as an SVD's, at the price of a pivoted LQ and one small eigenproblem."""

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.eigh import eigh
from ttref.kernels.jit import kernel
from ttref.kernels.multiply import ADJOINT, PLAIN, abs2, gemm, gram, transpose_into
from ttref.kernels.reveal import ALL, NOISE, product, reveal
from ttref.kernels.rows import copy_row, norm2, row_norm2

# Directions this many times above the cut (in squared norm) are kept without asking the eigensolver.
_CLEAR_OF_CUT = 100.0
# The usual ratio of `rough2` to `tolerance2`.
ROUGH = 1 / 16


@kernel
def polish(lower: NDArray, q: NDArray) -> tuple[NDArray, NDArray]:
    """The same product L Q, with Q orthonormal to rounding. Destroys Q."""
    correction, q, _ = reveal(q, 0.0, True, NOISE, ALL)
    return product(PLAIN, PLAIN, lower, correction), q


@kernel
def truncate(e: NDArray, tolerance2: float, max_rank: int, rough2: float) -> tuple[NDArray, NDArray, float, float]:
    """E ~ L Q at about the least rank that the tolerance allows. Destroys E.

    Returns L, Q, the squared error, and the part of it, at most `rough2`, that pivoting alone decided.
    """
    lower, q, error2 = reveal(e, rough2, True, NOISE, ALL)
    n, rank = lower.shape
    last2 = 0.0
    for j in range(n):
        last2 += abs2(lower[j, rank - 1])
    if rank == 1 or (rank <= max_rank and last2 > 100 * _CLEAR_OF_CUT * tolerance2 and n <= 2 * q.shape[1] + 16):
        return lower, q, error2, error2

    # L = (orthonormal) C, and the rows of C are graded almost like the singular values (Stewart's QLP).
    turned = np.empty((rank, n), e.dtype)
    transpose_into(lower, turned, False)
    factor = reveal(turned, 0.0, False, NOISE, ALL)[0]
    c = np.empty((factor.shape[1], rank), e.dtype)
    transpose_into(factor, c, False)
    cut2 = max(tolerance2, row_norm2(c, max_rank)) if max_rank < len(c) else tolerance2
    head = 0
    while head < len(c) and row_norm2(c, head) > _CLEAR_OF_CUT * cut2:
        head += 1
    if head == rank:
        return lower, q, error2, error2

    keep = len(c)
    if head < len(c):
        tail = np.empty((keep - head, keep - head), e.dtype)
        gram(c[head:], tail)
        values, vectors = eigh(tail)
        spent2 = error2
        while keep > max(head, 1) and (keep > max_rank or spent2 + values[len(c) - keep] <= tolerance2):
            spent2 += values[len(c) - keep]
            keep -= 1
        if keep == rank:
            return lower, q, error2, error2
        kept = product(PLAIN, PLAIN, vectors[len(c) - keep :], c[head:])
        for k in range(len(kept)):
            copy_row(kept, k, 1.0, c, head + k)
    rotation = reveal(reveal(c[:keep], 0.0, True, NOISE, ALL)[1], 0.0, True, NOISE, ALL)[1]
    rotated = product(PLAIN, ADJOINT, lower, rotation)
    gemm(PLAIN, PLAIN, -1.0, rotated, rotation, True, lower)
    return rotated, product(PLAIN, PLAIN, rotation, q), error2 + norm2(lower), error2


@kernel
def split(e: NDArray, tolerance2: float, max_rank: int) -> tuple[NDArray, NDArray, float]:
    """`truncate`, with Q orthonormal to rounding."""
    lower, q, error2, _ = truncate(e, tolerance2, max_rank, ROUGH * tolerance2)
    lower, q = polish(lower, q)
    return lower, q, error2
