"""Section VIII-B: extreme singular triplets of a dense matrix, whole and by sweeps."""

from typing import Any

import numpy as np

from .eigen import eigsh
from .sweeps import sweep
from .trains import Cores


def svds(A: np.ndarray, k: int = 1, which: str = "LM") -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(55), (61): the k largest ("LM") or smallest ("SM") singular values, descending, with U and V."""
    U, s, Vh = np.linalg.svd(A, full_matrices=False)
    chosen = slice(k) if which == "LM" else slice(-k, None)
    return s[chosen], U[:, chosen], Vh[chosen].conj().T


def svds_by_sweeps(A: np.ndarray, U: Cores, V: Cores, k: int = 1, **options: Any) -> tuple[Any, ...]:
    """(56), (57): the largest triplets of F_u^H A F_v, at one core after another, starting from U and V."""
    return sweep(lambda F_u, F_v: svds(F_u.conj().T @ A @ F_v, k), U, V, **options)


def smallest_by_sweeps(A: np.ndarray, V: Cores, k: int = 1, **options: Any) -> tuple[Any, ...]:
    """(62), (63): the lowest eigenpairs of (A F)^H A F, at one core after another. The values are squares."""
    return sweep(lambda F: eigsh((A @ F).conj().T @ (A @ F), k), V, **options)
