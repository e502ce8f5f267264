"""Quantization: each index is split into digits of base q, and the digits become the modes of a train."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy.linalg
from numpy.typing import ArrayLike

from ttref.fast import evaluation
from ttref.fast.checks import as_accuracy, as_integer, as_numeric, working_dtype
from ttref.fast.digits import fold, layout, spanned, unfold
from ttref.fast.packed import magnitude
from ttref.fast.stored import MAX_MEMORY, Stored, Tiling, Window, as_stored
from ttref.fast.streaming import decompose_stored
from ttref.fast.trains import TT

_RETRIES = 2


@dataclass(frozen=True, eq=False, repr=False)
class Quantized:
    """An array of shape `shape`, held as the train of its digits.

    Mode n of `train` is a digit of the index along axis `axes[n]`, and each axis has its digits in order, most
    significant first. Indices past the end of an axis are padding. `error` is the relative Frobenius error
    against the original array, padding left out.

    >>> x = ttref.quantize(np.ones((4, 7)))
    >>> x.shape, x.padded_shape, x.train.shape
    ((4, 7), (4, 8), (2, 2, 2, 2, 2))
    """

    train: TT
    shape: tuple[int, ...]
    axes: tuple[int, ...]
    error: float = 0.0

    def __post_init__(self) -> None:
        if len(self.axes) != self.train.ndim or not all(0 <= axis < len(self._lengths) for axis in self.axes):
            raise ValueError(f"axes {self.axes} must name an axis of {self.shape} for each of {self.train.ndim} modes")
        if not all(1 <= length <= padded for length, padded in zip(self._lengths, self.padded_shape)):
            raise ValueError(f"shape {self.shape} does not fit in the train's {self.padded_shape}")

    @property
    def _lengths(self) -> tuple[int, ...]:
        return self.shape or (1,)

    @property
    def padded_shape(self) -> tuple[int, ...]:
        """The lengths that the digits span."""
        return spanned(self.train.shape, self.axes, len(self._lengths))

    def to_dense(self) -> np.ndarray:
        """The array in its original shape. The cost is that of `train.to_dense()` and one copy.

        >>> ttref.quantize(np.arange(5.0)).to_dense().round(9) + 0
        array([0., 1., 2., 3., 4.])
        """
        return unfold(self.train.to_dense(), self.axes, self._lengths).reshape(self.shape)

    def slabs(self) -> Iterator[np.ndarray]:
        """The entries in C order, as flat pieces of a few million. For arrays larger than memory.

        >>> sum(slab.size for slab in ttref.quantize(np.ones((4, 7))).slabs())
        28
        """
        expansion = Expansion.of(self)
        for window in expansion.tiling.slabs():
            yield expansion.block(window).ravel()

    def fold(self, array: ArrayLike) -> np.ndarray:
        """Pad and reorder an array of this shape into the shape of `train`, in at most two copies.

        >>> ttref.quantize(np.ones(8)).fold(np.arange(8.0)).shape
        (2, 2, 2)
        """
        array = as_numeric(array, "array")
        if array.shape != self.shape:
            raise ValueError(f"array has shape {array.shape}, not {self.shape}")
        return fold(array, self.train.shape, self.axes)

    def __repr__(self) -> str:
        return (
            f"Quantized(shape={self.shape}, modes={self.train.ndim}, max rank={max(self.train.ranks)}, "
            f"storage={self.train.storage}, error={self.error:.3g})"
        )


class Expansion(NamedTuple):
    """A train as left[row of each axis, r] right[r, tile], from which any block of its array is one product."""

    tiling: Tiling
    left: np.ndarray
    right: np.ndarray
    exponent: int

    @classmethod
    def of(cls, x: Quantized) -> Expansion:
        modes, packed = x.train.shape, x.train._packed
        if len(modes) == 1:
            left, right, exponent, cut = packed.data.reshape(-1, 1), np.ones((1, 1)), packed.exponent, 1
        else:
            left, right, exponent, cut = evaluation.halves(packed)
        tiling = Tiling(x._lengths, modes, x.axes, cut)
        left = unfold(left.reshape(*modes[:cut], -1), (*x.axes[:cut], len(x._lengths)), (*tiling.rows, len(right)))
        return cls(tiling, left, right, exponent)

    def block(self, window: Window) -> np.ndarray:
        rows = self.left[window]
        values = evaluation.unscaled(rows.reshape(-1, len(self.right)) @ self.right, self.exponent)
        return self.tiling.block(values, window)

    def distances(self, block: np.ndarray, window: Window) -> np.ndarray:
        return _distances(self.block(window), block)


def quantize(
    array: ArrayLike,
    q: int = 2,
    *,
    rtol: float | None = None,
    max_rank: int | None = None,
    interleave: bool | None = None,
    method: str = "auto",
    max_memory: int = MAX_MEMORY,
) -> Quantized:
    """Compress an array of any shape as a quantized tensor train: x[i] = X[i_1, ..., i_L], i = sum i_l q^(L-l).

    `rtol` bounds the relative Frobenius error on `array` itself, and `max_rank` overrides it. Lengths that are
    no power of `q` are padded with zeros. The first digit of an axis takes only the values needed; where the
    padding of several axes would add over 25%, it takes more than `q`, so a colour axis stays one mode of 3.

    With `interleave`, digits of equal weight from all axes are neighbours, after any axes of up to 4 channels;
    without, the axes follow each other. The default interleaves pictures: two long axes within a factor 8.

    The cost is one TT-SVD. A padded or interleaved array gets up to two more, which bring the error near `rtol`.
    A stored array is read in blocks, within `max_memory` bytes, as by `TT.from_dense`.

    >>> x = ttref.quantize(np.sin(np.arange(1024) / 50), rtol=1e-10)
    >>> x.train.ndim, max(x.train.ranks), x.to_dense().shape
    (10, 2, (1024,))
    """
    stored = as_stored(array, max_memory)
    array = as_numeric(array, "array") if stored is None else stored.array
    q = as_integer(q, "q", minimum=2)
    if 0 in array.shape:
        raise ValueError(f"array is empty, with shape {array.shape}")
    if interleave not in (None, True, False):
        raise TypeError(f"interleave must be True, False or None, not {interleave!r}")
    modes, axes = layout(array.shape, q, interleave)
    if stored is not None:
        packed, error = decompose_stored(stored, modes, axes, as_accuracy(rtol, max_rank, method), None)
        result = Quantized(TT._wrap(packed, (modes,), error), array.shape, axes, error)
        return result if result.padded_shape == array.shape else replace(result, error=_measured(result, stored))
    folded = fold(array, modes, axes)

    def compress(tolerance: float | None) -> Quantized:
        train = TT.from_dense(folded, rtol=tolerance, max_rank=max_rank, method=method)
        result = Quantized(train, array.shape, axes, train.error)
        return result if folded.size == array.size else replace(result, error=relative_error(result.to_dense(), array))

    # Zeros add no norm, so this first result keeps the promise.
    first = compress(rtol)
    is_plain_reshape = folded.size == array.size and list(axes) == sorted(axes)
    return _spend_budget(compress, first, rtol) if rtol and not is_plain_reshape else first


def _spend_budget(compress: Callable[[float], Quantized], best: Quantized, rtol: float) -> Quantized:
    """Win back the error that fell on the padding or was never made: ask for more, and keep what is within `rtol`."""
    asked, made = rtol, best.error
    for _ in range(_RETRIES):
        # Far below rtol, the array has low rank and there is little left to cut.
        if not 0.4 * rtol < best.error < 0.98 * rtol:
            break
        asked = min(asked * 0.99 * rtol / made, 0.99)
        trial = compress(asked)
        made = trial.error
        if made <= rtol:
            if trial.train.storage >= best.train.storage:
                break
            best = trial
    return best


def _distances(approximation: np.ndarray, exact: np.ndarray) -> np.ndarray:
    """The norms of the difference and of `exact`, at any scale."""
    exact = np.asarray(exact, working_dtype(exact))
    return np.array([scipy.linalg.norm(part.ravel(), check_finite=False) for part in (approximation - exact, exact)])


def _ratio(distance: float, norm: float) -> float:
    return float(distance / norm) if norm else math.inf if distance else 0.0


def relative_error(approximation: np.ndarray, exact: np.ndarray) -> float:
    """‖approximation − exact‖ / ‖exact‖ in the Frobenius norm, at any scale. It takes three temporary arrays."""
    scale = float(magnitude(approximation).max()) or 1.0
    return _ratio(*_distances(approximation / scale, exact / np.float64(scale)))


def _measured(x: Quantized, stored: Stored) -> float:
    """`relative_error`, in one pass over a stored array."""
    expansion = Expansion.of(x)
    return _ratio(*stored.reduce(expansion.tiling, expansion.distances, lambda a, b: np.hypot(a, b)))
