"""Checks of users' arguments. Each error names the argument and the cause."""

import numbers
import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_DENSE_ENTRIES = 2**31


def check_dense_size(count: int, what: str) -> None:
    if count > MAX_DENSE_ENTRIES:
        size = f"{count:,}" if count < 10**18 else f"about 2^{count.bit_length() - 1}"
        raise ValueError(f"{what} would have {size} entries; the limit for dense arrays is {MAX_DENSE_ENTRIES:,}")


def as_numeric(array: ArrayLike, name: str) -> NDArray:
    """An array of booleans or numbers, not copied."""
    if np.ma.is_masked(array):
        raise ValueError(f"{name} has masked entries; fill them first")
    try:
        result = np.asarray(array)
    except ValueError as problem:
        raise ValueError(f"{name} is not a rectangular array: {problem}") from None
    if result.dtype.kind not in "biufc":
        raise TypeError(f"{name} must hold numbers, not dtype {result.dtype}")
    return result


def as_tensor(array: ArrayLike, name: str) -> NDArray:
    """`as_numeric`, for an array that is to be decomposed."""
    result = as_numeric(array, name)
    if result.ndim == 0 or result.size == 0:
        raise ValueError(f"{name} has shape {result.shape}; it needs at least one mode, and no empty one")
    return result


def working_dtype(*arrays: Any) -> type[np.float64] | type[np.complex128]:
    return np.complex128 if any(array.dtype.kind == "c" for array in arrays) else np.float64


def as_finite(array: ArrayLike, name: str) -> NDArray:
    """A float64 or complex128 array with no NaN or infinity, copied only to convert it."""
    result = as_numeric(array, name)
    with np.errstate(over="ignore"):
        result = result.astype(working_dtype(result), copy=False)
    if not np.isfinite(result).all():
        raise ValueError(f"{name} contains NaN or infinity")
    return result


def as_scalar(value: Any, name: str, real: bool = False) -> Any:
    number = as_finite(value, name)
    if number.ndim != 0 or (real and number.dtype.kind == "c"):
        raise TypeError(f"{name} must be one {'real ' if real else ''}number, not {value!r}")
    return number.item()


def as_integer(value: Any, name: str, minimum: int | None = None) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or np.ndim(value):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    result = operator.index(value)
    if minimum is not None and result < minimum:
        raise ValueError(f"{name} must be at least {minimum}, not {result}")
    return result


def as_position(value: Any, count: int, name: str) -> int:
    """A position among `count`; negative ones count from the end."""
    position = as_integer(value, name)
    if not -count <= position < count:
        raise IndexError(f"{name} is {position}, out of range for size {count}")
    return position % count


def as_shape(value: Any, name: str) -> tuple[int, ...]:
    if not isinstance(value, Iterable):
        raise TypeError(f"{name} must be a sequence of mode sizes, not {value!r}")
    shape = tuple(as_integer(size, f"each size in {name}", 1) for size in value)
    if not shape:
        raise ValueError(f"{name} must have at least one mode")
    return shape


def as_index(index: ArrayLike, order: int, name: str) -> NDArray:
    array = as_numeric(index, name)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integers, not dtype {array.dtype}")
    if array.ndim != 2 or array.shape[1] != order:
        raise IndexError(f"{name} has shape {array.shape}; it must be (M, {order}), with one column for each mode")
    if array.dtype == np.uint64 and array.max(initial=0) >= 2**63:
        raise IndexError(f"{name} holds {array.max()}, which is out of range")
    return np.ascontiguousarray(array, np.int64)


def check_type(value: Any, kind: type, name: str) -> None:
    if not isinstance(value, kind):
        wanted = "TT or TTMatrix" if kind.__name__ == "Train" else kind.__name__
        raise TypeError(f"{name} must be a {wanted}, not {type(value).__name__}")


def as_rng(rng: Any) -> np.random.Generator:
    """`None` is a fixed seed, so that results repeat."""
    return np.random.default_rng(0 if rng is None else rng)


class Accuracy(NamedTuple):
    """What a compression is asked for, with `rtol` 0 for exact and `max_rank` huge for no cap."""

    rtol: float = 0.0
    max_rank: int = 2**31
    plain: bool = False


def as_accuracy(rtol: float | None, max_rank: int | None, method: str) -> Accuracy:
    if rtol is not None and (isinstance(rtol, bool) or not isinstance(rtol, float | numbers.Real)):
        raise TypeError(f"rtol must be a real number, not {rtol!r}")
    if rtol is not None and not 0 <= rtol < np.inf:
        raise ValueError(f"rtol must be finite and not negative, not {rtol}")
    if method not in ("auto", "svd"):
        raise ValueError(f"method must be 'auto' or 'svd', not {method!r}")
    cap = 2**31 if max_rank is None else min(as_integer(max_rank, "max_rank", 1), 2**31)
    return Accuracy(min(float(rtol or 0), 1.0), cap, method == "svd")
