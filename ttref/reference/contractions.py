"""Section II on dense arrays, one loop per index. Each costs one Python step per term of its formula."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from .indices import ravel_index


def unfold(A: np.ndarray, rows: Sequence[int], cols: Sequence[int] | None = None) -> np.ndarray:
    """Fig 5: the modes `rows` index the rows, and `cols` (by default the others) the columns."""
    if cols is None:
        cols = [n for n in range(A.ndim) if n not in rows]
    I, J = [A.shape[n] for n in rows], [A.shape[n] for n in cols]
    C = np.zeros((prod(I), prod(J)), A.dtype)
    for i in np.ndindex(A.shape):
        C[ravel_index([i[n] for n in rows], I), ravel_index([i[n] for n in cols], J)] = A[i]
    return C


def transpose(A: np.ndarray, axes: Sequence[int]) -> np.ndarray:
    """Mode n of the result is mode axes[n] of A."""
    C = np.zeros([A.shape[n] for n in axes], A.dtype)
    for i in np.ndindex(A.shape):
        C[tuple(i[n] for n in axes)] = A[i]
    return C


def mode_product(A: np.ndarray, B: np.ndarray, n: int) -> np.ndarray:
    """Table I: c[.., j, ..] = sum over i_n of a[.., i_n, ..] b[j, i_n]. A vector B removes mode n."""
    C = np.zeros(A.shape[:n] + B.shape[:-1] + A.shape[n + 1 :], np.result_type(A, B))
    for i in np.ndindex(A.shape):
        for j in np.ndindex(B.shape[:-1]):
            C[i[:n] + j + i[n + 1 :]] += A[i] * B[j][i[n]]
    return C


def multilinear_product(A: np.ndarray, B: Sequence[np.ndarray | None]) -> np.ndarray:
    """(3), Fig 8: one matrix or vector for each mode; None leaves a mode alone."""
    for n, factor in reversed(list(enumerate(B))):  # last first, since a vector renumbers the later modes
        if factor is not None:
            A = mode_product(A, factor, n)
    return A


def contract(A: np.ndarray, B: np.ndarray, axes: tuple[Sequence[int], Sequence[int]]) -> np.ndarray:
    """(4), (5), Fig 7: sum over mode axes[0][k] of A paired with mode axes[1][k] of B."""
    free_A = [n for n in range(A.ndim) if n not in axes[0]]
    free_B = [m for m in range(B.ndim) if m not in axes[1]]
    C = np.zeros([A.shape[n] for n in free_A] + [B.shape[m] for m in free_B], np.result_type(A, B))
    for i in np.ndindex(A.shape):
        for j in np.ndindex(B.shape):
            if all(i[n] == j[m] for n, m in zip(*axes)):
                C[*(i[n] for n in free_A), *(j[m] for m in free_B)] += A[i] * B[j]
    return C


def outer(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Table I: c[i_1..i_N, j_1..j_M] = a[i_1..i_N] b[j_1..j_M]."""
    C = np.zeros(A.shape + B.shape, np.result_type(A, B))
    for i in np.ndindex(A.shape):
        C[i] = A[i] * B
    return C


def kron(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Table I, for two tensors of one order: c[i_1 J_1 + j_1, ..] = a[i_1, ..] b[j_1, ..]."""
    J = B.shape
    C = np.zeros([I_n * J_n for I_n, J_n in zip(A.shape, J, strict=True)], np.result_type(A, B))
    for i in np.ndindex(A.shape):
        for j in np.ndindex(J):
            C[tuple(i[n] * J[n] + j[n] for n in range(A.ndim))] = A[i] * B[j]
    return C


def khatri_rao(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Table I: column j is the Kronecker product of columns j. Rows may have several modes; j is the last."""
    return np.stack([kron(A[..., j], B[..., j]) for j in range(A.shape[-1])], axis=-1)


def partial_trace(A: np.ndarray, m: int, n: int) -> np.ndarray:
    """Fig 9: the sum over i_m = i_n."""
    free = [k for k in range(A.ndim) if k not in (m, n)]
    C = np.zeros([A.shape[k] for k in free], A.dtype)
    for i in np.ndindex(A.shape):
        if i[m] == i[n]:
            C[tuple(i[k] for k in free)] += A[i]
    return C


def trace(A: np.ndarray) -> Any:
    """Fig 9: the sum of a square matrix's diagonal."""
    return sum(A[i, i] for i in range(len(A)))
