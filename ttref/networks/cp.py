"""CP by alternating least squares, and sums of Kronecker products."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ttref.fast.checks import as_accuracy, as_integer, as_rng, as_shape, as_tensor, check_dense_size, working_dtype
from ttref.fast.digits import fold, unfold
from ttref.fast.evaluation import unscaled
from ttref.fast.threads import run_all, serial_blas, spans, thread_count
from ttref.fast.trains import TT
from ttref.networks.contraction import Tensor
from ttref.networks.models import CP
from ttref.networks.tucker import hosvd

_EXACT = 1e-14
_GRAM_RESOLUTION = 1e-4  # above this, inner products give a relative error to eight digits
_BLOCK_ENTRIES = 1 << 16

Rows = list[NDArray]  # a factor (R, I) for each mode


def _khatri_rao(factors: Rows, rank: int) -> NDArray:
    return reduce(lambda a, b: (a[:, :, None] * b[:, None]).reshape(rank, -1), factors, np.ones((rank, 1)))


class Fit:
    """An array as a matrix, whose rows are its first `cut` modes. One product with it serves a whole half."""

    def __init__(self, array: NDArray) -> None:
        heads = np.cumprod([1, *array.shape])
        self.cut = int((heads + array.size // heads).argmin())
        self.matrix = array.reshape(heads[self.cut], -1)
        self.norm2 = float(np.vdot(array, array).real)

    def _blocks(self, work: Any, rank: int) -> list[Any]:
        threads = thread_count(2.0 * self.matrix.size * rank)
        height = max(_BLOCK_ENTRIES // self.matrix.shape[1], 64, len(self.matrix) // 64)
        return run_all(work, spans(len(self.matrix), height), threads)

    def error(self, factors: Rows) -> float:
        rank = len(factors[0])
        left, right = _khatri_rao(factors[: self.cut], rank).T, _khatri_rao(factors[self.cut :], rank)
        parts = self._blocks(lambda rows: np.linalg.norm(self.matrix[rows] - left[rows] @ right), rank)
        return math.hypot(*parts) / math.sqrt(self.norm2)

    def sweep(self, factors: Rows) -> tuple[Rows, float]:
        """Solve for each factor in turn. Returns the new ones, all but the last with unit rows, and the error."""
        factors, rank, cut = list(factors), len(factors[0]), self.cut
        grams = [factor @ factor.conj().T for factor in factors]
        for first, end in ((0, cut), (cut, len(factors)))[not cut :]:
            others = _khatri_rao(factors[:first] + factors[end:], rank).conj()
            if end == cut:
                half = np.hstack(self._blocks(lambda rows, k=others: k @ self.matrix[rows].T, rank))
            else:
                half = reduce(np.add, self._blocks(lambda rows, k=others: k[:, rows] @ self.matrix[rows], rank))
            for n in range(first, end):
                half = half.reshape(rank, factors[n].shape[1], -1)
                wanted = np.matvec(half, _khatri_rao(factors[n + 1 : end], rank).conj())
                gram = reduce(np.multiply, grams[:n] + grams[n + 1 :], np.ones((rank, rank))).T
                # A step from the old factor, so that the ridge, which only guards the solve, biases nothing.
                ridge = 1e-14 * (np.trace(gram).real or 1.0) * np.eye(rank)
                factor = factors[n] + np.linalg.solve(gram + ridge, wanted - gram @ factors[n])
                if n < len(factors) - 1:
                    lengths = np.linalg.norm(factor, axis=1, keepdims=True) + 1e-150
                    factor, factors[-1] = factor / lengths, factors[-1] * lengths
                    grams[-1] = grams[-1] * lengths * lengths.T
                    half = half * lengths[:, :, None] if end == cut else half
                factors[n], grams[n] = factor, factor @ factor.conj().T
                half = np.vecmat(factor, half)
        error2 = 1 - (2 * np.vdot(factor, wanted) - np.vdot(factor, gram @ factor)).real / self.norm2
        size2 = np.vdot(factor, factor).real / self.norm2
        return factors, math.sqrt(error2) if error2 > _GRAM_RESOLUTION**2 * size2 else self.error(factors)

    def converge(self, factors: Rows, tolerance: float, max_sweeps: int) -> Rows:
        """Sweep until the error stops falling. Each sweep starts beyond the last, for as long as that pays."""
        error, start, reach = math.inf, factors, 0.5
        for _ in range(max_sweeps):
            new, new_error = self.sweep(start)
            gain, was_plain = error - new_error, start is factors
            if gain > 0:
                start = [a + reach * (a - b) for a, b in zip(new, factors)] if error < math.inf else new
                factors, error, reach = new, new_error, min(1.1 * reach, 1.0)
            if gain <= tolerance * error or error < _EXACT:
                if was_plain or error < _EXACT:
                    break
                start, reach = factors, reach / 1.5
        return factors


def cp_als(array: ArrayLike, rank: int, *, tolerance: float = 1e-6, max_sweeps: int = 500, rng: Any = None) -> CP:
    """A CP model of `rank` terms by alternating least squares, with its measured `.error`. O(size R) a sweep.

    It fits the core of an HOSVD first, and then the array, each until a sweep gains less than `tolerance` times the
    error, or for `max_sweeps`. No error is promised: a fit can stop at a local minimum, and a best one need not exist.

    >>> x = ttref.networks.cp_als(np.fromfunction(lambda i, j, k: 2.0 ** (i + j + k) + (-1) ** k, (3, 4, 5)), 2)
    >>> x.error < 1e-12, x.factors[2].shape
    (True, (5, 2))
    """
    array, rank, rng = as_tensor(array, "array"), as_integer(rank, "rank", 1), as_rng(rng)
    limits = as_accuracy(tolerance, None, "auto").rtol, as_integer(max_sweeps, "max_sweeps", 1)
    check_dense_size(rank * max(rank, array.size // max(array.shape)), f"the work arrays for rank {rank}")
    small = hosvd(array, max_rank=rank + 2)
    core, _, exponent = Tensor(small.core, ()).tamed()
    if not core.any():
        return CP(np.zeros(rank), [np.zeros((size, rank)) for size in array.shape])
    with serial_blas():
        starts = [0.01 * rng.standard_normal((rank, size)).astype(core.dtype) for size in core.shape]
        for start in starts:  # near the leading singular vectors, and at random where those run out
            start += np.eye(*start.shape)
            start /= np.linalg.norm(start, axis=1, keepdims=True)
        starts[-1] *= np.linalg.norm(core)
        factors = [f @ basis.T for f, basis in zip(Fit(core).converge(starts, *limits), small.factors)]
        whole = Fit(unscaled(np.ascontiguousarray(array, working_dtype(array)), -exponent))
        factors = whole.converge(factors, *limits) if small.error > _EXACT else factors
        error = whole.error(factors)
    lengths = [np.linalg.norm(factor, axis=1) for factor in factors]
    order = np.argsort(-(weights := np.prod(lengths, axis=0)), kind="stable")
    units = [(factor.T / np.where(length > 0, length, 1))[:, order] for factor, length in zip(factors, lengths)]
    return CP(unscaled(weights[order], exponent), units, error=error)


@dataclass(frozen=True, eq=False)
class KroneckerSum:
    """The sum over r of kron(blocks[0][r], blocks[1][r], ...), and its relative Frobenius error.

    >>> x = ttref.networks.kronecker_sum(np.eye(6), [(2, 2), (3, 3)])
    >>> len(x.blocks[0]), x.error < 1e-12
    (1, True)
    """

    blocks: tuple[NDArray, ...] = field(repr=False)
    error: float = 0.0

    def to_dense(self) -> NDArray:
        """The full array. O(size R).

        >>> np.allclose(ttref.networks.kronecker_sum(np.eye(6), [(2, 2), (3, 3)]).to_dense(), np.eye(6))
        True
        """
        shapes = np.array([block.shape[1:] for block in self.blocks])
        terms = CP(np.ones(len(self.blocks[0])), [block.reshape(len(block), -1).T for block in self.blocks])
        return unfold(terms.to_dense().reshape(shapes.ravel()), _axes(shapes), tuple(shapes.prod(axis=0).tolist()))


def _axes(shapes: NDArray) -> tuple[int, ...]:
    return tuple(range(shapes.shape[1])) * len(shapes)


def kronecker_sum(
    array: ArrayLike, shapes: Sequence[Sequence[int]], *, rtol: float | None = None, rank: int | None = None
) -> KroneckerSum:
    """An array as a sum of Kronecker products of blocks with these shapes (section IV). O(size R).

    Two blocks a term take one SVD, so `rtol` is a promise unless `rank` binds. More take `cp_als`, and need `rank`.

    >>> matrix = np.kron(np.eye(3), np.ones((2, 4)))
    >>> [block.shape for block in ttref.networks.kronecker_sum(matrix, [(3, 3), (2, 4)]).blocks]
    [(1, 3, 3), (1, 2, 4)]
    """
    array, shapes = as_tensor(array, "array"), [as_shape(shape, "shapes") for shape in shapes]
    if {len(shape) for shape in shapes} != {array.ndim} or tuple(map(math.prod, zip(*shapes))) != array.shape:
        raise ValueError(f"shapes {shapes} must multiply, axis by axis, to the array's {array.shape}")
    table = np.array(shapes)
    folded = fold(array, tuple(table.ravel().tolist()), _axes(table)).reshape(table.prod(axis=1))
    if len(shapes) == 2:
        train = TT.from_dense(folded, rtol=rtol, max_rank=rank)
        rows, error = [train.cores[0][0].T, train.cores[1][..., 0]], train.error
    elif rank is None or rtol is not None:
        raise ValueError(f"with {len(shapes)} blocks in a term no error can be promised; give rank and not rtol")
    else:
        model = cp_als(folded, rank)
        rows, error = [(model.factors[0] * model.weights).T, *(f.T for f in model.factors[1:])], model.error
    return KroneckerSum(tuple(row.reshape(-1, *shape) for row, shape in zip(rows, shapes)), error)
