"""Section VIII-E: dense linear systems and least squares, whole and by sweeps."""

from typing import Any

import numpy as np

from .sweeps import sweep
from .trains import Cores


def solve(A: np.ndarray, y: np.ndarray) -> np.ndarray:
    """(83), for a square A."""
    return np.linalg.solve(A, y)


def lstsq(A: np.ndarray, y: np.ndarray, damp: float = 0.0) -> np.ndarray:
    """(84), with damp^2 ||x||^2 added to the cost. This form squares the condition number."""
    return solve(A.conj().T @ A + damp**2 * np.eye(A.shape[1]), A.conj().T @ y)


def least_squares_cost(A_A: np.ndarray, A_y: np.ndarray, x: np.ndarray) -> float:
    """(86) from A^H A and A^H y, or (88) from their projections (90)."""
    return float((np.vdot(x, A_A @ x) - 2 * np.vdot(x, A_y)).real)


def lstsq_by_sweeps(A: np.ndarray, y: np.ndarray, G: Cores, damp: float = 0.0, **options: Any) -> np.ndarray:
    """(89), (90): the normal equations of A F, at one core after another, starting from G."""
    return sweep(lambda F: (None, lstsq(A @ F, y[:, None], damp)), G, **options)[1][:, 0]


def solve_by_sweeps(A: np.ndarray, y: np.ndarray, G: Cores, **options: Any) -> np.ndarray:
    """(89) for a positive definite A, which needs no normal equations: F^H A F x = F^H y."""
    return sweep(lambda F: (None, solve(F.conj().T @ A @ F, F.conj().T @ y[:, None])), G, **options)[1][:, 0]
