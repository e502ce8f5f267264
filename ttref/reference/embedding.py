"""Table IV, with dense matrices. X is variables by samples."""

from typing import Any

import numpy as np

from .cca import centered
from .eigen import eigsh


def embedding_pencil(method: str, X: Any = None, W: Any = None, labels: Any = None) -> tuple[np.ndarray, Any]:
    """The cost matrix and the constraint matrix of one row; None stands for the identity."""
    J = len(W) if X is None else X.shape[1]
    I, X = np.eye(J), np.eye(J) if X is None else centered(X) if method == "lda" else X
    W = 0 * I if W is None else W
    D = np.diag(W.sum(axis=1))
    same = I if labels is None else np.equal.outer(labels, labels)
    H = same / same.sum(axis=1)
    cost, constraint = {
        "pca": (-(I - 1 / J), None),
        "lpp": (D - W, D),
        "olpp": (D - W, None),
        "npp": ((I - W).conj().T @ (I - W), I),
        "onpp": ((I - W).conj().T @ (I - W), None),
        "lda": (I - H, I),
        "ratio_cut": (D - W, None),
        "normalized_cut": (D - W, D),
    }[method]
    return X @ cost @ X.conj().T, None if constraint is None else X @ constraint @ X.conj().T


def embed(method: str, k: int = 2, *, ridge: float = 0.0, **data: Any) -> tuple[np.ndarray, np.ndarray]:
    """The k lowest eigenpairs of a row. For the cuts, the constant first one is left out."""
    (A, B), skipped = embedding_pencil(method, **data), int(method.endswith("cut"))
    values, V = eigsh(A, k + skipped, None if B is None else B + ridge * np.eye(len(B)))
    return values[skipped:], V[:, skipped:]
