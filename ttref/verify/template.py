"""An adapter for `ttref verify`. Replace each body by a call of your code, and delete the functions that you lack.

A train is a list of NumPy cores (R, I, R'); an operator's are (P, I, J, P'), with I for rows. The first core holds the
slowest index. Leave the arguments unchanged. Raise NotImplementedError to decline a case, such as complex input.
`rtol` is relative, and bounds the whole error or residual.
"""

from collections.abc import Callable

import numpy as np

from ttref import reference

Train = list[np.ndarray]


def from_dense(array: np.ndarray, rtol: float) -> Train:
    return reference.from_dense(array, rtol=rtol)


def to_dense(x: Train) -> np.ndarray:
    return reference.to_dense(x)


def entries(x: Train, index: np.ndarray) -> np.ndarray:
    """`index` is (M, N), and counts from 0."""
    return reference.entries_by_slices(x, index)


def norm(x: Train) -> float:
    return 2.0 ** reference.log2_norm(x)


def vdot(x: Train, y: Train) -> complex:
    """x is the one that is conjugated."""
    value, exponent = reference.scaled_vdot(x, y)
    return value * 2.0**exponent


def add(x: Train, y: Train) -> Train:
    return reference.add(x, y)


def hadamard(x: Train, y: Train) -> Train:
    return reference.hadamard(x, y)


def matvec(A: Train, x: Train) -> Train:
    return reference.matmul(A, x)


def matmat(A: Train, B: Train) -> Train:
    return reference.matmul(A, B)


def orthogonalize(x: Train, center: int) -> Train:
    """Left-orthogonal cores before `center`, and right-orthogonal ones after it."""
    return reference.orthogonalize(x, center)


def round(x: Train, rtol: float) -> Train:
    return reference.round(x, rtol=rtol)


def cross(f: Callable[[np.ndarray], np.ndarray], shape: tuple[int, ...], rtol: float) -> Train:
    """f maps (M, N) indices to M values."""
    return from_dense(f(np.indices(shape).reshape(len(shape), -1).T).reshape(shape), rtol)


def _train(vector: np.ndarray, A: Train, mode: int) -> Train:
    return reference.from_dense(vector.reshape([core.shape[mode] for core in A]))


def solve(A: Train, b: Train, rtol: float) -> Train:
    return _train(reference.solve(to_dense(A), to_dense(b).ravel()), A, 2)


def lstsq(A: Train, b: Train, rtol: float) -> Train:
    return _train(np.linalg.lstsq(to_dense(A), to_dense(b).ravel())[0], A, 2)


def eigsh(A: Train, k: int, rtol: float) -> tuple[np.ndarray, list[Train]]:
    """The k lowest values, and orthonormal vectors."""
    values, X = reference.eigsh(to_dense(A), k)
    return values, [_train(x, A, 2) for x in X.T]


def svds(A: Train, k: int, rtol: float) -> tuple[np.ndarray, list[Train], list[Train]]:
    """The k largest values, and orthonormal vectors with A v = s u."""
    s, U, V = reference.svds(to_dense(A), k)
    return s, [_train(u, A, 1) for u in U.T], [_train(v, A, 2) for v in V.T]
