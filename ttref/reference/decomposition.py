"""TT-SVD (Oseledets, 2011), which the paper cites for building a train."""

import numpy as np


def truncated_svd(M: np.ndarray, delta: float, max_rank: int | None) -> tuple[np.ndarray, np.ndarray]:
    """U and S V^H of the least rank (at least 1) that errs by at most delta, unless max_rank is less."""
    U, s, Vh = np.linalg.svd(M, full_matrices=False)
    R = 1
    while np.hypot.reduce(s[R:], initial=0.0) > delta and max_rank != R:
        R += 1
    return U[:, :R], s[:R, None] * Vh[:R]


def error_per_bond(X: np.ndarray, N: int, rtol: float | None) -> float:
    """The N - 1 truncation errors are orthogonal, so each gets rtol ||X|| / sqrt(N - 1)."""
    if rtol is None:
        rtol = 16 * float(np.finfo(float).eps) * np.sqrt(N)
    return rtol * np.hypot.reduce(np.abs(X), axis=None) / np.sqrt(max(N - 1, 1))


def from_dense(X: np.ndarray, *, rtol: float | None = None, max_rank: int | None = None) -> list[np.ndarray]:
    """Split off one core at a time by a truncated SVD of an unfolding. N - 1 dense SVDs."""
    X = np.asarray(X, np.result_type(X, float))
    I, N = X.shape, X.ndim
    delta = error_per_bond(X, N, rtol)
    G, rest = [], X.reshape(1, -1)
    for n in range(N - 1):
        R = len(rest)
        U, rest = truncated_svd(rest.reshape(R * I[n], -1), delta, max_rank)
        G.append(U.reshape(R, I[n], -1))
    return [*G, rest.reshape(-1, I[-1], 1)]
