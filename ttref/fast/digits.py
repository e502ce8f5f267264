"""Indices split into digits. Mode n of a folded array is a digit of axis `axes[n]`, the more significant first."""

import math

import numpy as np

from ttref.fast.checks import check_dense_size

_TILE = 4096  # entries
_MAX_GROWTH = 1.25  # padded over original size, for several axes; one axis alone stays below 2
_MAX_CHANNELS = 4  # an axis this short holds colours or components, not positions
_MAX_ASPECT = 8  # beyond it, a matrix is more likely a table than a picture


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


def layout(shape: tuple[int, ...], q: int, interleave: bool | None) -> tuple[tuple[int, ...], tuple[int, ...]]:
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


def spanned(modes: tuple[int, ...], axes: tuple[int, ...], ndim: int) -> tuple[int, ...]:
    """The length that the digits of each axis span."""
    return tuple(math.prod(size for size, owner in zip(modes, axes) if owner == axis) for axis in range(ndim))


def _untangled(modes: tuple[int, ...], axes: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray | None]:
    """The modes with the last few sorted by axis, and how that permutes the entries of a tile of those few.

    NumPy transposes modes of size 2 at a crawl; so it moves whole runs, and a lookup does the rest inside each tile.
    """
    cut = int((np.cumprod(modes[::-1], dtype=float) > _TILE).sum())
    inner = np.argsort(axes[cut:], kind="stable")
    if list(axes[cut:]) == sorted(axes[cut:]):
        return np.arange(len(modes)), None
    positions = np.arange(math.prod(modes[cut:])).reshape(modes[cut:])
    return np.append(np.arange(cut), cut + inner), positions.transpose(inner).ravel()


def fold(array: np.ndarray, modes: tuple[int, ...], axes: tuple[int, ...]) -> np.ndarray:
    """An array padded with zeros and reordered into these modes."""
    array = np.atleast_1d(array)
    spans = spanned(modes, axes, array.ndim)
    if spans != array.shape:
        check_dense_size(math.prod(spans), "the padded array")
        array = np.pad(array, [(0, span - length) for span, length in zip(spans, array.shape)])
    by_axis, (order, lookup) = np.argsort(axes, kind="stable"), _untangled(modes, axes)
    array = np.ascontiguousarray(array.reshape([modes[n] for n in by_axis]).transpose(np.argsort(by_axis)[order]))
    return (
        array
        if lookup is None
        else array.reshape(-1, len(lookup)).take(lookup.argsort(), 1, mode="clip").reshape(modes)
    )


def unfold(folded: np.ndarray, axes: tuple[int, ...], shape: tuple[int, ...]) -> np.ndarray:
    """The inverse of `fold`."""
    modes, (order, lookup) = folded.shape, _untangled(folded.shape, axes)
    if lookup is not None:
        folded = folded.reshape(-1, len(lookup)).take(lookup, 1, mode="clip").reshape([modes[n] for n in order])
    padded = folded.transpose(np.argsort(np.take(axes, order), kind="stable")).reshape(spanned(modes, axes, len(shape)))
    return np.ascontiguousarray(padded[tuple(map(slice, shape))])
