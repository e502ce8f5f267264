"""Tensors (10)-(15) and matrices (17)-(20) in TT form."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ttref.fast import decomposition, evaluation
from ttref.fast.base import Train, brief
from ttref.fast.blocks import ac_cores, identity_cores
from ttref.fast.checks import (
    as_accuracy,
    as_index,
    as_numeric,
    as_position,
    as_shape,
    as_tensor,
    check_dense_size,
    check_type,
)
from ttref.fast.digits import unfold
from ttref.fast.packed import tamed, to_number
from ttref.fast.permutation import permute
from ttref.fast.stored import MAX_MEMORY, as_stored
from ttref.fast.streaming import decompose_stored


class TT(Train):
    """A tensor in TT form (10)-(15), from cores of shape (R, I, R'). The first mode is the slowest, as in C order.

    >>> x = ttref.TT([np.ones((1, 2, 3)), np.ones((3, 4, 1))])
    >>> x.shape, x.ndim, x.ranks, x.size, x.storage, x.dtype, x.error, x.cores[1].shape
    ((2, 4), 2, (1, 3, 1), 8, 18, dtype('float64'), 0.0, (3, 4, 1))
    """

    _AXES = "(R, I, R')"
    __iter__ = None  # indexing alone would make `list(x)` walk the first mode

    @classmethod
    def from_dense(
        cls,
        array: ArrayLike,
        *,
        rtol: float | None = None,
        max_rank: int | None = None,
        method: str = "auto",
        rng: Any = None,
        max_memory: int = MAX_MEMORY,
    ) -> Self:
        """TT-SVD of an array, within relative Frobenius error `rtol` unless `max_rank` binds. O(size * R).

        A memory-mapped, HDF5, Zarr or Dask array is read in blocks, in a few passes, within `max_memory` bytes.

        >>> ttref.TT.from_dense(np.arange(24).reshape(2, 3, 4), rtol=1e-10).ranks
        (1, 2, 2, 1)
        """
        accuracy = as_accuracy(rtol, max_rank, method)
        if (stored := as_stored(array, max_memory)) is not None:
            shape = stored.array.shape
            packed, error = decompose_stored(stored, shape, tuple(range(len(shape))), accuracy, rng)
        else:
            array = as_tensor(array, "array")
            shape, (packed, error) = array.shape, decomposition.decompose(array, accuracy, rng)
        return cls._wrap(packed, (shape,), error)

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of each mode."""
        return self._modes[0]

    @property
    def ndim(self) -> int:
        """The order N."""
        return len(self.shape)

    def to_dense(self) -> NDArray:
        """The full array (12). O(size * R).

        >>> ttref.gallery.polynomial(2, [0, 4]).to_dense().round(9)
        array([[0., 1.],
               [2., 3.]])
        """
        return evaluation.to_dense(self._packed).reshape(self.shape)

    def entries(self, index: ArrayLike) -> NDArray:
        """The entries (11) at the rows of `index`, which is (M, N). At most O(M N R^2).

        >>> ttref.TT.from_dense([[1, 2], [3, 4]]).entries([[0, 1], [1, 1]]).round(9)
        array([2., 4.])
        """
        return evaluation.entries(self._packed, as_index(index, self.ndim, "index"))

    def __getitem__(self, key: Any) -> Any:
        """An entry, or the train of the modes that are sliced. Modes left out at the end are kept whole."""
        keys = list(key) if isinstance(key, tuple) else [key]
        gap = next((n for n, part in enumerate(keys) if part is Ellipsis), len(keys))
        del keys[gap : gap + 1]
        if len(keys) > self.ndim:
            raise IndexError(f"{len(keys)} indices were given for a train of order {self.ndim}")
        keys[gap:gap] = [slice(None)] * (self.ndim - len(keys))
        kept = [isinstance(part, slice) for part in keys]
        for n, size in enumerate(self.shape):
            if not kept[n]:
                keys[n] = as_position(keys[n], size, f"the index of mode {n}")
            elif not range(size)[keys[n]]:
                raise IndexError(f"the slice of mode {n} is empty")
        if not any(kept):
            return evaluation.entries(self._packed, np.array([keys]))[0].item()
        cores, exponent = self._scaled_cores()
        cores = [core[:, part if keep else slice(part, part + 1)] for core, part, keep in zip(cores, keys, kept)]
        return TT._from_scaled(cores, exponent)._without_modes([not keep for keep in kept])

    def _without_modes(self, dropped: Sequence[bool]) -> TT:
        """Multiply the marked cores, of mode size 1, into their neighbours."""
        cores, exponent = self._scaled_cores()
        first = list(dropped).index(False)
        result = [cores[first]]
        for core in reversed(cores[:first]):
            result[0] = np.tensordot(core[:, 0], result[0], 1)
        for core, drop in zip(cores[first + 1 :], dropped[first + 1 :]):
            result.append(result.pop() @ core[:, 0] if drop else core)
        return TT._from_scaled(result, exponent)

    def transpose(
        self,
        axes: Sequence[int] | None = None,
        *,
        rtol: float | None = None,
        max_rank: int | None = None,
        method: str = "auto",
    ) -> TT:
        """The modes permuted as by `np.transpose`, by swapping neighbours. Ranks can grow; O(I^3 R^3) a swap.

        >>> ttref.gallery.ones([2, 3, 4]).transpose([2, 0, 1]).shape
        (4, 2, 3)
        """
        order = list(range(self.ndim))[::-1] if axes is None else [as_position(n, self.ndim, "axes") for n in axes]
        if sorted(order) != list(range(self.ndim)):
            raise ValueError(f"axes must name each of the {self.ndim} modes once, not {brief(order)}")
        packed, error = permute(self._packed, order, as_accuracy(rtol, max_rank, method))
        return TT._wrap(packed, (tuple(self.shape[n] for n in order),), error)


def _matching_shapes(row_shape: Any, col_shape: Any) -> tuple[tuple[int, ...], tuple[int, ...]]:
    rows, columns = as_shape(row_shape, "row_shape"), as_shape(col_shape, "col_shape")
    if len(rows) != len(columns):
        raise ValueError(f"row_shape has {len(rows)} modes and col_shape {len(columns)}; pad the shorter with ones")
    return rows, columns


class TTMatrix(Train):
    """A matrix in TT form (17)-(20), from cores of shape (P, I, J, P'), with I for rows and J for columns.

    >>> A = ttref.TTMatrix([np.ones((1, 2, 3, 2)), np.ones((2, 4, 5, 1))])
    >>> A.shape, A.row_shape, A.col_shape, A.T.shape, A.H.shape
    ((8, 15), (2, 4), (3, 5), (15, 8), (15, 8))
    """

    _AXES = "(P, I, J, P')"

    @classmethod
    def from_dense(
        cls,
        matrix: ArrayLike,
        row_shape: Sequence[int],
        col_shape: Sequence[int],
        *,
        rtol: float | None = None,
        max_rank: int | None = None,
        method: str = "auto",
        rng: Any = None,
    ) -> Self:
        """TT-SVD of a matrix whose row and column indices are split into these modes. O(size * P).

        >>> ttref.TTMatrix.from_dense(np.kron(np.eye(2), np.ones((3, 4))), (2, 3), (2, 4)).ranks
        (1, 1, 1)
        """
        accuracy, matrix = as_accuracy(rtol, max_rank, method), as_numeric(matrix, "matrix")
        modes = rows, columns = _matching_shapes(row_shape, col_shape)
        if matrix.shape != (wanted := (math.prod(rows), math.prod(columns))):
            raise ValueError(f"matrix has shape {matrix.shape}, but row_shape and col_shape give {wanted}")
        packed, error = decomposition.decompose_matrix(matrix, rows, columns, accuracy, rng)
        return cls._wrap(packed, modes, error)

    @classmethod
    def from_tt(cls, x: TT, row_shape: Sequence[int], col_shape: Sequence[int]) -> Self:
        """The matrix whose modes (I, J) are those of x, split. The inverse of `as_tt`. O(N).

        >>> ttref.TTMatrix.from_tt(ttref.gallery.ones([6, 4]), (2, 2), (3, 2)).shape
        (4, 6)
        """
        check_type(x, TT, "x")
        modes = rows, columns = _matching_shapes(row_shape, col_shape)
        if x.shape != tuple(i * j for i, j in zip(rows, columns)):
            raise ValueError(f"x has shape {brief(x.shape)}, which is not row_shape times col_shape, mode by mode")
        return cls._wrap(x._packed, modes, x.error)

    @classmethod
    def eye(cls, shape: Sequence[int]) -> Self:
        """The identity, of rank 1. O(N I^2).

        >>> ttref.TTMatrix.eye([2] * 10).shape
        (1024, 1024)
        """
        return cls(identity_cores(as_shape(shape, "shape")))

    @classmethod
    def diag(cls, x: TT) -> Self:
        """The matrix with x on its diagonal, at x's ranks. O(N I^2 R^2).

        >>> ttref.TTMatrix.diag(ttref.TT.from_dense([2, 3])).to_dense().round(9)
        array([[2., 0.],
               [0., 3.]])
        """
        check_type(x, TT, "x")
        cores, exponent = x._scaled_cores()
        check_dense_size(sum(core.size * core.shape[1] for core in cores), "the cores of the diagonal matrix")
        return cls._from_scaled([core[:, :, None] * np.eye(core.shape[1])[:, :, None] for core in cores], exponent)

    @property
    def row_shape(self) -> tuple[int, ...]:
        """The sizes I of the row modes."""
        return self._modes[0]

    @property
    def col_shape(self) -> tuple[int, ...]:
        """The sizes J of the column modes."""
        return self._modes[1]

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns, exactly."""
        return math.prod(self.row_shape), math.prod(self.col_shape)

    @property
    def T(self) -> Self:
        """The transpose, at the same ranks."""
        cores, exponent = self._scaled_cores()
        return self._from_scaled([core.swapaxes(1, 2) for core in cores], exponent)

    @property
    def H(self) -> Self:
        """The conjugate transpose, at the same ranks."""
        return self.T.conj()

    def as_tt(self) -> TT:
        """The same numbers as a tensor with modes I J (19). O(N).

        >>> ttref.TTMatrix.eye([2, 3]).as_tt().shape
        (4, 9)
        """
        return TT._wrap(self._packed, (tuple(self._packed.layout[:, 2].tolist()),), self.error)

    def diagonal(self) -> TT:
        """The diagonal, at the same ranks. O(N I P^2).

        >>> ttref.gallery.laplacian([3]).diagonal().to_dense()
        array([2., 2., 2.])
        """
        if self.row_shape != self.col_shape:
            raise ValueError(f"a diagonal or trace needs row_shape equal to col_shape, not {self._describe_shape()}")
        cores, exponent = self._scaled_cores()
        return TT._from_scaled([np.einsum("piiq->piq", core) for core in cores], exponent)

    def trace(self) -> Any:
        """The sum of the diagonal. O(N I P^2).

        >>> ttref.TTMatrix.eye([2] * 10).trace()
        1024.0
        """
        return to_number(*self.diagonal()._scaled_sum(), "the trace")

    def to_dense(self) -> NDArray:
        """The full 2-D matrix (20). O(size * P).

        >>> ttref.gallery.laplacian([2]).to_dense()
        array([[ 2., -1.],
               [-1.,  2.]])
        """
        paired = evaluation.to_dense(self._packed)
        sizes = [size for pair in zip(*self._modes) for size in pair]
        sides = [n % 2 for n, size in enumerate(sizes) if size > 1]  # NumPy allows only 64 axes
        return unfold(paired.reshape([1, *(size for size in sizes if size > 1)]), (0, *sides), self.shape)

    def entries(self, rows: ArrayLike, cols: ArrayLike) -> NDArray:
        """The entries (18) at the multi-indices in `rows` and `cols`, each (M, N). At most O(M N P^2).

        >>> ttref.TTMatrix.eye([2, 3]).entries([[1, 2], [1, 2]], [[1, 2], [0, 2]])
        array([1., 0.])
        """
        sides = (rows, self.row_shape, "rows"), (cols, self.col_shape, "cols")
        parts = [evaluation.wrapped(as_index(at, len(shape), name), np.array(shape), name) for at, shape, name in sides]
        if len(parts[0]) != len(parts[1]):
            raise ValueError(f"rows has {len(parts[0])} indices, but cols has {len(parts[1])}")
        return evaluation.entries(self._packed, parts[0] * self.col_shape + parts[1])

    def _check_operand(self, other: Train, name: str) -> None:
        check_type(other, Train, name)
        if self.col_shape != other._modes[0]:
            raise ValueError(
                f"shapes do not match: the matrix has col_shape {brief(self.col_shape)}, "
                f"but {name} has shape {other._describe_shape()}"
            )

    def __matmul__[SomeTrain: Train](self, other: SomeTrain) -> SomeTrain:
        """The exact product (25), (26); ranks multiply."""
        if not isinstance(other, Train):
            return NotImplemented
        self._check_operand(other, "the second factor")
        name = "the cores of the exact product (ttref.matmul compresses it instead)"
        product = ac_cores(self._packed, other._packed, self.col_shape, name)
        return other._wrap(tamed(product), (self.row_shape, *other._modes[1:]))
