"""The form in which algorithms see a train: one buffer, a well-scaled gauge, and a power of two set aside."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.fast.checks import working_dtype
from ttref.kernels.evaluate import taming_powers


class Packed(NamedTuple):
    """2^exponent times the train whose core n is `data[start:]` with shape (R, I, R'), as in row n of `layout`."""

    data: NDArray
    layout: NDArray
    exponent: int = 0

    def cores(self) -> list[NDArray]:
        data = self.data
        return [data[at : at + r * i * s].reshape(r, i, s) for at, r, i, s in self.layout.tolist()]

    def astype(self, dtype: Any) -> Packed:
        return self if self.data.dtype == dtype else self._replace(data=self.data.astype(dtype))

    def flops(self) -> float:
        """The cost of pushing a square matrix through each core."""
        return 2.0 * self.data.size * int(self.layout[len(self.layout) // 2, 1])


def make_layout(shapes: Any) -> NDArray:
    """The layout of cores of these shapes (R, I, R'), stored one after another."""
    layout = np.zeros((len(shapes), 4), np.int64)
    layout[:, 1:] = shapes
    layout[1:, 0] = layout[:-1, 1:].prod(axis=1).cumsum()
    return layout


def pack(cores: Sequence[NDArray], exponent: int = 0) -> Packed:
    """Copy cores into one buffer, with the physical modes of each merged."""
    shapes = [(core.shape[0], math.prod(core.shape[1:-1]), core.shape[-1]) for core in cores]
    data = np.concatenate(cores, axis=None, dtype=working_dtype(*cores), casting="unsafe")
    return Packed(data, make_layout(shapes), exponent)


def join(*pieces: Packed) -> Packed:
    """Runs of cores, one after another."""
    layout = make_layout(np.concatenate([piece.layout[:, 1:] for piece in pieces]))
    return Packed(np.concatenate([piece.data for piece in pieces]), layout, sum(piece.exponent for piece in pieces))


def mirror(cores: Sequence[NDArray]) -> list[NDArray]:
    """The same cores read from the other end."""
    return [core.swapaxes(0, -1) for core in reversed(cores)]


def ldexp(array: NDArray, exponent: Any) -> NDArray:
    """array * 2^exponent, exactly, for complex arrays too. Overflow gives infinity."""
    exponent = np.clip(exponent, -5000, 5000).astype(np.int32)
    with np.errstate(over="ignore", under="ignore"):
        if array.dtype.kind != "c":
            return np.ldexp(array, exponent)
        result = np.empty(array.shape, array.dtype)
        result.real, result.imag = np.ldexp(array.real, exponent), np.ldexp(array.imag, exponent)
        return result


def magnitude(array: NDArray) -> NDArray:
    """A size for each entry that, unlike a complex modulus, cannot overflow."""
    return np.maximum(abs(array.real), abs(array.imag)) if array.dtype.kind == "c" else abs(array)


def to_number(value: complex, exponent: int, what: str) -> Any:
    """value * 2^exponent as a Python float or complex."""
    try:
        if isinstance(value, complex):
            return complex(math.ldexp(value.real, exponent), math.ldexp(value.imag, exponent))
        return math.ldexp(value, exponent)
    except OverflowError:
        raise OverflowError(f"{what} is beyond float64; scale the train down, or use log_norm for its size") from None


def tamed(x: Packed) -> Packed:
    """The same train in a gauge where squares neither overflow nor vanish. Only powers of two move, so it is exact."""
    drift = np.empty(len(x.layout), np.int64)
    if (count := taming_powers(x.data, x.layout, drift)) == 0:
        return x
    if count > 0:  # a long train whose bonds drift as a whole
        x = Packed(x.data.copy(), x.layout, x.exponent + int(drift.sum()))
        for n in np.flatnonzero(drift).tolist():
            start, left, size, right = x.layout[n].tolist()
            x.data[start : start + left * size * right] *= 2.0 ** -int(drift[n])
        return x
    cores = x.cores()
    if not np.isfinite(x.data).all():
        first = next(n for n, core in enumerate(cores) if not np.isfinite(core).all())
        raise ValueError(f"cores[{first}] contains NaN or infinity")
    # Column a of the left interface has about the norm sizes[a] * 2^powers[a].
    sizes, powers, nothing = np.ones(1), np.zeros(1, np.int64), -(2**60)
    for n, core in enumerate(cores):
        core = core * (sizes > 0)[:, None, None]
        largest = magnitude(core).max(axis=1)
        top = np.where(largest > 0, np.frexp(largest)[1] + powers[:, None], nothing).max(axis=0)
        core = ldexp(core, powers[:, None, None] - top)
        sizes, extra = np.frexp(np.sqrt(sizes**2 @ (abs(core) ** 2).sum(axis=1)))
        cores[n], powers = core * np.ldexp(1.0, -extra), np.where(sizes > 0, top + extra, 0)
    return pack(cores, x.exponent + int(powers[0]) if sizes[0] else 0)


def spread(x: Packed) -> Packed:
    """The same train with its power of two put back: in the first core, or if it is large, over all of them."""
    if x.exponent == 0:
        return x
    cores = x.cores()
    count = 1 if abs(x.exponent) <= 200 else len(cores)
    for n in range(count):
        cores[n] = ldexp(cores[n], (x.exponent + n) // count)
    result = pack(cores)
    if not np.isfinite(result.data).all():
        raise OverflowError("the result is beyond float64, even with its scale spread over the cores")
    return result
