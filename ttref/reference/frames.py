"""Section VII: a train split around one or two cores, with every matrix written out."""

from functools import reduce

import numpy as np

from .trains import Cores


def subtrain(G: Cores, n: int, side: str) -> np.ndarray:
    """(27): the cores before n as an I_1 x .. x R array, or (28): those after it as R x .. x I_N."""
    one = np.ones(1)
    if side == "left":
        return reduce(lambda X, core: np.tensordot(X, core, axes=1), G[:n], one)
    return reduce(lambda X, core: np.tensordot(core, X, axes=1), G[n + 1 :][::-1], one)


def interface(G: Cores, n: int, side: str) -> np.ndarray:
    """(29), (30): a subtrain unfolded with its bond as the rows. O(size R^2)."""
    X = subtrain(G, n, side)
    return X.reshape(-1, X.shape[-1]).T if side == "left" else X.reshape(X.shape[0], -1)


def frame(G: Cores, n: int, width: int = 1) -> np.ndarray:
    """(32), (34): left interface, one identity per open core, right interface. size x R I^width R entries."""
    left, right = interface(G, n, "left"), interface(G, n + width - 1, "right")
    identities = [np.eye(core.shape[1]) for core in G[n : n + width]]
    return reduce(np.kron, [left.T, *identities, right.T])


def merged_core(G: Cores, n: int) -> np.ndarray:
    """Under (34): cores n and n + 1 as one R x I x I' x R' array."""
    return np.tensordot(G[n], G[n + 1], axes=1)


def orthogonalize(G: Cores, center: int) -> list[np.ndarray]:
    """QR sweeps that make (37) hold before `center` and (38) after it. O(N I R^3)."""
    G = list(G)
    for k in range(center):
        Q, R = np.linalg.qr(G[k].reshape(-1, G[k].shape[-1]))
        G[k] = Q.reshape(*G[k].shape[:-1], -1)
        G[k + 1] = np.tensordot(R, G[k + 1], axes=1)
    for p in range(len(G) - 1, center, -1):
        Q, R = np.linalg.qr(G[p].reshape(G[p].shape[0], -1).T)
        G[p] = Q.T.reshape(-1, *G[p].shape[1:])
        G[p - 1] = np.tensordot(G[p - 1], R.T, axes=1)
    return G


def project(
    A: np.ndarray, G: Cores, n: int, width: int = 1, left: Cores | None = None, normal: bool = False
) -> np.ndarray:
    """(47): F^H A F. With `left`, (57): its frame is on the left. With `normal`, (63), (90): (A F)^H A F."""
    F = frame(G, n, width)
    F_left = F if left is None else frame(left, n, width)
    if normal:
        return (A @ F_left).conj().T @ (A @ F)
    return F_left.conj().T @ A @ F
