"""Asking a function for entries, each only once; and drawing entries of a train by their size."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttref.fast.checks import as_numeric, working_dtype
from ttref.fast.packed import ldexp, magnitude
from ttref.fast.trains import TT
from ttref.kernels.sampling import new_indices, register

_BATCH = 2**22  # numbers in the index array of one call


class OutOfSamples(Exception):
    pass


class Sampler:
    """A function of multi-indices with a memory. Values come back divided by 2^exponent, which the first ones set."""

    def __init__(self, f: Callable[[NDArray], Any], shape: tuple[int, ...], limit: int) -> None:
        self.f, self.shape, self.limit, self.count = f, shape, limit, 0
        self.exponent: int | None = None
        # A key is the multi-index packed into as many 63-bit words as it needs.
        word, stride, places = 0, 1, []
        for size in shape:
            word, stride = (word + 1, 1) if stride * size >= 2**63 else (word, stride)
            places.append((word, stride))
            stride *= size
        self._strides = np.zeros((len(shape), word + 1), np.int64)
        for n, (word, stride) in enumerate(places):
            self._strides[n, word] = stride
        self._keys, self._values = np.empty((0, word + 1), np.int64), np.empty(0)
        self._grow(2**17 // (word + 1))

    def _grow(self, room: int) -> None:
        keys, values, count = self._keys, self._values, self.count
        self._keys, self._values = np.empty((room, keys.shape[1]), np.int64), np.empty(room, values.dtype)
        self._keys[:count], self._values[:count] = keys[:count], values[:count]
        self._table = np.full(1 << (3 * room // 2).bit_length(), -1, np.int32)
        register(self._keys, 0, self._table, np.empty(count, np.int64))

    def _ask(self, index: NDArray) -> NDArray:
        values = as_numeric(self.f(index.copy()), "the result of f")
        if values.shape not in ((len(index),), (len(index), 1)):
            raise ValueError(f"f must return one value for each of the {len(index)} rows, not shape {values.shape}")
        values = values.astype(working_dtype(values), copy=False).ravel()
        if not np.isfinite(values).all():
            bad = int(np.argmin(np.isfinite(values)))
            raise ValueError(f"f returned {values[bad]} at the index {tuple(index[bad].tolist())}")
        if self.exponent is None and values.any():
            power = math.frexp(magnitude(values).max())[1]
            self.exponent = power * (abs(power) > 300)
        return ldexp(values, -self.exponent) if self.exponent else values

    def _fetch(self, keys: NDArray, indices_of: Callable[[NDArray, int, int], NDArray]) -> NDArray:
        known, places = self.count, np.empty(len(keys), np.int64)
        if known + len(keys) > len(self._keys):
            self._grow(2 * (known + len(keys)))
        self._keys[known : known + len(keys)] = keys
        count = register(self._keys, known, self._table, places)
        if count > self.limit:
            raise OutOfSamples
        if count > known:
            values = self._ask(indices_of(places, known, count))
            self._values = self._values.astype(np.result_type(self._values, values), copy=False)
            self._values[known:count], self.count = values, count
        return self._values[places]

    def at(self, index: NDArray) -> NDArray:
        """The values at the rows of `index`."""

        def new_ones(places: NDArray, known: int, count: int) -> NDArray:
            return index[np.unique(places, return_index=True)[1][known - count :]]

        return self._fetch(index @ self._strides, new_ones)

    def block(self, left: NDArray, right: NDArray) -> NDArray:
        """The values [a, i, b] at a row of `left`, any index of the mode between, and a row of `right`."""
        n = left.shape[1]
        size, strides = self.shape[n], self._strides
        if len(left) > (step := max(_BATCH // (size * len(right) * len(self.shape)), 1)):
            return np.concatenate([self.block(left[a : a + step], right) for a in range(0, len(left), step)])
        left, right = np.ascontiguousarray(left), np.ascontiguousarray(right)
        rows = (left @ strides[:n])[:, None] + np.arange(size)[:, None] * strides[n]
        keys = (rows[:, :, None] + right @ strides[n + 1 :]).reshape(-1, strides.shape[1])
        values = self._fetch(keys, lambda *found: new_indices(left, size, right, *found))
        return values.reshape(len(left), size, len(right))


def drawn_by_size(x: TT, count: int, rng: np.random.Generator) -> NDArray:
    """Multi-indices with probabilities proportional to |x|^2. x is not zero."""
    rows, index, every = np.ones((count, 1)), [], np.arange(count)
    for core in x.orthogonalize(0)._scaled_cores()[0]:
        options = (rows @ core.reshape(len(core), -1)).reshape(count, *core.shape[1:])
        weights = np.einsum("mir,mir->mi", options, options.conj()).real
        sums = weights.cumsum(axis=1)
        index.append((sums[:, :-1] <= rng.random((count, 1)) * sums[:, -1:]).sum(axis=1))
        rows = options[every, index[-1]] / np.sqrt(weights[every, index[-1], None])
    return np.stack(index, axis=1)
