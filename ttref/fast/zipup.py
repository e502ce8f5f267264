"""Compressing a product of two trains without forming its cores.

Each half of the product is swept inwards, one pair of cores at a time, and at each bond what seems not to matter is
dropped at once: a column of the left interface matters as far as the row of the right interface that it meets is
large, and a narrow sketch estimates those rows. A second, independent sketch then measures what was lost. It is wide
enough that, with a margin, it bounds the loss for *any* input, but for a chance of `_RISK`. The truncation proper runs
on the small train that is left.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.fast.checks import Accuracy, as_rng, check_dense_size
from ttref.fast.packed import Packed, ldexp, mirror, pack
from ttref.fast.rounding import Swept, round_packed, truncate_halves
from ttref.fast.threads import run_all, serial_blas, thread_count
from ttref.kernels.reveal import NOISE
from ttref.kernels.rows import rescale
from ttref.kernels.sweeps import reduce_weighted

_RISK = 1e-6
_SHARE = 0.1  # of rtol, for the bound on what the inward sweeps drop
_TRUSTED_MARGIN = 200  # up to this margin, a loss that the sketch cannot tell from rounding counts as rounding
_TRIMMED_RANK = 8  # a factor of higher rank is rounded first

_Sketch = tuple[NDArray, int]  # a matrix and its power of two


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


def _margin(width: int, count: int) -> float:
    """By how much a Gaussian TT sketch of `count` cores can understate a norm.

    Each core multiplies the squared norm by a mixture of chi-squares over `width`.
    This is Chernoff's bound on their product.
    """
    half = width / 2
    log_bound = min(
        (count * (s * math.log(half) + math.lgamma(half - s) - math.lgamma(half)) - math.log(_RISK)) / s
        for s in (half * np.geomspace(0.01, 0.9, 16)).tolist()
    )
    return math.exp(min(log_bound / 2, 200))


def _sketched(m: NDArray, width: int, rng: np.random.Generator) -> NDArray:
    """M with its columns mixed down to `width`, which keeps norms on average."""
    return m if m.shape[1] <= width else m @ (rng.standard_normal((m.shape[1], width)) / math.sqrt(width))


def _row_norms(pairs: list[_Pair], rng: np.random.Generator) -> list[_Sketch]:
    """For each bond from the right end on, estimates of the right interface's row norms, and their power of two."""
    carry, exponent, width = np.ones((1, 1), pairs[0].x.dtype), 0, min(8 + len(pairs) // 16 * 4, 64)
    norms = [(np.ones(1), 0)]
    for pair in reversed(pairs):
        carry = _sketched(pair.absorb(carry), width, rng)
        exponent += rescale(carry)
        norms.append((np.sqrt(np.vecdot(carry, carry).real), exponent))
    return norms


def _inwards(pairs: list[_Pair], opposite: list[_Pair], count: int, rtol: float, rng: np.random.Generator) -> Swept:
    """Sweep the last `count` pairs backwards, losing about `rtol` at a bond. `opposite` is the pairs' mirror image."""
    norms = _row_norms(opposite, rng) if rtol else [(np.ones(1), 0)] * len(pairs)
    carry, exponent, cores = np.ones((1, 1), pairs[0].x.dtype), 0, []
    for n in range(len(pairs) - 1, len(pairs) - 1 - count, -1):
        m, (weights, power), width = pairs[n].absorb(carry), norms[n], carry.shape[1]
        tolerance = math.ldexp(rtol * norms[-1][0][0], min(norms[-1][1] - power - exponent, 500))
        carry, q = reduce_weighted(m, weights, tolerance if tolerance > 1e-100 else 0.0)
        cores.append(q.reshape(len(q), -1, width))
        exponent += rescale(carry)
    return Swept(pack(cores[::-1], exponent), carry)


def _sketch_both(pairs: list[_Pair], half: Swept, width: int, rng: np.random.Generator) -> tuple[_Sketch, _Sketch]:
    """One and the same sketch of the exact half of the product, and of its swept form less its power of two."""
    exact = kept = np.ones((1, 1), half.carry.dtype)
    exact_power = kept_power = 0
    for pair, core in zip(reversed(pairs), reversed(half.cores.cores())):
        rows = (core.reshape(-1, len(kept)) @ kept).reshape(len(core), -1)
        both = _sketched(np.concatenate([pair.absorb(exact), rows]), width, rng)
        exact, kept = both[: pair.left_rank], both[pair.left_rank :]
        exact_power, kept_power = exact_power + rescale(exact), kept_power + rescale(kept)
    return (exact, exact_power), (kept, kept_power)


def _joined(left: _Sketch, link: NDArray | None, right: _Sketch, exponent: int) -> NDArray:
    return ldexp(left[0].T @ (right[0] if link is None else link @ right[0]), left[1] + right[1] + exponent)


def _sides(a: list[NDArray], x: list[NDArray]) -> list[list[_Pair]]:
    """The pairs as the left half reads them, mirrored, and as the right half does."""
    return [list(map(_pair, mirror(a), mirror(x))), list(map(_pair, a, x))]


def _trimmed(cores: list[NDArray], rtol: float) -> tuple[list[NDArray], int]:
    """A factor without what is below `rtol`, and its power of two. Rounding also sorts each bond by importance."""
    if not rtol or max(map(len, cores)) <= _TRIMMED_RANK:
        return cores, 0
    packed = round_packed(pack(cores), Accuracy(rtol))[0]
    return [new.reshape(len(new), *old.shape[1:-1], -1) for new, old in zip(packed.cores(), cores)], packed.exponent


def _inward_halves(a: list[NDArray], x: list[NDArray], rtol: float, rng: Any) -> tuple[Swept, Swept, float]:
    """Both halves of a product swept inwards, and a bound, at most `rtol`, on the relative error."""
    order, generators, exact = len(a), as_rng(rng).spawn(2), _sides(a, x)
    counts, width = [order // 2, order - order // 2], min(order + 8, 128) // 8 * 8
    threads = thread_count(sum(20.0 * pair.left_rank * pair.x.size for pair in exact[0]))
    margin, rounding = _margin(width, order), NOISE * math.sqrt(order)

    def half(sides: list[list[_Pair]], tolerance: float, k: int) -> tuple[Swept, _Sketch, _Sketch]:
        swept = _inwards(sides[k], sides[1 - k], counts[k], tolerance, generators[k])
        if not tolerance:
            return swept, (swept.carry, 0), (swept.carry, 0)
        return swept, *_sketch_both(exact[k], swept, width, generators[k])

    tolerance = max(rtol / margin, rounding / 4) / (3 * math.sqrt(order))
    while True:
        (a_kept, a_power), (x_kept, x_power) = _trimmed(a, tolerance), _trimmed(x, tolerance)
        halves = run_all(partial(half, _sides(a_kept, x_kept), tolerance), (0, 1), threads)
        (left, right), wholes, parts = zip(*halves)
        left = left._replace(cores=left.cores._replace(exponent=left.cores.exponent + a_power + x_power))
        if not tolerance:
            return left, right, 0.0
        unit = left.cores.exponent + right.cores.exponent
        with np.errstate(all="ignore"):  # a zero or hopeless attempt gives NaN, and the next one drops nothing
            link = left.carry.T @ right.carry
            difference = _joined(wholes[0], None, wholes[1], -unit) - _joined(parts[0], link, parts[1], 0)
            lost = np.linalg.norm(difference) / np.linalg.norm(link)
        if lost * margin <= rtol or (lost <= rounding and margin <= _TRUSTED_MARGIN):
            return left, right, min(float(lost * margin), rtol)
        tolerance *= min(rtol / (4 * lost * margin), 0.1) if lost < 1 else 0.0
        if tolerance < NOISE / 100:
            tolerance = 0.0


def compress(a: list[NDArray], x: list[NDArray], accuracy: Accuracy, rng: Any) -> tuple[Packed, float]:
    """The rounded product of two well-scaled trains of the same dtype and at least two cores, and its error."""
    with serial_blas():
        left, right, spent = _inward_halves(a, x, _SHARE * accuracy.rtol, rng)
        rest = max(accuracy.rtol - spent * (1 + accuracy.rtol), 0.0)
        return truncate_halves(left, right, accuracy._replace(rtol=rest))
