"""Sections VIII-A and VIII-C: eigenvalues of dense Hermitian matrices and pencils, whole and by sweeps."""

from typing import Any

import numpy as np

from .sweeps import sweep
from .trains import Cores


def rayleigh_quotient(A: np.ndarray, x: np.ndarray) -> float:
    """(43), (46)."""
    return float((np.vdot(x, A @ x) / np.vdot(x, x)).real)


def inverse_root(B: np.ndarray) -> np.ndarray:
    """B^(-1/2), for a positive definite B."""
    beta, Q = np.linalg.eigh(B)
    return Q / np.sqrt(beta) @ Q.conj().T


def eigsh(A: np.ndarray, k: int = 1, M: np.ndarray | None = None, which: str = "SA") -> tuple[np.ndarray, np.ndarray]:
    """(41), (49), (71): the k lowest ("SA") or highest ("LA") eigenpairs, through the variable W = M^(1/2) V."""
    S = np.eye(len(A)) if M is None else inverse_root(M)
    values, W = np.linalg.eigh(S @ A @ S)
    chosen = slice(k) if which == "SA" else slice(-k, None)
    return values[chosen], S @ W[:, chosen]


def eigsh_by_sweeps(
    A: np.ndarray, G: Cores, k: int = 1, M: np.ndarray | None = None, which: str = "SA", **options: Any
) -> tuple[Any, ...]:
    """(48), (53), (73): the eigenpairs of F^H A F against F^H M F, at one core after another, starting from G."""

    def local(F: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return eigsh(F.conj().T @ A @ F, k, None if M is None else F.conj().T @ M @ F, which)

    return sweep(local, G, **options)


def trace_penalty(A: np.ndarray, V: np.ndarray, alpha: float, M: np.ndarray | None = None) -> float:
    """(50), (72): the objective."""
    gram = V.conj().T @ (V if M is None else M @ V)
    return float(np.trace(V.conj().T @ A @ V).real + alpha * np.linalg.norm(gram - np.eye(len(gram))) ** 2)


def trace_penalty_minimizer(
    A: np.ndarray, k: int, alpha: float, M: np.ndarray | None = None
) -> tuple[np.ndarray, float]:
    """(50), (72): the lowest eigenvectors, each at the length where its own term is least; and the minimum."""
    values, U = eigsh(A, k, M)
    V = U * np.sqrt(np.maximum(0, 1 - values / (2 * alpha)))
    return V, trace_penalty(A, V, alpha, M)
