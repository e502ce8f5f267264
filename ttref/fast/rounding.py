"""Orthogonalisation, norms and rounding.

Rounding first sweeps inwards, making cores orthogonal and dropping only rounding noise, and then truncates. On large
trains the two halves are swept inwards on two threads.
"""

import math
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.fast import plain
from ttref.fast.checks import Accuracy
from ttref.fast.packed import Packed, join, mirror, pack
from ttref.fast.threads import WORTH_THREADS, run_all, serial_blas, thread_count
from ttref.fast.trimming import trimmed
from ttref.kernels import sweeps
from ttref.kernels.reveal import ALL, NOISE, reveal

# The cores are orthonormal to about 1e-7 while they are truncated, so the measured errors are that uncertain.
_SAFETY = 1 - 1e-5
_WORTH_HALVES = 8  # rounding in halves adds half a sweep, so it needs this much more work than threads alone do


class Swept(NamedTuple):
    """Right-orthogonal cores, the matrix that stands before them, and the squared errors of `truncate`."""

    cores: Packed
    carry: NDArray
    error2: float = 0.0
    rough2: float = 0.0


def sweep(
    x: Packed,
    task: int,
    *,
    forward: bool = True,
    carry: NDArray | None = None,
    budget2: float = 0.0,
    bonds: int = 0,
    skipped: int = 0,
    max_rank: int = 0,
    noise: float = NOISE,
) -> Swept:
    """See `kernels.sweeps.sweep`. A forward sweep returns the mirror image of x."""
    dtype = x.data.dtype
    if carry is None:
        carry = np.ones((1, 1), dtype)
    if not len(x.layout):
        return Swept(Packed(x.data[:0], x.layout, x.exponent), carry)
    _, left, size, right = x.layout[0 if forward else -1].tolist()
    most = x.data.size + (right if forward else left) * size * carry.shape[1]
    out = np.empty(0 if task == sweeps.MEASURE else most, dtype)
    start, layout, carry, exponent, *errors = sweeps.sweep(
        x.data, x.layout, forward, carry, task, budget2, bonds, skipped, max_rank, noise, out
    )
    return Swept(Packed(out[start:], layout, x.exponent + exponent), carry, *errors)


def _inwards(x: Packed, task: int, left_end: int, right_start: int, noise: float = NOISE) -> list[Swept]:
    """Sweep the cores before `left_end` forwards and those from `right_start` backwards."""
    left, right = Packed(x.data, x.layout[:left_end], x.exponent), Packed(x.data, x.layout[right_start:])
    return run_all(
        lambda forward: sweep(left if forward else right, task, forward=forward, noise=noise),
        (True, False),
        thread_count(x.flops()),
    )


def _middle(x: Packed) -> int:
    """The bond that halves the work."""
    work = (x.layout[:, 1:].prod(axis=1) * (x.layout[:, 1] + x.layout[:, 3])).cumsum()
    return int(abs(work[:-1] - work[-1] / 2).argmin()) + 1


def _is_large(x: Packed) -> bool:
    return len(x.layout) > 1 and x.flops() >= WORTH_THREADS


def orthogonalize(x: Packed, center: int) -> Packed:
    with serial_blas() if _is_large(x) else nullcontext():
        left, right = _inwards(x, sweeps.ORTHOGONALIZE, center, center + 1)
        core = np.tensordot(left.carry.T, x._replace(layout=x.layout[center : center + 1]).cores()[0] @ right.carry, 1)
    return join(pack([*mirror(left.cores.cores()), core], left.cores.exponent), right.cores)


def scaled_norm(x: Packed) -> tuple[float, int]:
    """The norm as a number and a power of two. Unlike the root of an inner product, it survives cancellation."""
    if not _is_large(x):
        cores, carry, *_ = sweep(x, sweeps.MEASURE, forward=False)
        return float(abs(carry[0, 0])), cores.exponent
    middle = _middle(x)
    with serial_blas():  # once woken, BLAS's threads spin for a while, and would take a core from the next call
        left, right = _inwards(x, sweeps.MEASURE, middle, middle)
        return float(np.linalg.norm(left.carry.T @ right.carry)), left.cores.exponent + right.cores.exponent


def _finished(cores: Packed, factor: complex) -> Packed:
    """Scale the first core, in place."""
    mantissa, power = math.frexp(abs(factor))
    cores.data[: cores.layout[0, 2] * cores.layout[0, 3]] *= mantissa * (factor / abs(factor))
    return Packed(cores.data, cores.layout, cores.exponent + power)


def noise_level(x: Packed) -> float:
    """The rounding error that a bond of x can gather, relative to the norm; a cut below it would keep noise as rank."""
    return NOISE * max(1.0, (x.data.size / 4000) ** 0.25)


