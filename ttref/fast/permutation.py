"""Permuting the modes of a train by swapping neighbours."""

import math
from collections.abc import Sequence

import numpy as np

from ttref.fast import plain, rounding
from ttref.fast.checks import Accuracy, check_dense_size
from ttref.fast.packed import Packed, mirror, pack
from ttref.kernels.reveal import NOISE
from ttref.kernels.truncate import truncate

# The part of rtol that all swaps together may spend; it keeps the ranks between them from growing on noise.
_SWAP_SHARE = 0.01


def permute(x: Packed, order: Sequence[int], accuracy: Accuracy) -> tuple[Packed, float]:
    """Bubble sort, with the orthogonality centre riding along, and then one rounding."""
    targets = np.argsort(order)
    swaps = int(np.triu(targets[:, None] > targets).sum())
    cores, most = x.cores(), len(order) * (len(order) - 1) // 2
    if 2 * swaps > most:  # reversing is free
        cores, targets, swaps = mirror(cores), targets[::-1].copy(), most - swaps
    x, spent = pack(cores, x.exponent), 0.0
    split, route = (plain.truncate, plain) if accuracy.plain else (truncate, rounding)
    while (np.diff(targets) < 0).any():
        x = route.orthogonalize(x, len(order) - 1)
        cores = x.cores()
        norm = float(np.linalg.norm(cores[-1])) or 1.0
        tolerance = max(_SWAP_SHARE * accuracy.rtol / swaps, NOISE) * norm
        for n in range(len(cores) - 1, 0, -1):
            swap, (left, size, _), right = targets[n - 1] > targets[n], cores[n - 1].shape, cores[n].shape[2]
            if swap:
                check_dense_size(left * size * cores[n][0].size, "two cores of the permuted train")
                pair = np.tensordot(cores[n - 1], cores[n], 1).swapaxes(1, 2)
                targets[[n - 1, n]] = targets[[n, n - 1]]
                lower, q, error2 = split(pair.copy().reshape(-1, size * right), tolerance**2, Accuracy().max_rank)
                cores[n - 1] = lower.reshape(left, -1, len(q))
            else:
                lower, q, error2 = split(cores[n].reshape(len(cores[n]), -1).copy(), 0.0, Accuracy().max_rank)
                cores[n - 1] = cores[n - 1] @ lower
            cores[n] = q.reshape(len(q), -1, right)
            spent += math.sqrt(error2) / norm
        x = pack(cores, x.exponent)
    x, error = rounding.round_packed(x, accuracy._replace(rtol=max(accuracy.rtol - spent, 0.0)))
    return x, math.hypot(error, spent)
