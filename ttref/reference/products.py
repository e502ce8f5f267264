"""Section VI: arithmetic on lists of cores, block by block. Results are exact, so ranks add or multiply."""

from typing import Any

import numpy as np

from .trains import Cores, to_dense


def vdot(X: Cores, Y: Cores) -> Any:
    """Fig 7b: the sum of conj(x) y over all entries. O(size R^2)."""
    return np.sum(to_dense(X).conj() * to_dense(Y))


def norm(X: Cores) -> float:
    """The Frobenius norm, from all entries. O(size R^2)."""
    return float(np.hypot.reduce(np.abs(to_dense(X)), axis=None))


def add(X: Cores, Y: Cores) -> list[np.ndarray]:
    """Slices are block diagonal; the ends are then summed down to rank 1. O(N I R^2)."""
    Z = []
    for x, y in zip(X, Y, strict=True):
        (R, *I, S), (P, *_, Q) = x.shape, y.shape
        z = np.zeros((R + P, *I, S + Q), np.result_type(x, y))
        z[:R, ..., :S] = x
        z[R:, ..., S:] = y
        Z.append(z)
    Z[0] = Z[0].sum(axis=0, keepdims=True)
    Z[-1] = Z[-1].sum(axis=-1, keepdims=True)
    return Z


def hadamard(X: Cores, Y: Cores) -> list[np.ndarray]:
    """The entrywise product: each slice is the Kronecker product of the two slices. O(N I R^4)."""
    Z = []
    for x, y in zip(X, Y, strict=True):
        (R, *I, S), (P, *_, Q) = x.shape, y.shape
        z = np.zeros((R * P, *I, S * Q), np.result_type(x, y))
        for i in np.ndindex(*I):
            z[:, *i, :] = np.kron(x[:, *i, :], y[:, *i, :])
        Z.append(z)
    return Z


def matvec_by_fibres(A: Cores, X: Cores) -> list[np.ndarray]:
    """(23): each fibre of y is a block of A times a fibre of x. The merged bond is (r, p), as printed."""
    Y = []
    for a, x in zip(A, X, strict=True):
        (P, I, _, Q), (R, _, S) = a.shape, x.shape
        y = np.zeros((R * P, I, S * Q), np.result_type(a, x))
        for p, q, r, s in np.ndindex(P, Q, R, S):
            y[r * P + p, :, s * Q + q] = a[p, :, :, q] @ x[r, :, s]
        Y.append(y)
    return Y


def ac_product(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """(25), Fig 22: every block of A times every block (or fibre) of B. The merged bond is (p, r)."""
    P, I, _, Q = A.shape
    R, _, *K, S = B.shape
    C = np.zeros((P * R, I, *K, Q * S), np.result_type(A, B))
    for p, q, r, s in np.ndindex(P, Q, R, S):
        C[p * R + r, ..., q * S + s] = A[p, :, :, q] @ B[r, ..., s]
    return C


def matmul(A: Cores, X: Cores) -> list[np.ndarray]:
    """(25), (26): the cores of A x or A X are AC products of the operands' cores. O(N I J K P^2 R^2)."""
    return [ac_product(a, x) for a, x in zip(A, X, strict=True)]
