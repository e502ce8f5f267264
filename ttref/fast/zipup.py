"""Compressing a product of two trains without forming its cores.

Each half of the product is swept inwards, one pair of cores at a time, and at each bond what seems not to matter is
dropped at once: a column of the left interface matters as far as the row of the right interface that it meets is
large, and a narrow sketch estimates those rows. A second, independent sketch then bounds what was lost. The
truncation proper runs on the small train that is left.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.fast.checks import Accuracy, as_rng, check_dense_size
from ttref.fast.packed import Packed, mirror, pack
from ttref.fast.rounding import Swept, round_packed, truncate_halves
from ttref.fast.sketching import SHARE, Core, Sketch, joined, row_norms, sketch_both, width_and_margin
from ttref.fast.threads import run_all, serial_blas, thread_count
from ttref.kernels.reveal import ALL, NOISE
from ttref.kernels.rows import rescale
from ttref.kernels.sweeps import reduce_weighted

_TRUSTED_MARGIN = 200  # up to this margin, a loss that the sketch cannot tell from rounding counts as rounding
_LIKELY_ERROR = 1e-4
_TRIMMED_RANK = 8  # a factor of higher rank is rounded first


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


def _inwards(pairs: list[_Pair], opposite: list[_Pair], count: int, rtol: float, rng: np.random.Generator) -> Swept:
    """Sweep the last `count` pairs backwards, losing about `rtol` at a bond. `opposite` is the pairs' mirror image."""
    norms = row_norms(opposite, rng) if rtol else [(np.ones(1), 0)] * len(pairs)
    carry, exponent, cores = np.ones((1, 1), pairs[0].x.dtype), 0, []
    for n in range(len(pairs) - 1, len(pairs) - 1 - count, -1):
        m, (weights, power), width = pairs[n].absorb(carry), norms[n], carry.shape[1]
        tolerance = math.ldexp(rtol * norms[-1][0][0], min(norms[-1][1] - power - exponent, 500))
        carry, q = reduce_weighted(m, weights, tolerance if tolerance > 1e-100 else 0.0)
        cores.append(q.reshape(len(q), -1, width))
        exponent += rescale(carry)
    return Swept(pack(cores[::-1], exponent), carry)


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
    counts, (width, margin) = [order // 2, order - order // 2], width_and_margin(order)
    threads = thread_count(sum(20.0 * pair.left_rank * pair.x.size for pair in exact[0]))
    rounding = NOISE * math.sqrt(order)

    def half(sides: list[list[_Pair]], tolerance: float, k: int) -> tuple[Swept, Sketch, Sketch]:
        swept = _inwards(sides[k], sides[1 - k], counts[k], tolerance, generators[k])
        if not tolerance:
            return swept, (swept.carry, 0), (swept.carry, 0)
        return swept, *sketch_both(exact[k], list(map(Core, swept.cores.cores())), width, generators[k])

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
            difference = joined(wholes[0], wholes[1], -unit) - joined(parts[0], parts[1], 0, link)
            lost = np.linalg.norm(difference) / np.linalg.norm(link)
        if lost * margin <= rtol or (lost <= rounding and margin <= _TRUSTED_MARGIN):
            return left, right, min(float(lost * margin), rtol)
        tolerance *= min(rtol / (4 * lost * margin), 0.1) if lost < 1 else 0.0
        if tolerance < NOISE / 100:
            tolerance = 0.0


def compress(a: list[NDArray], x: list[NDArray], accuracy: Accuracy, rng: Any) -> tuple[Packed, float]:
    """The rounded product of two well-scaled trains of the same dtype and at least two cores, and its error."""
    # Where max_rank binds, the error that it causes is the one to stay below, and only a trial shows that.
    expected = max(accuracy.rtol, _LIKELY_ERROR if accuracy.max_rank < ALL else 0.0)
    with serial_blas():
        while True:
            left, right, spent = _inward_halves(a, x, SHARE * expected, rng)
            rest = max(accuracy.rtol - spent * (1 + accuracy.rtol), 0.0)
            result, error = truncate_halves(left, right, accuracy._replace(rtol=rest))
            if expected == accuracy.rtol or spent <= SHARE * max(error, accuracy.rtol):
                return result, error
            expected = max(error / 2 if spent < error else 0.0, accuracy.rtol)
