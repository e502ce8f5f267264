"""Section III on plain arrays. A network is a list of tensors, a list of index names for each, and the output names."""

from collections.abc import Hashable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from .decomposition import truncated_svd
from .trains import Cores


def einsum(tensors: Cores, indices: Sequence[Sequence[Hashable]], output: Sequence[Hashable]) -> np.ndarray:
    """Figs 10-16: the product of all tensors, summed over each index not in the output. One loop per index."""
    number = {name: k for k, name in enumerate(dict.fromkeys(name for names in indices for name in names))}
    operands: list[Any] = [part for G, names in zip(tensors, indices) for part in (G, [number[n] for n in names])]
    return np.einsum(*operands, [number[name] for name in output], optimize=False)


def ring(G: Cores) -> np.ndarray:
    """Fig 10: x[i_1..i_N] = trace of G_1[:, i_1, :] ... G_N[:, i_N, :]."""
    X = np.zeros([core.shape[1] for core in G], np.result_type(*G))
    for i in np.ndindex(X.shape):
        X[i] = np.trace(reduce(np.matmul, [core[:, i_n, :] for core, i_n in zip(G, i)]))
    return X


def tree(node: Any) -> np.ndarray:
    """Fig 13a: a node's basis is the Kronecker product of its children's, times its core. The root's is vec(X)."""
    if not isinstance(node, tuple):
        return node
    core, *children = node
    U = reduce(np.kron, map(tree, children))
    return U @ core.reshape(U.shape[1], -1)


def merge(G_1: np.ndarray, G_2: np.ndarray) -> np.ndarray:
    """(6), (8): g[..., ...] = sum over r of G_1[..., r] G_2[r, ...]."""
    return sum(np.multiply.outer(G_1[..., r], G_2[r]) for r in range(len(G_2)))  # type: ignore[return-value]


def split(G: np.ndarray, rows: Sequence[int], max_rank: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """(7), (9): unfold with the modes `rows` as rows; the new cores are U Λ^½ and Λ^½ V^H."""
    columns = [n for n in range(G.ndim) if n not in rows]
    I, J = [G.shape[n] for n in rows], [G.shape[n] for n in columns]
    U, Λ, Vh = np.linalg.svd(G.transpose(*rows, *columns).reshape(np.prod(I), -1), full_matrices=False)
    root = np.diag(np.sqrt(Λ[:max_rank]))
    return (U[:, :max_rank] @ root).reshape(*I, -1), (root @ Vh[:max_rank]).reshape(-1, *J)


def ring_to_train(G: Cores) -> list[np.ndarray]:
    """Fig 14c: merge and split along the ring, passing its closing bond on until it meets its other end."""
    train, rest = [], G[0].transpose(1, 0, 2)[None]  # rest[r', i, closing bond, r]
    for core in G[1:]:
        first, rest = split(merge(rest, core), rows=[0, 1])
        train.append(first)
        rest = rest.swapaxes(1, 2)
    return [*train, np.trace(rest, axis1=2, axis2=3)[..., None]]


def cp(weights: np.ndarray, B: Cores) -> np.ndarray:
    """The sum over r of weights[r] b_r^(1) ∘ ... ∘ b_r^(N)."""
    return np.sum([w * reduce(np.multiply.outer, [B_n[:, r] for B_n in B]) for r, w in enumerate(weights)], axis=0)


def cp_sweep(X: np.ndarray, B: Cores) -> list[np.ndarray]:
    """One sweep of ALS: B_n solves X_(n) ≈ B_n (the Khatri-Rao product of the others)^T by least squares."""
    B, R = list(B), B[0].shape[1]
    for n in range(X.ndim):
        K = np.array([reduce(np.kron, [B_m[:, r] for B_m in B[:n] + B[n + 1 :]]) for r in range(R)]).T
        B[n] = np.linalg.lstsq(K, np.moveaxis(X, n, -1).reshape(len(K), -1))[0].T
    return B


def hosvd(X: np.ndarray, *, rtol: float = 0.0, max_rank: int | None = None) -> tuple[np.ndarray, list[np.ndarray]]:
    """From the last mode to the first: the factor is the leading left singular vectors of the core's unfolding."""
    delta, A = rtol * float(np.linalg.norm(X)) / np.sqrt(X.ndim), list[np.ndarray]()
    for _ in range(X.ndim):
        U, rest = truncated_svd(X.reshape(-1, X.shape[-1]).T, delta, max_rank)
        X, A = rest.reshape(-1, *X.shape[:-1]), [U, *A]
    return X, A


def kronecker_sum(X: np.ndarray, I: Sequence[int], J: Sequence[int], rank: int | None = None) -> np.ndarray:
    """The nearest sum of `rank` products kron(B, C) of shapes I and J, by the SVD of X's blocks as rows."""
    blocks = [X[tuple(slice(i_n * J_n, (i_n + 1) * J_n) for i_n, J_n in zip(i, J))].ravel() for i in np.ndindex(*I)]
    B, C = truncated_svd(np.array(blocks), 0.0, rank)
    return np.sum([np.kron(b.reshape(I), c.reshape(J)) for b, c in zip(B.T, C)], axis=0)
