"""Permuting the modes of a train by swapping neighbours."""

from collections.abc import Sequence

import numpy as np

from ttref.fast import plain, rounding
from ttref.fast.checks import Accuracy, check_dense_size
from ttref.fast.packed import Packed, mirror, pack
from ttref.kernels.truncate import split


def permute(x: Packed, order: Sequence[int], accuracy: Accuracy) -> tuple[Packed, float]:
    """Bubble sort, with the orthogonality centre riding along, dropping only noise; then one rounding."""
    targets = np.argsort(order)
    swaps = int(np.triu(targets[:, None] > targets).sum())
    cores, most = x.cores(), len(order) * (len(order) - 1) // 2
    if 2 * swaps > most:  # reversing is free
        cores, targets = mirror(cores), targets[::-1].copy()
    x = pack(cores, x.exponent)
    cut, route = (plain.truncate, plain) if accuracy.plain else (split, rounding)
    while (np.diff(targets) < 0).any():
        x = route.orthogonalize(x, len(order) - 1)
        cores = x.cores()
        tolerance = rounding.noise_level(x) * float(np.linalg.norm(cores[-1]))
        for n in range(len(cores) - 1, 0, -1):
            swap, (left, size, _), right = targets[n - 1] > targets[n], cores[n - 1].shape, cores[n].shape[2]
            if swap:
                check_dense_size(left * size * cores[n][0].size, "two cores of the permuted train")
                pair = np.tensordot(cores[n - 1], cores[n], 1).swapaxes(1, 2)
                targets[[n - 1, n]] = targets[[n, n - 1]]
                lower, q, _ = cut(pair.copy().reshape(-1, size * right), tolerance**2, Accuracy().max_rank)
                cores[n - 1] = lower.reshape(left, -1, len(q))
            else:
                lower, q, _ = cut(cores[n].reshape(len(cores[n]), -1).copy(), 0.0, Accuracy().max_rank)
                cores[n - 1] = cores[n - 1] @ lower
            cores[n] = q.reshape(len(q), -1, right)
        x = pack(cores, x.exponent)
    return rounding.round_packed(x, accuracy)
