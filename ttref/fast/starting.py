"""Where sweeps start, and how their unknowns turn into trains.

Vectors travel here as left-orthogonal cores whose last right rank is their number, K.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttref.fast.base import brief
from ttref.fast.block import BlockTT
from ttref.fast.operators import Stack
from ttref.fast.packed import mirror
from ttref.fast.products import matmul
from ttref.fast.sweeping import Unknown
from ttref.fast.trains import TT, TTMatrix

Vectors = Sequence[NDArray]
_RANGE_RANK = 32


def given_vectors(x0: Any, shape: Sequence[int]) -> Vectors | None:
    """The directions in a user's TT or BlockTT."""
    if x0 is None:
        return None
    if not isinstance(x0, TT | BlockTT):
        raise TypeError(f"x0 must be a TT or BlockTT, not {type(x0).__name__}")
    if x0.shape != tuple(shape):
        raise ValueError(f"shapes do not match: x0 has shape {brief(x0.shape)}, not {brief(shape)}")
    train = x0 if isinstance(x0, TT) else x0.move(-1).as_matrix()
    return [core.reshape(*core.shape[:2], -1) for core in train.orthogonalize(-1)._scaled_cores()[0]]


def range_of(stack: Stack, rng: np.random.Generator) -> Vectors:
    """Frames, with a zero vector in them, that hold a stack applied to a random product state.

    If the stack is a sum of a few long terms, random frames overlap each by a different tiny amount, and sweeps would
    settle on the one seen best. These frames hold them all.
    """
    x = TT([rng.standard_normal((1, size, 1)) for size in stack.col_shape])
    for layer in stack.layers:
        x = matmul(TTMatrix(layer), x, rtol=1e-12, max_rank=_RANGE_RANK)
    *cores, last = x.orthogonalize(-1)._scaled_cores()[0]
    return [*cores, 0 * last]


def vectors_of(unknown: Unknown) -> Vectors:
    return [*unknown.cores, unknown.block[..., 0].transpose(1, 2, 0)]


def start(shape: Sequence[int], parts: Sequence[Vectors], count: int, extra: int, dtype: Any, rng: Any) -> Unknown:
    """Frames that hold all of `parts` and `extra` random directions.

    The block holds the vectors of `parts`, and random ones to make up `count`.
    """
    missing = max(count - sum(part[-1].shape[2] for part in parts), 0)
    widths = [missing]
    for size in shape[:0:-1]:  # no more than the modes further right can use
        widths.append(min(max(widths[-1], count) * size, max(extra, missing)))
    cores, carries, rank = [], [np.ones((1, 1))] * len(parts), 1
    for n, size in enumerate(shape):
        known = [
            (carry @ part[n].reshape(len(part[n]), -1)).reshape(rank * size, -1) for carry, part in zip(carries, parts)
        ]
        columns = np.concatenate([*known, rng.standard_normal((rank * size, widths.pop()))], axis=1, dtype=dtype)
        if widths:
            q, r = np.linalg.qr(columns)
            cores.append(q.reshape(rank, size, -1))
            *carries, _ = np.split(r, np.cumsum([part.shape[1] for part in known], dtype=int), axis=1)
            rank = len(r)
    return Unknown(cores, columns.T.copy().reshape(-1, rank, shape[-1], 1))


def as_block(unknown: Unknown, mirrored: bool, order: int = 1, exponent: int = 0, factor: float = 1.0) -> BlockTT:
    """The vectors of an unknown, backwards if `order` is -1, times `factor` 2^exponent."""
    cores = [core[:, :, None] for core in unknown.cores] + [unknown.block[::order].transpose(1, 2, 0, 3) * factor]
    matrix = TTMatrix._from_scaled(mirror(cores) if mirrored else cores, exponent)
    return BlockTT.from_matrix(matrix, 0 if mirrored else len(cores) - 1)
