"""Section VIII-B: sparse and regularised PCA of a dense matrix, (64)-(70). Each returns u and v of one component."""

from collections.abc import Callable

import numpy as np
import scipy.optimize

from .eigen import inverse_root
from .singular import svds

Pair = tuple[np.ndarray, np.ndarray]
Step = Callable[[np.ndarray], np.ndarray]


def penalty(v: np.ndarray, kind: str = "l1", fusion: float = 1.0) -> float:
    """(65)."""
    if kind == "l0":
        return float(np.abs(np.sign(v)).sum())
    return float(np.abs(v).sum() + (fusion * np.abs(v[1:] - v[:-1]).sum() if kind == "fused" else 0))


def shrink(z: np.ndarray, t: float, kind: str = "l1", fusion: float = 1.0) -> np.ndarray:
    """The minimiser of ||v - z||^2 / 2 + t P(v), for the two convex penalties. The jumps go by their dual problem."""
    if kind == "fused" and t * fusion > 0 and len(z) > 1:
        D = np.diff(np.eye(len(z)), axis=0)
        z = z - D.T @ scipy.optimize.lsq_linear(D.T, z, (-t * fusion, t * fusion), "bvls", tol=1e-15).x
    return np.sign(z) * np.maximum(np.abs(z) - t, 0)


def unit(v: np.ndarray, R: np.ndarray | None = None) -> np.ndarray:
    """v over its norm, or that of R; zero stays zero."""
    return v / (np.sqrt(np.vdot(v, v if R is None else R @ v).real) or 1)


def largest(z: np.ndarray, count: int) -> np.ndarray:
    """z with all but its `count` largest entries zero."""
    return z * (np.argsort(np.argsort(-np.abs(z), kind="stable")) < count)


def within_budget(z: np.ndarray, c: float, kind: str = "l1", fusion: float = 1.0) -> np.ndarray:
    """The step of (64): the v that maximises Re <z, v> with ||v|| <= 1 and P(v) <= c."""
    if kind == "l0":
        return unit(largest(z, int(c)))
    low, high = 0.0, np.abs(z).max()
    for _ in range(55):
        v = shrink(z, t := (low + high) / 2, kind, fusion)
        too_wide = np.linalg.norm(v) > 1e-6 * np.linalg.norm(z) and penalty(unit(v), kind, fusion) > c
        low, high = (t, high) if too_wide else (low, t)
    v = unit(shrink(z, low, kind, fusion))
    return v / max(1, penalty(v, kind, fusion) / c)


def penalized(z: np.ndarray, alpha: float, kind: str = "l1", fusion: float = 1.0) -> np.ndarray:
    """The step of (66): the v that maximises Re <z, v> - alpha P(v) with ||v|| <= 1."""
    if kind == "l0":
        count = max(range(len(z) + 1), key=lambda count: float(np.linalg.norm(largest(z, count))) - alpha * count)
        return unit(largest(z, count))
    return unit(shrink(z, alpha, kind, fusion))


def lasso(z: np.ndarray, R: np.ndarray, t: float, nonnegative: bool = False) -> np.ndarray:
    """The minimiser of (v - z)^H R (v - z) / 2 + t ||v||_1, by proximal gradient steps."""
    L, v = np.linalg.norm(R, 2), 0 * z
    for _ in range(int(40 * np.linalg.cond(R))):
        w = v - R @ (v - z) / L
        v = np.maximum(w - t / L, 0) if nonnegative else shrink(w, t / L)
    return v


def alternate(v: np.ndarray, u_from: Step, v_from: Step) -> Pair:
    """The best u for v, then the best v for u, until they stand still."""
    for _ in range(2000):
        before, v = v, v_from(u := u_from(v))
        if np.linalg.norm(v - before) <= 1e-13 * np.linalg.norm(v):
            break
    return u, v


def _top(A: np.ndarray) -> np.ndarray:
    return svds(A)[2][:, 0]


def sparse_pca(
    A: np.ndarray, *, budget: float | None = None, alpha: float = 0.0, penalty: str = "l1", fusion: float = 1.0
) -> Pair:
    """(64) with a budget, else (66)."""
    step, size = (penalized, alpha) if budget is None else (within_budget, budget)
    return alternate(_top(A), lambda v: unit(A @ v), lambda u: step(A.conj().T @ u, size, penalty, fusion))


def smooth_pca(A: np.ndarray, alpha: float, M_u: np.ndarray, M_v: np.ndarray) -> Pair:
    """(67), with P_1 = u^H M_u u and P_2 = v^H M_v v. Each step is a trust-region problem."""

    def best(z: np.ndarray, H: np.ndarray) -> np.ndarray:
        """The maximiser of Re <z, x> - x^H H x / 2 with ||x|| <= 1."""
        h, Q = np.linalg.eigh(H)
        y = Q.conj().T @ z

        def excess(mu: float) -> float:
            return float(np.linalg.norm(y / (h + mu))) - 1

        return Q @ (
            y / (h + (0 if excess(0) <= 0 else scipy.optimize.brentq(excess, 0, np.linalg.norm(z), xtol=1e-15)))
        )

    return alternate(
        unit(inverse_root(M_v) @ _top(inverse_root(M_u) @ A @ inverse_root(M_v))),
        lambda v: best(A @ v, alpha * np.vdot(v, M_v @ v).real * M_u),
        lambda u: best(A.conj().T @ u, alpha * np.vdot(u, M_u @ u).real * M_v),
    )


def sparse_svd(A: np.ndarray, alpha_u: float, alpha_v: float) -> Pair:
    """(68), with l1 penalties. Scale can move between u and v, and is best where their penalties are equal."""

    def v_from(u: np.ndarray) -> np.ndarray:
        v = shrink(A.conj().T @ u, alpha_v / 2) / (np.vdot(u, u).real or 1)
        return v * np.sqrt(alpha_u * penalty(u) / (alpha_v * penalty(v))) if alpha_v and v.any() else v

    start = _top(A) * np.sqrt(np.linalg.norm(A, 2) * (alpha_u / alpha_v if alpha_v else 1))
    return alternate(start, lambda v: shrink(A @ v, alpha_u / 2) / (np.vdot(v, v).real or 1), v_from)


def generalized_sparse_pca(A: np.ndarray, Q: np.ndarray, R: np.ndarray, alpha_u: float, alpha_v: float) -> Pair:
    """(69), with l1 penalties."""
    return alternate(
        _top(A),
        lambda v: unit(lasso(A @ R @ v, Q, alpha_u / 2), Q),
        lambda u: unit(lasso(A.conj().T @ Q @ u, R, alpha_v / 2), R),
    )


def nonnegative_sparse_pca(A: np.ndarray, R: np.ndarray, alpha: float) -> Pair:
    """(70), from the better of the start's two signs."""
    pairs = [
        alternate(sign * _top(A), lambda v: unit(A @ R @ v), lambda u: unit(lasso(A.T @ u, R, alpha, True), R))
        for sign in (1, -1)
    ]
    return max(pairs, key=lambda pair: pair[0] @ A @ R @ pair[1] - alpha * penalty(pair[1]))
