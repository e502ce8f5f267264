"""Vectors with few nonzeros, and the exact search for a train's large entries.

In a right-orthogonal train, the product of the first slices has the norm of all entries that start with those indices.
So whole branches of the index tree can be ruled out at once.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ttref.fast.checks import as_integer, as_scalar, check_dense_size, check_type
from ttref.fast.packed import ldexp
from ttref.fast.trains import TT

_RUN = 48  # entries that go into a train at once
_CHUNK = 2**22  # numbers that are expanded at once


@dataclass(frozen=True, eq=False)
class Sparse:
    """A tensor that is `values` at the rows of `index`, in C order, and exactly zero elsewhere.

    >>> spike = ttref.entries_above(ttref.TT.from_dense([[0, 0], [3, 0]]), 1)
    >>> len(spike), spike.index.tolist(), spike.to_tt().ranks
    (1, [[1, 0]], (1, 1, 1))
    """

    shape: tuple[int, ...]
    index: NDArray = field(repr=False)
    values: NDArray

    def __len__(self) -> int:
        return len(self.values)

    def with_values(self, values: NDArray) -> Sparse:
        """Other values at the same places; zeros are left out. O(M N).

        >>> len(ttref.Sparse((3,), np.array([[0], [1]]), np.ones(2)).with_values(np.array([0, 2.0])))
        1
        """
        return Sparse(self.shape, self.index[values != 0], values[values != 0])

    def to_dense(self) -> NDArray:
        """The full array. O(size).

        >>> ttref.Sparse((3,), np.array([[1]]), np.array([5.0])).to_dense()
        array([0., 5., 0.])
        """
        check_dense_size(math.prod(self.shape), "the dense form")
        array = np.zeros(self.shape, self.values.dtype)
        array[tuple(self.index.T)] = self.values
        return array

    def to_tt(self) -> TT:
        """A train of rank at most M for M entries, whose zeros hold only to rounding. At most O(N I M^3).

        >>> ttref.Sparse((2, 2), np.array([[0, 0], [1, 1]]), np.ones(2)).to_tt().ranks
        (1, 2, 1)
        """
        count = len(self)
        if count == 0:
            return TT([np.zeros((1, size, 1), self.values.dtype) for size in self.shape])
        if count > _RUN and math.prod(self.shape) <= 64 * count * len(self.shape):
            return TT.from_dense(self.to_dense())
        if count > _RUN:
            halves = (slice(count // 2), slice(count // 2, None))
            first, second = (Sparse(self.shape, self.index[half], self.values[half]).to_tt() for half in halves)
            return (first + second).round()
        cores = [np.zeros((count, size, count)) for size in self.shape]
        for core, digits in zip(cores, self.index.T):
            core[np.arange(count), digits, np.arange(count)] = 1
        cores[0] = np.tensordot(self.values, cores[0], 1)[None]
        return TT([*cores[:-1], cores[-1].sum(axis=2, keepdims=True)]).round()


def _search(x: TT, cores: list[NDArray], exponent: int, threshold: float, width: int) -> tuple[Sparse, float]:
    """Follow the `width` largest branches. Returns entries, and the level above which none is missing."""
    rows, level, steps = np.ones((1, 1), x.dtype), float(ldexp(np.array(threshold), -exponent)), []
    for core in cores:
        flat, step = core.reshape(len(core), -1), max(_CHUNK // core[0].size, 1)
        kept, places = rows[:0, :0].reshape(0, core.shape[2]), np.empty(0, np.int64)
        for first in range(0, len(rows), step):
            new = (rows[first : first + step] @ flat).reshape(-1, core.shape[2])
            kept = np.concatenate([kept, new])
            places = np.concatenate([places, first * core.shape[1] + np.arange(len(new))])
            sizes = np.sqrt(np.vecdot(kept, kept).real)
            if len(sizes) > width:
                level = max(level, float(np.partition(sizes, -width - 1)[-width - 1]))
            kept, places = kept[sizes > level], places[sizes > level]
        rows = kept
        steps.append(places)
    index, at = np.empty((len(rows), x.ndim), np.int64), np.arange(len(rows))
    for n in reversed(range(x.ndim)):
        at, index[:, n] = np.divmod(steps[n][at], x.shape[n])
    values = ldexp(rows[:, 0], exponent)
    if not np.isfinite(values).all():
        raise OverflowError("the entries are beyond float64")
    return Sparse(x.shape, index, values), float(ldexp(np.array(level), exponent))


def widening(x: TT, threshold: float, cap: int, advice: str) -> Iterator[tuple[Sparse, float]]:
    """Ever longer lists of x's largest entries, each with the level above which it is complete."""
    cores, exponent = x.orthogonalize(0)._scaled_cores()
    width = min(64, cap)
    while True:
        yield _search(x, cores, exponent, threshold, width)
        if width == cap:
            raise ValueError(f"the search needs more than {cap:,} entries or branches at once; {advice}")
        width = min(8 * width, cap)


def entries_above(x: TT, threshold: float, *, max_count: int = 10**6) -> Sparse:
    """All entries with `abs(x) > threshold`, exact but for rounding, however large x is. For (64)-(70) and (80).

    At most M = ||x||^2 / threshold^2 branches are alive at once, and more than `max_count` is a ValueError.
    O(N I R^2 M).

    >>> peak = ttref.TT([np.array([[[0.01], [1.0]]])] * 40)
    >>> len(ttref.entries_above(peak, 0.005))  # the peak, and its 40 neighbours
    41
    """
    check_type(x, TT, "x")
    if (threshold := as_scalar(threshold, "threshold", real=True)) < 0:
        raise ValueError(f"threshold must not be negative, but is {threshold}")
    lists = widening(x, threshold, as_integer(max_count, "max_count", 1), "raise the threshold or max_count")
    return next(found for found, level in lists if level <= threshold)
