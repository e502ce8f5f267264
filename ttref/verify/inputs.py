"""Seeded trains of each structure that troubles TT codes, as lists of cores."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ttref import reference as ref
from ttref.reference.trains import Cores

Train = list[np.ndarray]


def gaussian(rng: np.random.Generator, shape: Sequence[int], dtype: Any = float) -> np.ndarray:
    values = rng.standard_normal(shape)
    return values + 1j * rng.standard_normal(shape) if np.dtype(dtype).kind == "c" else values


def scaled(cores: Cores, factor: complex, n: int = 0) -> Train:
    return [*cores[:n], factor * cores[n], *cores[n + 1 :]]


def weighted(weights: Callable[[int], Any], rng: Any, shape: Sequence[int], ranks: Sequence[int], dtype: Any) -> Train:
    """A unit train in which direction k of a bond of rank R has weight `weights(R)[k]`."""
    cores = [
        gaussian(rng, (left, size, right), dtype) * weights(right) / math.sqrt(size)
        for left, size, right in zip(ranks, shape, ranks[1:])
    ]
    factor = 2.0 ** (-ref.log2_norm(cores) / len(cores))
    return [factor * core for core in cores]


def rotated(rng: Any, cores: Cores) -> Train:
    """The same train with every bond mixed by a unitary matrix, so that no structure lies along an axis."""
    cores = list(cores)
    for n in range(len(cores) - 1):
        q = np.linalg.qr(gaussian(rng, (cores[n].shape[-1],) * 2, cores[n].dtype))[0]
        cores[n : n + 2] = cores[n] @ q, np.tensordot(q.conj().T, cores[n + 1], 1)
    return cores


generic = partial(weighted, lambda rank: np.full(rank, rank**-0.5))
graded = partial(weighted, lambda rank: np.logspace(0, -12, rank))


def rank_one(rng: Any, shape: Sequence[int], ranks: Sequence[int], dtype: Any) -> Train:
    return generic(rng, shape, [1] * len(ranks), dtype)


def half_rank(rng: Any, shape: Sequence[int], ranks: Sequence[int], dtype: Any) -> Train:
    return generic(rng, shape, [(rank + 1) // 2 for rank in ranks], dtype)


def rank_deficient(rng: Any, *layout: Any) -> Train:
    x = half_rank(rng, *layout)
    return rotated(rng, ref.add(x, x))


def noisy(level: float, rng: Any, *layout: Any) -> Train:
    return rotated(rng, ref.add(half_rank(rng, *layout), scaled(half_rank(rng, *layout), level)))


def regauged(rng: Any, cores: Cores) -> Train:
    """The same train with the directions of each bond scaled by up to 2^±30."""
    cores = list(cores)
    for n in range(len(cores) - 1):
        gauge = 2.0 ** rng.integers(-30, 31, cores[n].shape[-1])
        cores[n : n + 2] = cores[n] * gauge, cores[n + 1] / gauge[:, None, None]
    return cores


def one_core_times(factor: float, rng: Any, *layout: Any) -> Train:
    cores = generic(rng, *layout)
    return scaled(cores, factor, rng.integers(len(cores)))


ORDINARY: dict[str, Callable[..., Train]] = {
    "generic": generic,
    "rank one": rank_one,
    "rank deficient": rank_deficient,
    "graded": graded,
    "graded, rotated": lambda rng, *layout: rotated(rng, graded(rng, *layout)),
    "slow decay": partial(weighted, lambda rank: 1 / np.arange(1, rank + 1)),
    **{f"noise {level:.0e}": partial(noisy, level) for level in (1e-2, 1e-5, 1e-8, 1e-11)},
    "bad gauge": lambda rng, *layout: regauged(rng, generic(rng, *layout)),
    "zero": partial(one_core_times, 0.0),
}
STRUCTURES: dict[str, Callable[..., Train]] = {
    **ORDINARY,
    "huge": partial(one_core_times, 1e200),
    "tiny": partial(one_core_times, 1e-200),
}


def build(structure: str, shape: Sequence[int], rank: Any, dtype: Any = float, seed: int = 0) -> Train:
    """A train of one of the `STRUCTURES`. `rank` is one number for all bonds, or one for each."""
    ranks = [1, *np.broadcast_to(rank, len(shape) - 1).tolist(), 1]
    return STRUCTURES[structure](np.random.default_rng(seed), shape, ranks, dtype)


def as_matrix(cores: Cores, rows: Sequence[int]) -> Train:
    return [core.reshape(len(core), size, -1, core.shape[-1]) for core, size in zip(cores, rows)]


def build_matrix(
    structure: str, rows: Sequence[int], cols: Sequence[int], rank: Any, dtype: Any = float, seed: int = 0
) -> Train:
    return as_matrix(build(structure, [i * j for i, j in zip(rows, cols)], rank, dtype, seed), rows)
