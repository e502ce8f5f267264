"""Section IV: long modes become many short ones."""

import numpy as np

from .decomposition import from_dense
from .indices import unravel_index


def tensorize(x: np.ndarray, q: int = 2) -> np.ndarray:
    """Fig 17: entry i of a vector goes to the base-q digits of i. Zeros fill up to a power of q. O(size N^2)."""
    N = 1
    while q**N < len(x):
        N += 1
    X = np.zeros([q] * N, x.dtype)
    for i in range(len(x)):
        X[unravel_index(i, X.shape)] = x[i]
    return X


def quantize(x: np.ndarray, q: int = 2, *, rtol: float | None = None, max_rank: int | None = None) -> list[np.ndarray]:
    """Fig 17: the QTT cores of a vector, by TT-SVD of its tensorization."""
    return from_dense(tensorize(x, q), rtol=rtol, max_rank=max_rank)
