"""Gaussian TT sketches: narrow ones to see what matters, and wide ones to bound what a shortcut has lost.

A wide sketch, with a margin, bounds the loss for *any* input, but for a chance of `_RISK`.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ttref.fast.packed import ldexp
from ttref.kernels.rows import rescale

_RISK = 1e-6
SHARE = 0.1  # of rtol, for the bound on what a shortcut drops

Sketch = tuple[NDArray, int]  # a matrix and its power of two


class Factor(Protocol):
    """A core, which need not be formed."""

    def absorb(self, carry: NDArray) -> NDArray:
        """m[a, (i t)] = sum over b of core[a, i, b] carry[b, t]."""


class Core(NamedTuple):
    """A core that is formed; if `mirrored`, it is read from its other side."""

    array: NDArray
    mirrored: bool = False

    def absorb(self, carry: NDArray) -> NDArray:
        left, size, right = self.array.shape
        if not self.mirrored:
            return (self.array.reshape(-1, right) @ carry).reshape(left, -1)
        return (carry.T @ self.array.reshape(left, -1)).reshape(-1, size, right).T.reshape(right, -1)


def width_and_margin(order: int) -> tuple[int, float]:
    """The width of a checking sketch, and the factor by which it can understate a norm.

    Each core multiplies the squared norm by a mixture of chi-squares. This is Chernoff's bound on their product.
    """
    half = min(order + 8, 128) // 8 * 4
    log_bound = min(
        (order * (s * math.log(half) + math.lgamma(half - s) - math.lgamma(half)) - math.log(_RISK)) / s
        for s in (0.9 * half * 0.74**k for k in range(16))
    )
    return 2 * half, math.exp(min(log_bound / 2, 200))


def _mixed(matrices: Sequence[NDArray], width: int, rng: np.random.Generator) -> list[NDArray]:
    """The matrices with their columns mixed alike down to `width`, which keeps norms on average."""
    if matrices[0].shape[1] <= width:
        return [np.ascontiguousarray(matrix) for matrix in matrices]
    mixer = rng.standard_normal((matrices[0].shape[1], width)) / math.sqrt(width)
    return [matrix @ mixer for matrix in matrices]


def row_norms(factors: Sequence[Factor], rng: np.random.Generator) -> list[Sketch]:
    """For each bond from the right end on, estimates of the right interface's row norms."""
    carry, exponent, width = np.ones((1, 1)), 0, min(8 + len(factors) // 16 * 4, 64)
    norms = [(np.ones(1), 0)]
    for factor in reversed(factors):
        (carry,) = _mixed([factor.absorb(carry)], width, rng)
        exponent += rescale(carry)
        norms.append((np.sqrt(np.vecdot(carry, carry).real), exponent))
    return norms


def sketch_both(
    exact: Sequence[Factor], kept: Sequence[Factor], width: int, rng: np.random.Generator
) -> tuple[Sketch, Sketch]:
    """One and the same sketch of two right interfaces: of all of `kept`, and of as many last cores of `exact`."""
    a = b = np.ones((1, 1))
    a_power = b_power = 0
    for first, second in zip(reversed(exact), reversed(kept)):
        a, b = _mixed([first.absorb(a), second.absorb(b)], width, rng)
        a_power, b_power = a_power + rescale(a), b_power + rescale(b)
    return (a, a_power), (b, b_power)


def joined(left: Sketch, right: Sketch, exponent: int, link: NDArray | None = None) -> NDArray:
    """The sketch of a whole train, times 2^exponent, from those of its halves."""
    return ldexp(left[0].T @ (right[0] if link is None else link @ right[0]), left[1] + right[1] + exponent)
