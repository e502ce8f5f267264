"""For cross approximation: a hash table of multi-indices, and pivoted elimination."""

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.jit import kernel
from ttref.kernels.multiply import abs2


@kernel
def register(keys: NDArray, count: int, table: NDArray, places: NDArray) -> int:
    """The first `count` keys are in the table, and a batch follows them. Add its new ones, and close the gaps.

    `places` gets where each key of the batch is kept. Returns the new count. The table's size is a power of two.
    """
    mask, words, first = np.uint64(len(table) - 1), keys.shape[1], count
    for m in range(len(places)):
        mixed = np.uint64(0)
        for w in range(words):
            mixed = (mixed ^ np.uint64(keys[first + m, w])) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(29)
        slot = (mixed * np.uint64(0xBF58476D1CE4E5B9)) >> np.uint64(31) & mask
        while table[slot] >= 0:
            w = 0
            while w < words and keys[table[slot], w] == keys[first + m, w]:
                w += 1
            if w == words:
                break
            slot = (slot + np.uint64(1)) & mask
        if table[slot] < 0:
            for w in range(words):
                keys[count, w] = keys[first + m, w]
            table[slot] = count
            count += 1
        places[m] = table[slot]
    return count


@kernel
def new_indices(left: NDArray, size: int, right: NDArray, places: NDArray, known: int, count: int) -> NDArray:
    """Of all (row of left, i, row of right), in C order, those that `register` found to be new."""
    before, after = left.shape[1], right.shape[1]
    index, m, made = np.empty((count - known, before + 1 + after), np.int64), 0, 0
    for a in range(len(left)):
        for i in range(size):
            for b in range(len(right)):
                if places[m] == known + made:
                    for n in range(before):
                        index[made, n] = left[a, n]
                    index[made, before] = i
                    for n in range(after):
                        index[made, before + 1 + n] = right[b, n]
                    made += 1
                m += 1
    return index


@kernel
def interpolate(e: NDArray, tolerance: float, max_rank: int) -> tuple[NDArray, NDArray]:
    """E ~ E[:, pivots] W to an entrywise tolerance, by Gauss-Jordan elimination with full pivoting. Destroys E.

    Returns the pivots, at least one, and W.
    """
    (n, m), rank = e.shape, 0
    pivots, sizes = np.zeros(min(n, m, max_rank), np.int64), np.zeros(n)
    for j in range(n):
        for i in range(m):
            sizes[j] = max(sizes[j], abs2(e[j, i]))
    while rank < len(pivots):
        best = rank + np.argmax(sizes[rank:])
        if sizes[best] <= tolerance**2 and (rank > 0 or sizes[best] == 0):
            break
        p = 0
        for i in range(m):
            e[rank, i], e[best, i] = e[best, i], e[rank, i]
            if abs2(e[rank, i]) > abs2(e[rank, p]):
                p = i
        row, scale = e[rank], 1 / e[rank, p]
        for i in range(m):
            row[i] *= scale
        row[p] = 1
        for j in range(n):
            if j != rank:
                other, factor, largest = e[j], e[j, p], 0.0
                for i in range(m):
                    other[i] -= factor * row[i]
                    largest = max(largest, abs2(other[i]))
                sizes[j] = largest
        pivots[rank] = p
        rank += 1
    if rank == 0:
        e[0, 0], rank = 1, 1
    return pivots[:rank], e[:rank]
