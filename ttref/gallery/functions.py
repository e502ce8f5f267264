"""Functions sampled at t = i / q**levels, i = 0, ..., q**levels − 1, written down as trains with no sampling.

With digits d_1, ..., d_L of i, t is the sum of the shifts d_l / q**l. An addition theorem for the function turns
that sum into a product of small matrices, one for each digit (Oseledets, 2013).
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ttref.fast.checks import as_finite, as_integer, as_rng, as_scalar, as_shape
from ttref.fast.trains import TT
from ttref.gallery.builders import closed


def exponential(levels: int, rate: complex, q: int = 2) -> TT:
    """exp(rate · t), of rank 1; `rate` may be complex. Costs O(levels · q).

    >>> ttref.gallery.exponential(2, np.log(16)).to_dense().ravel().round(9)
    array([1., 2., 4., 8.])
    """
    rate = as_scalar(rate, "rate")
    with np.errstate(over="ignore", invalid="ignore"):
        factors = np.exp(rate * _shifts(levels, q).astype(float))
    if not np.isfinite(factors).all():
        raise ValueError(f"rate {rate} is too large: exp(rate * t) overflows")
    return TT([row.reshape(1, -1, 1) for row in factors])


def sine(levels: int, frequency: float, phase: float = 0.0, q: int = 2) -> TT:
    """sin(2π · frequency · t + phase), of rank 2: `frequency` counts whole periods. Costs O(levels · q).

    >>> ttref.gallery.sine(2, 1).to_dense().ravel().round(9) + 0
    array([ 0.,  1.,  0., -1.])
    """
    phase = as_scalar(phase, "phase", real=True)
    # Whole turns are dropped in exact arithmetic, so a frequency of 2**59 is as accurate as one of 1.
    turns = Fraction(frequency if isinstance(frequency, int) else as_scalar(frequency, "frequency", real=True))
    angles = 2 * np.pi * (turns * _shifts(levels, q) % 1).astype(float)
    cos, sin = np.cos(angles), np.sin(angles)
    rotations = np.array([[cos, -sin], [sin, cos]]).transpose(2, 0, 3, 1)  # level, rank, digit, rank
    return TT(closed([math.sin(phase), math.cos(phase)], rotations, [1, 0]))


def polynomial(levels: int, coefficients: ArrayLike, q: int = 2) -> TT:
    """c[0] + c[1] t + ... + c[p] t**p, of rank p + 1. Costs O(levels · q · p²).

    >>> ttref.gallery.polynomial(2, [1, 0, 16]).to_dense().ravel().round(9)
    array([ 1.,  2.,  5., 10.])
    """
    c = as_finite(coefficients, "coefficients")
    if c.ndim != 1 or c.size == 0:
        raise ValueError(f"coefficients must be a non-empty list, lowest power first, not of shape {c.shape}")
    c = c[: np.flatnonzero(c).max(initial=0) + 1]
    powers = np.arange(c.size)
    # The bond carries the powers of the shifts' sum s so far: (s + h)**k = sum_j C(k, j) s**j h**(k − j).
    binomials = np.array([[math.comb(k, j) for k in powers] for j in powers], dtype=float)
    exponents = np.maximum(powers - powers[:, None], 0)
    shifts = _shifts(levels, q).astype(float)
    return TT(closed(powers == 0, binomials[:, None, :] * shifts[:, None, :, None] ** exponents[:, None, :], c))


def step(levels: int, index: int, q: int = 2) -> TT:
    """0 for i < `index` and 1 from there on, of rank 2; 0 <= index <= q**levels. Costs O(levels · q).

    >>> ttref.gallery.step(2, 1).to_dense().ravel()
    array([0., 1., 1., 1.])
    """
    levels, q = _grid(levels, q)
    index = as_integer(index, "index", minimum=0)
    if index > q**levels:
        raise ValueError(f"index must be at most {q}**{levels}, not {index}")
    # The bond says whether i's digits so far equal those of index (0) or have exceeded them (1).
    cores = np.zeros((levels, 2, q, 2))
    cores[:, 1, :, 1] = 1
    rest = index
    for level, core in enumerate(cores):
        digit, rest = divmod(rest, q ** (levels - 1 - level))
        core[0, :, 0] = np.arange(q) == digit
        core[0, :, 1] = np.arange(q) > digit
    return TT(closed([1, 0], cores, [1, 1]))


def ones(shape: Sequence[int]) -> TT:
    """The tensor whose entries are all 1, of rank 1. Costs O(sum of shape).

    >>> ttref.gallery.ones([2, 3]).sum()
    6.0
    """
    return TT([np.ones((1, size, 1)) for size in as_shape(shape, "shape")])


def random(
    shape: Sequence[int], rank: int, *, dtype: DTypeLike = np.float64, rng: np.random.Generator | int | None = None
) -> TT:
    """A train of Gaussian cores whose squared norm has mean 1; `rng=None` is a fixed seed. Costs O(N I R²).

    Each bond has rank `rank`, or the size of the smaller side of its unfolding if that is less.

    >>> ttref.gallery.random([2] * 5, 3).ranks
    (1, 2, 3, 3, 2, 1)
    """
    shape = as_shape(shape, "shape")
    rank = as_integer(rank, "rank", minimum=1)
    kind = np.dtype(dtype).kind
    if kind not in "fc":
        raise TypeError(f"dtype must be a real or complex floating type, not {np.dtype(dtype)}")
    generator = as_rng(rng)
    ranks = [1, *[rank] * (len(shape) - 1), 1]
    for n, size in enumerate(shape):
        ranks[n + 1] = min(ranks[n + 1], ranks[n] * size)
    for n, size in reversed(list(enumerate(shape))):
        ranks[n] = min(ranks[n], size * ranks[n + 1])
    parts = 2 if kind == "c" else 1
    cores = [
        generator.standard_normal((left, size, right * parts)) / math.sqrt(size * right * parts)
        for left, size, right in zip(ranks, shape, ranks[1:])
    ]
    return TT([core.view(complex) if kind == "c" else core for core in cores])


def _grid(levels: int, q: int) -> tuple[int, int]:
    return as_integer(levels, "levels", minimum=1), as_integer(q, "q", minimum=2)


def _shifts(levels: int, q: int) -> np.ndarray:
    """The exact fractions d / q**l, with a row for each level and a column for each digit."""
    levels, q = _grid(levels, q)
    return np.array([[Fraction(digit, q**level) for digit in range(q)] for level in range(1, levels + 1)])
