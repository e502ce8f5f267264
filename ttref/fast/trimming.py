"""Deleting the indices of a train's bonds that carry next to nothing, in O(R^2) for each core.

Exact sums and products of rounded trains have many. Their weights are estimated as if no terms cancelled, and a sketch
then measures what was really lost.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.fast.checks import as_rng
from ttref.fast.packed import Packed, pack
from ttref.fast.sketching import SHARE, Core, joined, sketch_both, width_and_margin
from ttref.fast.threads import run_all, thread_count
from ttref.kernels.reveal import NOISE

_LEAST_RANK = 40
_WORTH_DELETING = 0.25  # of a bond


class Trimmed(NamedTuple):
    """A smaller train within 2^exponent `lost` of the given one, which is probably at most `share` of its norm."""

    train: Packed
    lost: float
    exponent: int
    share: float

    def is_within_share(self, norm: float, exponent: int) -> bool:
        return self.lost <= self.share * math.ldexp(norm, min(exponent - self.exponent, 900))


def _squares(core: NDArray) -> NDArray:
    return np.einsum("aib,aib->ab", core.conj() if core.dtype.kind == "c" else core, core).real


def _shares(squares: list[NDArray]) -> list[NDArray]:
    """For each bond of a run of cores, the fraction of the squared norm that passes through each index."""
    lefts, rights = [np.ones(len(squares[0]))], [np.ones(squares[-1].shape[1])]
    for forward, backward in zip(squares, reversed(squares)):
        lefts.append(lefts[-1] / lefts[-1].sum() @ forward)
        rights.append(backward @ (rights[-1] / rights[-1].sum()))
    return [left * right / (left @ right) for left, right in zip(lefts, reversed(rights))]


@np.errstate(all="ignore")  # a zero train gives NaN, and is left alone
def trimmed(x: Packed, rtol: float) -> Trimmed | None:
    """None if little can be deleted within a small share of `rtol`."""
    order, widest = len(x.layout), int(x.layout[:, 1].argmax())
    width, margin = width_and_margin(order)
    least = SHARE * rtol / (12 * margin * math.sqrt(order))
    if x.layout[widest, 1] < max(_LEAST_RANK, 1.5 * width) or least < NOISE:
        return None
    cores, threads = x.cores(), thread_count(x.flops())
    probe = _shares([_squares(core) for core in cores[widest - 1 : widest + 1]])[1]
    if np.mean(probe < least**2) < _WORTH_DELETING:
        return None
    used = [np.flatnonzero(~(share < least**2)) for share in _shares(run_all(_squares, cores, threads))]
    kept = [core[rows].take(columns, 2) for core, rows, columns in zip(cores, used, used[1:])]
    sides = [
        [[Core(core, True) for core in train[order // 2 - 1 :: -1]] for train in (cores, kept)],
        [[Core(core) for core in train[order // 2 :]] for train in (cores, kept)],
    ]
    generators = as_rng(None).spawn(2)
    wholes, parts = zip(
        *run_all(lambda k: sketch_both(sides[k][0], sides[k][1], width, generators[k]), (0, 1), threads)
    )
    unit = -parts[0][1] - parts[1][1]
    sketch = joined(parts[0], parts[1], unit)
    lost = margin * float(np.linalg.norm(joined(wholes[0], wholes[1], unit) - sketch))
    share = float(4 * lost / np.linalg.norm(sketch))  # with room, since the sketch only estimates the norm
    return Trimmed(pack(kept, x.exponent), lost, x.exponent - unit, share) if share <= SHARE * rtol else None
