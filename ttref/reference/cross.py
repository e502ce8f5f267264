"""Section VIII-F: cross approximation, with every unfolding searched in full."""

import numpy as np


def skeleton(M: np.ndarray, tolerance: float) -> tuple[np.ndarray, list[int]]:
    """M ~ M[:, J] M[I, J]^-1 M[I, :], taking the largest entry of the error as the next pivot. Returns W = the first
    two factors, and I."""
    I: list[int] = []
    J: list[int] = []
    E = M
    while not I or np.abs(E).max() > tolerance:
        i, j = np.unravel_index(np.abs(E).argmax(), E.shape)
        I, J = [*I, int(i)], [*J, int(j)]
        E = E - np.outer(E[:, j], E[i]) / (E[i, j] or 1)
    return np.linalg.lstsq(M[np.ix_(I, J)].T, M[:, J].T, rcond=0)[0].T, I


def cross(X: np.ndarray, *, rtol: float = 1e-13) -> list[np.ndarray]:
    """One skeleton after another: each core interpolates, and the rows that it keeps go on to the next."""
    G, rest = [], X.reshape(1, -1)
    for size in X.shape[:-1]:
        M = rest.reshape(len(rest) * size, -1)
        W, I = skeleton(M, rtol * np.abs(X).max())
        G.append(W.reshape(len(rest), size, -1))
        rest = M[I]
    return [*G, rest[..., None]]
