"""Section VIII-D: canonical correlation analysis of dense matrices, variables by samples."""

from typing import Any

import numpy as np

from .eigen import inverse_root
from .pca import Pair, alternate, within_budget
from .singular import svds
from .sweeps import sweep
from .trains import Cores

Triple = tuple[np.ndarray, np.ndarray, np.ndarray]


def centered(X: np.ndarray) -> np.ndarray:
    """X (I - 1 1^T / J)."""
    return X - X.mean(axis=1, keepdims=True)


def correlation(X: np.ndarray, Y: np.ndarray, w_x: np.ndarray, w_y: np.ndarray) -> Any:
    """(76), for centred data."""
    t, u = X.conj().T @ w_x, Y.conj().T @ w_y
    return np.vdot(t, u) / np.sqrt(np.vdot(t, t).real * np.vdot(u, u).real)


def canonical_pairs(C: np.ndarray, B_x: np.ndarray, B_y: np.ndarray, k: int) -> Triple:
    """(78), (79), (81): maximise tr(W_x^H C W_y) with W^H B W = I, by whitening both sides."""
    rho, U, V = svds(inverse_root(B_x) @ C @ inverse_root(B_y), k)
    return rho, inverse_root(B_x) @ U, inverse_root(B_y) @ V


def covariances(X: np.ndarray, Y: np.ndarray, ridge: float = 0.0) -> Triple:
    """X Y^H, X X^H + ridge I and Y Y^H + ridge I, after centring."""
    X, Y = centered(X), centered(Y)
    return X @ Y.conj().T, X @ X.conj().T + ridge * np.eye(len(X)), Y @ Y.conj().T + ridge * np.eye(len(Y))


def cca(X: np.ndarray, Y: np.ndarray, k: int = 1, *, ridge: float = 0.0) -> Triple:
    """(81): the correlations, W_x and W_y."""
    return canonical_pairs(*covariances(X, Y, ridge), k)


def cca_by_sweeps(
    X: np.ndarray, Y: np.ndarray, G_x: Cores, G_y: Cores, k: int = 1, ridge: float = 0.0, **options: Any
) -> Any:
    """(82): the same problem between two frames, at one core after another."""
    C, B_x, B_y = covariances(X, Y, ridge)

    def local(F_x: np.ndarray, F_y: np.ndarray) -> Triple:
        return canonical_pairs(F_x.conj().T @ C @ F_y, F_x.conj().T @ B_x @ F_x, F_y.conj().T @ B_y @ F_y, k)

    return sweep(local, G_x, G_y, **options)


def kernel_cca(K_x: np.ndarray, K_y: np.ndarray, k: int = 1, *, ridge: float) -> Triple:
    """(77), with centred kernels, and (K + ridge I)^2 in the constraints."""
    K_x, K_y = (centered(centered(K).conj().T) for K in (K_x, K_y))
    R_x, R_y = (K + ridge * np.eye(len(K)) for K in (K_x, K_y))
    return canonical_pairs(K_x @ K_y, R_x @ R_x, R_y @ R_y, k)


def sparse_cca(X: np.ndarray, Y: np.ndarray, budget_x: float, budget_y: float, penalty: str = "l1") -> Pair:
    """(80): (64) on X Y^H, with a budget on each side."""
    C = covariances(X, Y)[0]
    return alternate(
        svds(C)[2][:, 0],
        lambda w_y: within_budget(C @ w_y, budget_x, penalty),
        lambda w_x: within_budget(C.conj().T @ w_x, budget_y, penalty),
    )
