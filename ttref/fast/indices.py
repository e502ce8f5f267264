"""Multi-indices, (1) and (2), exact however large the tensor is."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .checks import as_shape


def ravel_index(index: ArrayLike, shape: Sequence[int], order: str = "C") -> Any:
    """The flat index: (2), last index fastest, or with order="F" (1), first index fastest. O(M N).

    One multi-index gives an int. An (M, N) batch gives M of them: int64, or Python ints if the size needs more.

    >>> ttref.ravel_index([1, 0, 2], (2, 3, 4))
    14
    """
    shape = as_shape(shape, "shape")
    digits = _integers(index, "index")
    if digits.ndim not in (1, 2) or digits.shape[-1] != len(shape):
        raise ValueError(f"index must have shape ({len(shape)},) or (M, {len(shape)}), not {digits.shape}")
    batch = np.atleast_2d(digits)
    flat: np.ndarray = np.zeros(len(batch), _dtype_for(shape))
    for n in _slowest_first(shape, order):
        _check_range(batch[:, n], shape[n], f"index in mode {n}")
        flat = flat * shape[n] + batch[:, n].astype(flat.dtype)
    return flat if digits.ndim == 2 else int(flat[0])


def unravel_index(flat: ArrayLike, shape: Sequence[int], order: str = "C") -> Any:
    """The inverse of `ravel_index`: a tuple for one flat index, an (M, N) array for M of them. O(M N).

    >>> ttref.unravel_index(14, (2, 3, 4))
    (1, 0, 2)
    """
    shape = as_shape(shape, "shape")
    given = _integers(flat, "flat")
    if given.ndim > 1:
        raise ValueError(f"flat must be one integer or a 1-D batch, not of shape {given.shape}")
    _check_range(given.reshape(-1), prod(shape), "flat index")
    rest: np.ndarray = given.reshape(-1).astype(_dtype_for(shape))
    index: np.ndarray = np.empty((len(rest), len(shape)), _dtype_for([max(shape)]))
    for n in reversed(_slowest_first(shape, order)):
        index[:, n] = rest % shape[n]
        rest //= shape[n]
    return index if given.ndim else tuple(index[0].tolist())


def _slowest_first(shape: Sequence[int], order: str) -> range:
    if order not in ("C", "F"):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    return range(len(shape))[:: 1 if order == "C" else -1]


def _dtype_for(shape: Sequence[int]) -> type:
    return np.int64 if prod(shape) < 2**63 else object


def _integers(values: ArrayLike, name: str) -> np.ndarray:
    if isinstance(values, np.ndarray) and values.dtype.kind in "iu":
        return values
    # Left to itself, NumPy turns a list that holds both 1 and 2**63 into floats.
    array = np.array(values, dtype=object)
    for value in array.flat:
        if isinstance(value, bool) or not isinstance(value, int | np.integer):
            raise TypeError(f"{name} must hold integers, in rows of equal length, not {type(value).__name__}")
    return np.array([int(value) for value in array.flat], dtype=object).reshape(array.shape)


def _check_range(values: np.ndarray, size: int, what: str) -> None:
    for extreme in (values.min(initial=0), values.max(initial=0)):
        if not 0 <= int(extreme) < size:
            raise IndexError(f"{what} is {extreme}, outside 0..{size - 1}")
