"""The recompression that section VI asks for after a product (Oseledets, 2011)."""

import numpy as np

from .decomposition import error_per_bond, truncated_svd
from .frames import orthogonalize
from .trains import Cores


def round(G: Cores, *, rtol: float | None = None, max_rank: int | None = None) -> list[np.ndarray]:
    """A QR sweep to the left, then a truncated SVD sweep to the right. O(N I R^3)."""
    N = len(G)
    G = orthogonalize(G, 0)
    delta = error_per_bond(G[0], N, rtol)
    for n in range(N - 1):
        U, rest = truncated_svd(G[n].reshape(-1, G[n].shape[-1]), delta, max_rank)
        G[n] = U.reshape(*G[n].shape[:-1], -1)
        G[n + 1] = np.tensordot(rest, G[n + 1], axes=1)
    return G
