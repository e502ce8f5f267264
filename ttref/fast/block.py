"""Several vectors in one train (51)."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ttref.fast.base import brief
from ttref.fast.checks import as_numeric, as_position, check_type
from ttref.fast.packed import mirror
from ttref.fast.trains import TT, TTMatrix
from ttref.kernels.reveal import ALL, NOISE
from ttref.kernels.truncate import split


class BlockTT:
    """K vectors that share all cores but one, the block core (R, I, K, R') (51). `X[k]` is a TT.

    >>> X = ttref.BlockTT([np.ones((1, 2, 3)), np.ones((3, 4, 5, 1))])
    >>> len(X), X.shape, X.position, X.ranks, X.storage, X[0].shape
    (5, (2, 4), 1, (1, 3, 1), 66, (2, 4))
    """

    def __init__(self, cores: Iterable[ArrayLike]) -> None:
        if not isinstance(cores, Iterable):
            raise TypeError(f"cores must be a sequence of arrays, not {type(cores).__name__}")
        arrays = [as_numeric(core, f"cores[{n}]") for n, core in enumerate(cores)]
        if sorted(core.ndim for core in arrays) != [3] * (len(arrays) - 1) + [4]:
            shapes = [core.shape for core in arrays]
            raise ValueError(f"cores must be one array (R, I, K, R') and any number (R, I, R'), not {shapes}")
        self._position = next(n for n, core in enumerate(arrays) if core.ndim == 4)
        self._matrix = TTMatrix([core if core.ndim == 4 else core[:, :, None] for core in arrays])

    @classmethod
    def from_matrix(cls, matrix: TTMatrix, position: int) -> BlockTT:
        """The columns of a TTMatrix whose col_shape is 1 except at `position`.

        >>> len(ttref.BlockTT.from_matrix(ttref.TTMatrix.eye([3]), 0))
        3
        """
        check_type(matrix, TTMatrix, "matrix")
        block = cls.__new__(cls)
        block._matrix, block._position = matrix, as_position(position, len(matrix.col_shape), "position")
        if matrix.shape[1] != matrix.col_shape[position]:
            raise ValueError(f"matrix has col_shape {brief(matrix.col_shape)}, which must be 1 except at {position}")
        return block

    @property
    def position(self) -> int:
        """Where the block core is."""
        return self._position

    @property
    def cores(self) -> tuple[NDArray, ...]:
        """The cores, read-only."""
        return tuple(core if n == self.position else core[:, :, 0] for n, core in enumerate(self._matrix.cores))

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of each vector."""
        return self._matrix.row_shape

    @property
    def ranks(self) -> tuple[int, ...]:
        """R_0 to R_N, which all the vectors share."""
        return self._matrix.ranks

    @property
    def dtype(self) -> np.dtype:
        """float64 or complex128."""
        return self._matrix.dtype

    @property
    def storage(self) -> int:
        """The numbers that the cores hold."""
        return self._matrix.storage

    def __len__(self) -> int:
        return self._matrix.shape[1]

    def __getitem__(self, k: int) -> TT:
        """Vector k, at the block's ranks; `round` finds its own."""
        k = as_position(k, len(self), "the vector's number")
        return TT([core[:, :, k] if core.ndim == 4 else core for core in self.cores])

    def __iter__(self) -> Iterator[TT]:
        return (self[k] for k in range(len(self)))

    def __repr__(self) -> str:
        return (
            f"BlockTT(k={len(self)}, shape={brief(self.shape)}, ranks={brief(self.ranks)}, "
            f"storage={self.storage}, dtype={self.dtype})"
        )

    def _repr_svg_(self) -> str:
        return self._matrix.diagram().svg

    def as_matrix(self) -> TTMatrix:
        """The vectors as the columns of a TTMatrix, whose col_shape is K at the block core and 1 elsewhere.

        >>> ttref.BlockTT([np.ones((1, 2, 3)), np.ones((3, 4, 5, 1))]).as_matrix().col_shape
        (1, 5)
        """
        return self._matrix

    def to_dense(self) -> NDArray:
        """The (size, K) matrix. O(size K R).

        >>> ttref.BlockTT([np.ones((1, 2, 3)), np.ones((3, 4, 5, 1))]).to_dense().shape
        (8, 5)
        """
        return self._matrix.to_dense()

    def move(self, position: Any) -> BlockTT:
        """The same vectors with the block core elsewhere (Fig 27). Ranks on the way can grow by a factor K.

        One SVD for each step.

        >>> ttref.BlockTT([np.ones((1, 2, 3)), np.ones((3, 4, 5, 1))]).move(0).position
        0
        """
        position = as_position(position, len(self.shape), "position")
        cores, exponent = self._matrix.orthogonalize(self.position)._scaled_cores()
        start, end, rightwards = self.position, position, position > self.position
        if rightwards:
            cores, start, end = mirror(cores), len(cores) - 1 - start, len(cores) - 1 - end
        for n in range(start, end, -1):
            left, size, count, right = cores[n].shape
            rows = cores[n].transpose(0, 2, 1, 3).copy().reshape(left * count, size * right)
            lower, q, _ = split(rows, (NOISE * np.linalg.norm(rows)) ** 2, ALL)
            cores[n - 1] = np.tensordot(cores[n - 1][:, :, 0], lower.reshape(left, count, -1), 1)
            cores[n] = q.reshape(-1, size, 1, right)
        moved = TTMatrix._from_scaled(mirror(cores) if rightwards else cores, exponent)
        return BlockTT.from_matrix(moved, position)
