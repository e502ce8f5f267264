"""The forms of a train in section V and Table III. G is a list of cores with any number of physical modes."""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import prod
from typing import Any

import numpy as np

Cores = Sequence[np.ndarray]


def bonds(G: Cores) -> Iterator[tuple[int, ...]]:
    """Every (r_0, ..., r_N), with r_0 = r_N = 0."""
    return np.ndindex(1, *(core.shape[-1] for core in G))


def entries(G: Cores, *index: np.ndarray) -> np.ndarray:
    """(10), (17): entries as sums over all bonds. One (M, N) index array per physical mode. O(M N R^(N-1))."""
    N = len(G)
    x = np.zeros(len(index[0]), np.result_type(*G))
    for m in range(len(x)):
        for r in bonds(G):
            x[m] += prod(G[n][r[n], *(i[m][n] for i in index), r[n + 1]] for n in range(N))
    return x


def entries_by_slices(G: Cores, *index: np.ndarray) -> np.ndarray:
    """(11), (18): entries as products of one slice from each core. O(M N R^2)."""
    N = len(G)
    x = np.zeros(len(index[0]), np.result_type(*G))
    for m in range(len(x)):
        x[m] = reduce(np.matmul, [G[n][:, *(i[m][n] for i in index), :] for n in range(N)])[0, 0]
    return x


def chained_contractions(G: Cores) -> np.ndarray:
    """(12), (19): the last mode of each core meets the first of the next. O(size R^2)."""
    X = G[0]
    for core in G[1:]:
        X = np.tensordot(X, core, axes=(-1, 0))
    return X[0, ..., 0]


def sum_of_outer_products(G: Cores) -> np.ndarray:
    """(13), (22): one outer product of fibres or blocks for each choice of bonds. O(size R^(N-1))."""
    N = len(G)
    X: Any = 0
    for r in bonds(G):
        X += reduce(np.multiply.outer, [G[n][r[n], ..., r[n + 1]] for n in range(N)])
    return X


def sum_of_kronecker_products(G: Cores) -> np.ndarray:
    """(14): one Kronecker product of fibres or blocks for each choice of bonds. O(size R^(N-1))."""
    N = len(G)
    X: Any = 0
    for r in bonds(G):
        X += reduce(np.kron, [G[n][r[n], ..., r[n + 1]] for n in range(N)])
    return X


def block_matrix(core: np.ndarray) -> np.ndarray:
    """The paper's G with a tilde: block (r, r') is the fibre, as a column, or the matrix core[r, ..., r']."""
    R, I, *_, S = core.shape
    return np.block([[core[r, ..., s].reshape(I, -1) for s in range(S)] for r in range(R)])


def strong_kron(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """(16), Fig 18: block (p, s) is the sum over q of kron(block (p, q) of A, block (q, s) of B)."""
    P, *I, Q = A.shape
    _, *K, S = B.shape
    C = np.zeros((P, *np.multiply(I, K), S), np.result_type(A, B))
    for p in range(P):
        for s in range(S):
            for q in range(Q):
                C[p, ..., s] += np.kron(A[p, ..., q], B[q, ..., s])
    return C


def strong_kron_chain(G: Cores) -> np.ndarray:
    """(15), (20), Fig 18: the one block that is left of the strong Kronecker product of all cores."""
    return reduce(strong_kron, G)[0, ..., 0]


def to_dense(G: Cores) -> np.ndarray:
    """The N-way array (12) of 3-way cores, or the matrix (20) of 4-way cores. O(size R^2)."""
    return chained_contractions(G) if G[0].ndim == 3 else strong_kron_chain(G)