def truncate_halves(left: Swept, right: Swept, accuracy: Accuracy) -> tuple[Packed, float]:
    """Truncate a train given as the mirror image of its left half and its right half, both swept inwards.

    The centre goes out to the right end, comes back, and goes on to the left end.
    """
    link = right.carry.T @ left.carry
    norm = float(np.linalg.norm(link))
    if norm == 0:
        return plain.zeros_like(join(left.cores._replace(layout=left.cores.layout[::-1]), right.cores)), 0.0
    link /= norm
    before, after = len(left.cores.layout), len(right.cores.layout)
    budget2, noise = _SAFETY * accuracy.rtol**2, noise_level(right.cores)
    cut = partial(sweep, max_rank=accuracy.max_rank, noise=noise)

    def outwards(rightwards: bool) -> Swept:
        if rightwards:
            return cut(right.cores, sweeps.TRUNCATE_TWO_WAY, carry=link, budget2=budget2, bonds=before + after - 1)
        return cut(left.cores, sweeps.TRUNCATE, carry=link.T.copy(), budget2=budget2, bonds=before - 1)

    # Where the middle bond needs no cut, the right half may need none either: then the left half need not wait.
    uncut = len(reveal(link.copy(), max(100 * budget2, noise**2), False, noise, ALL)[1])
    if max(link.shape) == uncut <= accuracy.max_rank:
        out, last = run_all(outwards, (True, False), thread_count(right.cores.flops()))
        if out.cores.data.size == right.cores.data.size and last.cores.layout[-1, 3] == len(link):
            result = _finished(join(last.cores, right.cores), norm * last.carry[0, 0])
            return without_redundancy(result, math.sqrt(last.error2))
    else:
        out = outwards(True)
    # Only the part of the error that pivoting decided can line up with errors made in the other direction.
    budget2 -= out.error2 + 2 * math.sqrt(out.rough2 * budget2)
    back = cut(out.cores, sweeps.TRUNCATE, carry=out.carry, budget2=budget2, bonds=before, skipped=after - 1)
    last = cut(left.cores, sweeps.TRUNCATE, carry=back.carry, budget2=budget2 - back.error2, bonds=before - 1)
    result = _finished(join(last.cores, back.cores), norm * last.carry[0, 0])
    return without_redundancy(result, math.sqrt(out.error2 + back.error2 + last.error2))


def without_redundancy(x: Packed, error: float) -> tuple[Packed, float]:
    """Cutting one bond can leave another, cut earlier, with more directions than are still used."""
    if error > NOISE * len(x.layout) and sweeps.may_be_redundant(x.data, x.layout):
        x = round_packed(x, Accuracy())[0]
    return x, error


def round_packed(x: Packed, accuracy: Accuracy) -> tuple[Packed, float]:
    """The rounded train and its relative error."""
    if accuracy.plain:
        return without_redundancy(*plain.round_packed(x, accuracy))
    noise = noise_level(x)
    # Redundancy is blurred by the rounding errors of all cores before it; a loose rtol can afford to see through them.
    blur = min(max(accuracy.rtol / 1000, NOISE), 4 * noise)
    if x.flops() < WORTH_THREADS:
        return _round_in_one_piece(x, accuracy, blur, noise)
    with serial_blas():
        if smaller := trimmed(x, accuracy.rtol):
            rest = accuracy.rtol - smaller.share * (1 + accuracy.rtol)
            result, error = round_packed(smaller.train, accuracy._replace(rtol=rest))
            if smaller.is_within_share(float(np.linalg.norm(result.cores()[0])), result.exponent):
                return result, error
        if x.flops() < _WORTH_HALVES * WORTH_THREADS or not _is_large(x):
            return _round_in_one_piece(x, accuracy, blur, noise)
        middle = _middle(x)
        left, right = _inwards(x, sweeps.REDUCE, middle, middle, blur)
        return truncate_halves(left, right, accuracy)


def _round_in_one_piece(x: Packed, accuracy: Accuracy, blur: float, noise: float) -> tuple[Packed, float]:
    mirrored, carry, *_ = sweep(x, sweeps.REDUCE, noise=blur)
    if carry[0, 0] == 0:
        return plain.zeros_like(x), 0.0
    budget2, bonds = _SAFETY * accuracy.rtol**2, len(x.layout) - 1
    cut = sweep(mirrored, sweeps.TRUNCATE, budget2=budget2, bonds=bonds, max_rank=accuracy.max_rank, noise=noise)
    cores = cut.cores._replace(data=cut.cores.data.copy())  # it is the end of a larger buffer
    return without_redundancy(_finished(cores, carry[0, 0] * cut.carry[0, 0]), math.sqrt(cut.error2))
