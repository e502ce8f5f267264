"""Compressing a product of two trains without forming its cores.

Each half of the product is swept inwards, one pair of cores at a time. At each bond, whatever cannot matter is
dropped at once: a column of the left interface matters only as far as the row of the right interface that it meets
is large. Those row norms come from a Gaussian TT sketch, raised by a margin that makes them upper bounds for *any*
input, but for a chance of `_RISK`. So the sketch has no blind spot, and never chooses a direction. The truncation
proper then runs on the small train that is left.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.fast.checks import Accuracy, as_rng, check_dense_size
from ttref.fast.packed import Packed, mirror, pack
from ttref.fast.rounding import Swept, truncate_halves
from ttref.fast.threads import run_all, serial_blas, thread_count
from ttref.kernels.rows import rescale
from ttref.kernels.sweeps import reduce_weighted

_RISK = 1e-9
_SHARE = 0.1  # of rtol, for the bound on what the inward sweeps drop


class _Pair(NamedTuple):
    """A core of each factor: a[k or 1, (p i), (j q)] and x[r, k, j, s]. The product's bond is (r p)."""

    a: NDArray
    x: NDArray
    left_rank: int

    def absorb(self, carry: NDArray) -> NDArray:
        """m[(r p), (i k t)] = sum of a[k, (p i), (j q)] x[r, k, j, s] carry[(s q), t]."""
        (r, k, _, s), width = self.x.shape, carry.shape[1]
        check_dense_size(r * self.a.shape[1] * k * width, "a core of the product at this rtol")
        half = (self.x.reshape(-1, s) @ carry.reshape(s, -1)).reshape(r, k, -1, width)
        m = np.empty((r, self.a.shape[1], k, width), half.dtype)
        np.matmul(self.a, half, out=m.transpose(0, 2, 1, 3))
        return m.reshape(self.left_rank, -1)


def _pair(a: NDArray, x: NDArray) -> _Pair:
    """From an operator core and a vector or operator core; or, for a Hadamard product, from two vector cores."""
    rank = len(a) * len(x)
    if a.ndim == 3:
        return _Pair(a.transpose(1, 0, 2).copy(), np.ascontiguousarray(x[:, :, None]), rank)
    x = x.reshape(*x.shape[:2], -1, x.shape[-1]).swapaxes(1, 2)
    return _Pair(a.reshape(1, len(a) * a.shape[1], -1), np.ascontiguousarray(x), rank)


def _log2_margins(width: int, count: int) -> NDArray:
    """By how much a sketch through 0 to `count` cores can understate a norm: Chernoff's bound on chi-square products."""
    half = width / 2
    s = np.linspace(0.01, 0.95, 48) * half
    moments = s * math.log(half) + np.array([math.lgamma(half - t) for t in s]) - math.lgamma(half)
    return ((np.arange(count + 1)[:, None] * moments - math.log(_RISK)) / s).min(axis=1) / (2 * math.log(2))


def _sketch(pairs: list[_Pair], width: int, rng: np.random.Generator) -> list[tuple[NDArray, int]]:
    """For each bond from the right end on, estimates of the right interface's row norms, and their power of two."""
    carry, exponent = np.ones((1, 1), pairs[0].x.dtype), 0
    norms = [(np.ones(1), 0)]
    for pair in reversed(pairs):
        carry = pair.absorb(carry)
        if carry.shape[1] > width:
            carry = carry @ (rng.standard_normal((carry.shape[1], width)) / math.sqrt(width)).astype(carry.dtype)
        exponent += rescale(carry)
        norms.append((np.sqrt(np.vecdot(carry, carry).real), exponent))
    return norms


class _Half(NamedTuple):
    swept: Swept
    log2_bound: float


def _inwards(pairs: list[_Pair], opposite: list[_Pair], count: int, rtol: float, rng: np.random.Generator) -> _Half:
    """Sweep the last `count` pairs backwards. `opposite` is the mirror image of all the pairs."""
    order = len(pairs)
    width = min(max(order // 2 + 12, 16), 128)
    norms = _sketch(opposite, width, rng) if rtol else [(np.ones(pair.left_rank), 0) for pair in pairs]
    margins = _log2_margins(width, order)
    # In units of the product's estimated norm; `compress` checks the bound against the true one.
    log2_unit = math.log2(norms[-1][0][0] or 1.0) + norms[-1][1]
    carry, exponent, cores, slack, error2 = np.ones((1, 1), pairs[0].x.dtype), 0, [], 0.0, 0.0
    for n in range(order - 1, order - 1 - count, -1):
        m, (weights, power) = pairs[n].absorb(carry), norms[n]
        scale = 2.0 ** min(max(power + exponent + margins[n] - log2_unit, -400), 400)
        budget = _SHARE * rtol / 4 / scale if scale < 2.0**400 else 0.0
        lower, q, skipped, dropped = reduce_weighted(m, weights, budget / order, budget / math.sqrt(order))
        cores.append(q.reshape(len(q), -1, carry.shape[1]))
        slack, error2 = slack + skipped * scale, error2 + (dropped * scale) ** 2
        carry = lower
        exponent += rescale(carry)
    bound = slack + math.sqrt(error2)
    return _Half(Swept(pack(cores[::-1], exponent), carry), math.log2(bound) + log2_unit if bound else -math.inf)


def compress(a: list[NDArray], x: list[NDArray], accuracy: Accuracy, rng: Any) -> tuple[Packed, float]:
    """The rounded product of two well-scaled trains of the same dtype and at least two cores, and its error."""
    sides = [list(map(_pair, mirror(a), mirror(x))), list(map(_pair, a, x))]
    counts, generators = [len(a) // 2, len(a) - len(a) // 2], as_rng(rng).spawn(2)
    threads = thread_count(sum(20.0 * pair.left_rank * pair.x.size for pair in sides[0]))
    with serial_blas():
        for rtol in (accuracy.rtol, 0.0):
            left, right = run_all(
                lambda k, rtol=rtol: _inwards(sides[k], sides[1 - k], counts[k], rtol, generators[k]), (0, 1), threads
            )
            norm = np.linalg.norm(left.swept.carry.T @ right.swept.carry)
            log2_norm = math.log2(norm or 1e-300) + left.swept.cores.exponent + right.swept.cores.exponent
            spent = 2.0 ** min(np.logaddexp2(left.log2_bound, right.log2_bound) - log2_norm, 0)
            if spent <= 2 * _SHARE * accuracy.rtol:
                break  # otherwise the norm was overestimated, and the sweeps are redone dropping only rounding noise
        rest = max(accuracy.rtol - spent * (1 + accuracy.rtol), 0.0)
        return truncate_halves(left.swept, right.swept, accuracy._replace(rtol=rest))
