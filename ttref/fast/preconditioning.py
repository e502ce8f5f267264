"""A preconditioner for local operators: their diagonal, in the product basis that suits them.

Along each axis of the local tensor, the basis is that of the eigenvectors of the operator's partial trace. For a
Kronecker sum, such as a Laplacian, the result is exact; for a definite operator it is definite.
"""

import numpy as np
from numpy.typing import NDArray

from ttref.fast.environments import LocalOperator
from ttref.kernels.eigh import eigh
from ttref.kernels.local import scale_in_basis

_MOST_ENTRIES = 1 << 22  # of a merged operator core


def _eigenvectors(matrix: NDArray) -> NDArray:
    """Rows V that make V H V^H diagonal, for the Hermitian part H."""
    return eigh(matrix + matrix.conj().T)[1]


def is_affordable(operator: LocalOperator) -> bool:
    ranks = max(operator.left.shape[1], operator.right.shape[1])
    return (ranks * max(operator.middle.col_shape)) ** 2 <= _MOST_ENTRIES


class Bases:
    """Finds product bases, and remembers those of large modes for as long as their partial trace keeps its shape."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, int], tuple[NDArray, NDArray]] = {}
        self._last: tuple[NDArray, NDArray] | None = None

    def _of_mode(self, key: tuple[int, int], matrix: NDArray) -> NDArray:
        if len(matrix) < 12:
            return _eigenvectors(matrix)
        shape = matrix - np.trace(matrix) / len(matrix) * np.eye(len(matrix))
        shape /= np.linalg.norm(shape) or 1.0
        for known in (self._known.get(key), self._last):
            if known and known[0].shape == shape.shape and abs(np.vdot(known[0], shape)) > 1 - 1e-9:
                break
        else:
            known = shape, _eigenvectors(matrix)
        self._known[key] = self._last = known
        return known[1]

    def of(self, operator: LocalOperator) -> ProductBasis:
        cores = operator.middle.merged
        traces = [np.trace(core, axis1=1, axis2=2) for core in cores]
        befores, afters = [np.trace(operator.left, axis1=0, axis2=2)], [np.trace(operator.right, axis1=0, axis2=2)]
        for forward, backward in zip(traces, reversed(traces)):
            befores.append(befores[-1] @ forward)
            afters.insert(0, backward @ afters[0])
        modes = [
            self._of_mode(
                (id(operator.middle), n),
                (befores[n] @ (core @ afters[n + 1]).reshape(len(core), -1)).reshape(core.shape[1:3]),
            )
            for n, core in enumerate(cores)
        ]
        return ProductBasis(
            [_eigenvectors(afters[0] @ operator.left), *modes, _eigenvectors(befores[-1] @ operator.right)]
        )


class ProductBasis:
    """A unitary matrix for each axis of a local tensor."""

    def __init__(self, matrices: list[NDArray]) -> None:
        self._matrices = matrices
        self._sizes = np.array([len(matrix) for matrix in matrices])
        self._flat = np.concatenate(matrices, axis=None)

    def diagonal(self, operator: LocalOperator) -> NDArray:
        """The diagonal of an operator in this basis."""

        def along(v: NDArray, t: NDArray) -> NDArray:
            """t[i, p, j] -> d[i, p]."""
            return np.vecdot(v[:, None], (v @ t.reshape(len(t), -1)).reshape(t.shape))

        left, *modes, right = self._matrices
        d = along(left, operator.left)
        for v, core in zip(modes, operator.middle.merged):
            p, size, _, q = core.shape
            diagonals = along(v, core.transpose(1, 0, 3, 2).reshape(size, p * q, size)).reshape(size, p, q)
            d = (d @ diagonals.swapaxes(0, 1).reshape(p, -1)).reshape(-1, q)
        return (d @ along(right, operator.right).T).ravel()

    def scale(self, rows: NDArray, factors: NDArray) -> NDArray:
        """Multiply each row by a matrix that is diagonal in this basis."""
        return scale_in_basis(*self.with_diagonal(factors), rows)

    def with_diagonal(self, factors: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """That matrix, as the kernels take it."""
        return self._flat, self._sizes, factors.astype(self._flat.dtype, copy=False)
