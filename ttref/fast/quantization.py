"""Quantization: each index is split into digits of base q, and the digits become the modes of a train."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ttref.fast.checks import as_integer, as_numeric, check_dense_size
from ttref.fast.trains import TT

_MAX_GROWTH = 1.25  # padded over original size, for several axes; one axis alone stays below 2
_MAX_CHANNELS = 4  # an axis this short holds colours or components, not positions
_MAX_ASPECT = 8  # beyond it, a matrix is more likely a table than a picture
_RETRIES = 2


@dataclass(frozen=True, eq=False, repr=False)
class Quantized:
    """An array of shape `shape`, held as the train of its digits.

    Mode n of `train` is a digit of the index along axis `axes[n]`, and each axis has its digits in order, most
    significant first. Indices past the end of an axis are padding. `error` is the relative Frobenius error
    against the original array, padding left out.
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
        return _spans(self.train.shape, self.axes, len(self._lengths))

    def to_dense(self) -> np.ndarray:
        """The array in its original shape. The cost is that of `train.to_dense()` and one copy."""
        padded = self.train.to_dense().transpose(np.argsort(self.axes, kind="stable")).reshape(self.padded_shape)
        return np.ascontiguousarray(padded[tuple(map(slice, self._lengths))]).reshape(self.shape)

    def fold(self, array: ArrayLike) -> np.ndarray:
        """Pad and reorder an array of this shape into the shape of `train`, in at most two copies."""
        array = as_numeric(array, "array")
        if array.shape != self.shape:
            raise ValueError(f"array has shape {array.shape}, not {self.shape}")
        return _fold(array, self.train.shape, self.axes)

    def __repr__(self) -> str:
        return (
            f"Quantized(shape={self.shape}, modes={self.train.ndim}, max rank={max(self.train.ranks)}, "
            f"storage={self.train.storage}, error={self.error:.3g})"
        )


def quantize(
    array: ArrayLike,
    q: int = 2,
    *,
    rtol: float | None = None,
    max_rank: int | None = None,
    interleave: bool | None = None,
    method: str = "auto",
) -> Quantized:
    """Compress an array of any shape as a quantized tensor train: x[i] = X[i_1, ..., i_L], i = sum i_l q^(L-l).

    `rtol` bounds the relative Frobenius error on `array` itself, and `max_rank` overrides it. Lengths that are
    no power of `q` are padded with zeros. The first digit of an axis takes only the values needed; where the
    padding of several axes would add over 25%, it takes more than `q`, so a colour axis stays one mode of 3.

    With `interleave`, digits of equal weight from all axes are neighbours, after any axes of up to 4 channels;
    without, the axes follow each other. The default interleaves pictures: two long axes within a factor 8.

    The cost is one TT-SVD. A padded or interleaved array gets up to two more, which bring the error near `rtol`.
    """
    array = as_numeric(array, "array")
    q = as_integer(q, "q", minimum=2)
    if array.size == 0:
        raise ValueError(f"array is empty, with shape {array.shape}")
    if interleave not in (None, True, False):
        raise TypeError(f"interleave must be True, False or None, not {interleave!r}")
    modes, axes = _layout(array.shape, q, interleave)
    folded = _fold(array, modes, axes)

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


def relative_error(approximation: np.ndarray, exact: np.ndarray) -> float:
    """‖approximation − exact‖ / ‖exact‖ in the Frobenius norm, at any scale. It takes two temporary arrays."""
    unit = np.array(exact, dtype=complex if exact.dtype.kind == "c" else float)
    scale = np.abs(unit).max()
    if scale == 0:
        return math.inf if approximation.any() else 0.0
    unit /= scale
    norm = np.linalg.norm(unit)
    return float(np.linalg.norm(approximation / scale - unit) / norm)


def _digits(shape: tuple[int, ...], q: int) -> list[list[int]]:
    """The sizes of each axis's digits, most significant first. An axis of length 1 has none."""

    def split(length: int, count: int) -> list[int]:
        return [-(-length // q ** (count - 1)), *[q] * (count - 1)] if count else []

    digits = [split(length, next(count for count in range(64) if q**count >= length)) for length in shape]
    if sum(length > 1 for length in shape) > 1:
        while math.prod(map(math.prod, digits)) > _MAX_GROWTH * math.prod(shape):
            worst = max(range(len(shape)), key=lambda axis: math.prod(digits[axis]) / shape[axis])
            digits[worst] = split(shape[worst], len(digits[worst]) - 1)
    return digits


def _layout(shape: tuple[int, ...], q: int, interleave: bool | None) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The size of each mode of the train, and the axis whose digit it is."""
    digits = _digits(shape, q)
    modes = [(size, axis, len(sizes) - n) for axis, sizes in enumerate(digits) for n, size in enumerate(sizes)]
    if not modes:
        return (1,), (0,)
    long = {axis: length for axis, length in enumerate(shape) if length > _MAX_CHANNELS or length == max(shape)}
    if interleave is None:
        interleave = len(long) == 2 and max(long.values()) <= _MAX_ASPECT * min(long.values())
    if interleave:
        modes.sort(key=lambda mode: (1, -mode[2]) if mode[1] in long else (0, 0))
    sizes, axes, _ = zip(*modes)
    return sizes, axes


def _spans(modes: tuple[int, ...], axes: tuple[int, ...], ndim: int) -> tuple[int, ...]:
    return tuple(math.prod(size for size, owner in zip(modes, axes) if owner == axis) for axis in range(ndim))


def _fold(array: np.ndarray, modes: tuple[int, ...], axes: tuple[int, ...]) -> np.ndarray:
    array = np.atleast_1d(array)
    spans = _spans(modes, axes, array.ndim)
    if spans != array.shape:
        check_dense_size(math.prod(spans), "the padded array")
        array = np.pad(array, [(0, span - length) for span, length in zip(spans, array.shape)])
    by_axis = np.argsort(axes, kind="stable")
    return np.ascontiguousarray(array.reshape([modes[n] for n in by_axis]).transpose(np.argsort(by_axis)))
