"""An array read with its modes in another order, without a reordered copy."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def _offsets(positions: NDArray, digits: Sequence[tuple[int, int]]) -> NDArray:
    offsets = np.zeros_like(positions)
    for size, stride in reversed(digits):
        positions, digit = np.divmod(positions, size)
        offsets += digit * stride
    return offsets


class Reordered:
    """As much of a 2-D array as `Tall` needs: `width` columns of trailing modes, whose rows are gathered on demand.

    `digits` holds the size and the stride in `flat` of each mode.
    """

    def __init__(self, flat: NDArray, digits: Sequence[tuple[int, int]], width: int) -> None:
        self._flat, self._digits = flat, digits
        self.dtype, self.size, self.shape = flat.dtype, flat.size, (flat.size // width, width)
        self._cut = next(n for n in range(len(digits) + 1) if math.prod(size for size, _ in digits[n:]) == width)
        self._columns = _offsets(np.arange(width), digits[self._cut :])

    @classmethod
    def paired(cls, matrix: NDArray, rows: Sequence[int], columns: Sequence[int]) -> Reordered:
        """A matrix in the order of a TT-matrix, (i_1 j_1) ... (i_N j_N)."""
        matrix = matrix if matrix.flags.forc else np.ascontiguousarray(matrix)
        down, across = (matrix.shape[1], 1) if matrix.flags.c_contiguous else (1, len(matrix))
        digits = []
        for n, (i, j) in enumerate(zip(rows, columns)):
            digits += [(i, down * math.prod(rows[n + 1 :])), (j, across * math.prod(columns[n + 1 :]))]
        return cls(matrix.ravel("K"), digits, 1)

    def reshape(self, _: int, width: int) -> Reordered:
        return Reordered(self._flat, self._digits, width)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | NDArray) -> NDArray:
        positions = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        return self._flat.take(_offsets(positions, self._digits[: self._cut])[:, None] + self._columns)
