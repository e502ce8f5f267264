"""Environments (Figs 25, 26): all of a bra, a stack of operators and a ket to one side of a bond.

An environment is e[a, p, b], with a the bra's bond, b the ket's, and p those of the operators, merged with the last
to act first. Right environments are left ones of the mirrored cores. A stack is never multiplied out.
"""

import copy
import math
from collections.abc import Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttref.fast.blocks import ac_blocks
from ttref.fast.threads import run_all, spans, thread_count
from ttref.kernels import local

Layers = Sequence[Sequence[NDArray]]  # the cores of each operator of a stack, in the order in which they act
_SPARSE = 0.03  # the fraction of nonzeros below which a large core is applied entry by entry


class Middle:
    """The operator cores of a stack at a few neighbouring modes, laid out for the kernels."""

    def __init__(self, layers: Layers, sizes: Sequence[int], dtype: np.dtype) -> None:
        self.layers, self.col_shape = layers, tuple(sizes)
        self.row_shape = tuple(core.shape[1] for core in layers[-1]) if layers else self.col_shape
        self.rank = math.prod(layer[-1].shape[3] for layer in layers)
        matrices, places, steps, start, listed = [np.empty(0, dtype)], [np.empty((0, 2), np.int64)], [], 0, 0
        for n in range(len(sizes)):
            inner = math.prod(sizes[n + 1 :])
            for layer in layers:
                p, i, j, q = layer[n].shape
                matrices.append(layer[n].transpose(1, 3, 0, 2).reshape(i * q, p * j))
                count = int(np.count_nonzero(matrices[-1])) if p * j >= 48 else 0
                if 0 < count < layer[n].size * _SPARSE:
                    places.append(np.argwhere(matrices[-1]))
                else:
                    count = 0
                steps.append((start, i * q, p * j, inner, listed, listed + count))
                start, inner, listed = start + layer[n].size, inner * q, listed + count
        weights = np.concatenate(matrices, axis=None, dtype=dtype)
        self.dtype, self.plan = (
            dtype,
            (weights, np.array(steps, np.int64).reshape(-1, 6), np.concatenate(places).copy("C")),
        )

    @classmethod
    def at(cls, layers: Layers, modes: slice, ket_shape: Sequence[int], dtype: np.dtype) -> Middle:
        return cls([layer[modes] for layer in layers], ket_shape[modes], dtype)

    @cached_property
    def mirrored(self) -> Middle:
        layers = [[core.swapaxes(0, 3) for core in reversed(layer)] for layer in self.layers]
        return Middle(layers, self.col_shape[::-1], self.dtype)

    @cached_property
    def merged(self) -> list[NDArray]:
        """The stack as one core for each mode. For preconditioners, where its rank is small."""
        return [reduce(lambda core, later: ac_blocks(later, core), stack) for stack in zip(*self.layers)]

    def _arguments(self, e: NDArray, ket: NDArray) -> tuple[Any, Any, Any, Any, Any, int]:
        return e.reshape(-1, len(ket)), *self.plan, ket.ravel(), ket.shape[-1]

    def half_apply(self, e: NDArray, ket: NDArray) -> NDArray:
        """t[(a i), (q s)], from e[a, p, b] and ket[b, j, s]."""
        return local.half_apply(*self._arguments(e, ket)).reshape(-1, self.rank * ket.shape[-1])

    def advance(self, e: NDArray, bra: NDArray, ket: NDArray) -> NDArray:
        """The environment one core further right. O(I P R^3)."""
        bra = bra.ravel().reshape(-1, bra.shape[-1])
        return local.advance(*self._arguments(e, ket), bra).reshape(-1, self.rank, ket.shape[-1])


class LocalOperator:
    """The operator on a few merged cores: two environments and the operator cores between them."""

    def __init__(self, left: NDArray, middle: Middle, right: NDArray) -> None:
        self.left, self.middle, self.right = left, middle, right
        self.row_shape = (len(left), *middle.row_shape, len(right))
        self.col_shape = (left.shape[2], *middle.col_shape, right.shape[2])
        self.shape = math.prod(self.row_shape), math.prod(self.col_shape)
        turned = right.reshape(len(right), -1).T.copy()
        self.arguments = left.reshape(-1, left.shape[2]), *middle.plan, turned, right.shape[2]
        self._flops = 2.0 * (left.size * self.shape[1] / left.shape[2] + right.size * self.shape[0] / len(right))

    def leading(self, count: int) -> LocalOperator:
        """The rows that belong to the first `count` of the left bra."""
        if count == len(self.left):
            return self
        other = copy.copy(self)
        other.left, other.row_shape = self.left[:count], (count, *self.row_shape[1:])
        other.shape = math.prod(other.row_shape), self.shape[1]
        other.arguments = other.left.reshape(-1, self.left.shape[2]), *self.arguments[1:]
        return other

    def apply(self, vectors: NDArray, out: NDArray | None = None) -> NDArray:
        """The operator applied to each row."""
        count, vectors = len(vectors), np.ascontiguousarray(vectors)
        result = np.empty((count, self.shape[0]), vectors.dtype) if out is None else out
        if count == 1 or (threads := thread_count(self._flops * count)) == 1:
            local.apply(*self.arguments, vectors, result)
        else:
            parts = spans(count, -(-count // threads))
            run_all(lambda rows: local.apply(*self.arguments, vectors[rows], result[rows]), parts, threads)
        return result

    def to_dense(self) -> NDArray:
        """The matrix itself, for small sizes."""
        (a, p, b), q, modes = self.left.shape, self.right.shape[1], math.prod(self.middle.col_shape)
        ket = np.eye(modes, dtype=self.left.dtype)[None]
        e = self.left.transpose(0, 2, 1).copy().reshape(a * b, p, 1)
        t = self.middle.half_apply(e, ket).reshape(a, b, -1, q, modes)  # [a, b, i, q, j]
        return np.tensordot(t, self.right, (3, 1)).transpose(0, 2, 4, 1, 3, 5).reshape(self.shape)

    def adjoint(self) -> LocalOperator:
        def turned(e: NDArray, ranks: list[int]) -> NDArray:
            return e.reshape(len(e), *ranks[::-1], -1).T.conj().copy().reshape(e.shape[::-1])

        layers = self.middle.layers
        middle = Middle(adjoint_layers(layers), self.middle.row_shape, self.left.dtype)
        left = turned(self.left, [len(layer[0]) for layer in layers])
        return LocalOperator(left, middle, turned(self.right, [layer[-1].shape[3] for layer in layers]))


def adjoint_layers(layers: Layers) -> Layers:
    return [[core.conj().swapaxes(1, 2) for core in layer] for layer in reversed(layers)]
