"""Norms, distances and inner products of trains of any length and scale, by plain QR sweeps.

A size is given as its base-2 logarithm, and a value as a number with a power of two.
"""

import math
from typing import Any

import numpy as np

from .products import add
from .trains import Cores


def _apart(M: np.ndarray) -> tuple[np.ndarray, int]:
    """M as 2^e times an array whose largest entry is near 1."""
    e = int(np.frexp(np.abs(M).max())[1])
    return M * 2.0 ** -(e // 2) * 2.0 ** (e // 2 - e), e


def _flat(G: Cores) -> list[np.ndarray]:
    return [np.asarray(core, np.result_type(core, float)).reshape(len(core), -1, core.shape[-1]) for core in G]


def _log2(size: Any) -> float:
    return math.log2(size) if size else -math.inf


def _qr_sweep(G: Cores) -> tuple[list[np.ndarray], list[tuple[np.ndarray, int]]]:
    """Left-orthogonal cores, and at each bond the triangle that is left over, with its power of two."""
    Qs, Rs = [], [(np.ones((1, 1)), 0)]
    for core in _flat(G):
        (R, e), (core, f) = Rs[-1], _apart(core)
        Q, S = np.linalg.qr(np.tensordot(R, core, axes=1).reshape(-1, core.shape[-1]))
        S, g = _apart(S)
        Qs.append(Q.reshape(len(R), core.shape[1], -1))
        Rs.append((S, e + f + g))
    return Qs, Rs


def normalized(G: Cores) -> tuple[list[np.ndarray], int]:
    """The train as 2^e times a left-orthogonal one of norm near 1, or zero. O(N I R^3)."""
    (*Qs, last), (*_, (R, e)) = _qr_sweep(G)
    return [*Qs, last * R], e if R.any() else 0


def log2_norm(G: Cores) -> float:
    """O(N I R^3)."""
    R, e = _qr_sweep(G)[1][-1]
    return _log2(abs(R.item())) + e


def log2_distance(X: Cores, Y: Cores) -> float:
    """||X - Y||, right to rounding in ||X|| and ||Y|| however much they cancel. O(N I R^3)."""
    (X, e), (Y, f) = normalized(X), normalized(Y)
    if not (X[-1].any() and Y[-1].any()):
        return max(log2_norm(X) + e, log2_norm(Y) + f)
    top = max(e, f)
    return top + log2_norm(add([*X[:-1], X[-1] * 2.0 ** (e - top)], [*Y[:-1], -Y[-1] * 2.0 ** (f - top)]))


def log2_magnitude(G: Cores) -> float:
    """The norm that the train would have if the terms of a bond did not cancel, at the worst bond.

    Rounding errors are relative to this. O(N I R^3).
    """
    lefts, rights = _qr_sweep(G)[1], _qr_sweep([core.T for core in _flat(G)[::-1]])[1][::-1]
    return max(
        _log2(np.linalg.norm(np.linalg.norm(L, axis=0) * np.linalg.norm(R, axis=0))) + e + f
        for (L, e), (R, f) in zip(lefts, rights)
    )


def scaled_vdot(X: Cores, Y: Cores) -> tuple[Any, int]:
    """The inner product, one pair of cores at a time. O(N I R^3)."""
    (X, e), (Y, f), E = normalized(X), normalized(Y), np.ones((1, 1))
    for x, y in zip(X, Y, strict=True):
        E = np.tensordot(x.conj(), np.tensordot(E, y, axes=1), axes=([0, 1], [0, 1]))
    return E.item(), e + f
