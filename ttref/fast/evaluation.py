"""Numbers from packed trains: the dense array, chosen entries and inner products."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttref.fast.checks import check_dense_size
from ttref.fast.packed import Packed, ldexp, make_layout
from ttref.fast.threads import WORTH_THREADS, run_all, spans, thread_count
from ttref.kernels import evaluate

_MERGED_WORK = 1 << 16  # size times rank, up to which choosing a cut costs more than it saves
_TABLE_ENTRIES = 1 << 17  # a table of merged cores should stay in cache


def unscaled(values: NDArray, exponent: Any) -> NDArray:
    """values * 2^exponent, or an error if that overflows."""
    if not (exponent.any() if isinstance(exponent, np.ndarray) else exponent):
        return values
    values = ldexp(values, exponent)
    if not np.isfinite(values).all():
        raise OverflowError("an entry is beyond float64; scale the train down, or use log_norm for its size")
    return values


def halves(x: Packed) -> tuple[NDArray, NDArray, int, int]:
    """A train of several cores as 2^exponent left @ right. Also returns how many cores `left` holds."""
    heads, ranks = np.cumprod(x.layout[:, 2].astype(float)), x.layout[1:, 1]
    # Merging costs about R^2 for each row of a half, and the product R for each entry. The right half is reread.
    cut = int((ranks * (heads[-1] + 8 * ranks.max() * (heads + 1.5 * heads[-1] / heads)[:-1])).argmin()) + 1
    check_dense_size(int(max(heads[cut - 1], heads[-1] / heads[cut - 1]) * ranks[cut - 1]), "half of the train")
    left, a = evaluate.merge(x.data, x.layout[:cut], True)
    right, b = evaluate.merge(x.data, x.layout[cut:], False)
    left, right, exponent = left.reshape(-1, ranks[cut - 1]), right.reshape(ranks[cut - 1], -1), a + b + x.exponent
    if abs(exponent) < 600:  # both halves are well scaled, so nothing can overflow
        left, exponent = left * 2.0**exponent, 0
    return left, right, exponent, cut


def to_dense(x: Packed) -> NDArray:
    """The flat array, as one product of the two merged halves."""
    sizes = x.layout[:, 2].tolist()
    size = math.prod(sizes)
    check_dense_size(size, "the dense array")
    if len(sizes) == 1 or size * x.layout[len(sizes) // 2, 1] <= _MERGED_WORK:
        values, exponent = evaluate.merge(x.data, x.layout, True)
        return unscaled(values, exponent + x.exponent)
    left, right, exponent, _ = halves(x)
    out = np.empty((len(left), right.shape[1]), x.data.dtype)
    threads = thread_count(size * (2.0 * len(right) + 32))
    run_all(
        lambda rows: evaluate.outer_rows(left[rows], right, out[rows]),
        spans(len(out), -(-len(out) // threads)),
        threads,
    )
    return unscaled(out.ravel(), exponent)


def _groups(layout: NDArray, count: int) -> list[int]:
    """Where to cut the train into runs whose merged cores are cheaper to build than `count` entries are to find."""
    shapes = layout[:, 1:].tolist()

    def reach(cores: list[list[int]]) -> int:
        table = cores[0][0] * cores[0][1]
        for n, (_, size, right) in enumerate(cores[1:], 1):
            table *= size
            if table > count or table * right > _TABLE_ENTRIES:
                return n
        return len(cores)

    last = len(shapes) - reach([shape[::-1] for shape in shapes[:-65:-1]])
    cuts = [0]
    while cuts[-1] < last:
        cuts.append(cuts[-1] + reach(shapes[cuts[-1] : min(cuts[-1] + 64, last)]))
    return [*cuts, len(shapes)]


def wrapped(index: NDArray, sizes: NDArray, name: str) -> NDArray:
    """Multi-indices with the negative ones counted from the end."""
    for m, n in np.argwhere((index < -sizes) | (index >= sizes))[:1]:
        raise IndexError(f"{name}[{m}, {n}] is {index[m, n]}, out of range for size {sizes[n]}")
    return index % sizes


def entries(x: Packed, index: NDArray) -> NDArray:
    """The entries at the rows of a C-ordered int64 `index`."""
    index = index.view()
    index.flags.writeable = False  # one compiled version serves read-only callers too
    sizes = x.layout[:, 2]
    digits = np.array([sizes, np.ones_like(sizes)])
    data, layout, exponent, cuts = x.data, x.layout, x.exponent, list(range(len(sizes) + 1))
    if len(index) >= 512:
        cuts, tables, shapes = _groups(x.layout, len(index) // 8), [], []
        for first, end in zip(cuts, cuts[1:]):
            table, power = evaluate.merge(x.data, x.layout[first:end], end < len(sizes))
            digits[1, first : end - 1] = sizes[end - 1 : first : -1].cumprod()[::-1]
            tables.append(table)
            shapes.append((x.layout[first, 1], sizes[first:end].prod(), x.layout[end - 1, 3]))
            exponent += power
        data, layout = np.concatenate(tables), make_layout(shapes)
    last = np.ascontiguousarray(data[layout[-1, 0] :].reshape(layout[-1, 1], -1).T)
    groups, out, powers = np.array(cuts), np.empty(len(index), data.dtype), np.empty(len(index), np.int32)

    def find(rows: slice) -> bool:
        return evaluate.entries(data, layout, last, groups, digits, index[rows], out[rows], powers[rows])

    threads = thread_count(len(index) * (8.0 * int(layout[:, 1] @ layout[:, 3]) + 50 * len(sizes)))
    if not all(run_all(find, spans(len(index), max(-(-len(index) // threads), 1)), threads)):
        return entries(x, wrapped(index, sizes, "index"))
    return unscaled(out, powers + np.int64(exponent) if exponent else powers)


def inner(x: Packed, y: Packed) -> tuple[complex, int]:
    """sum(conj(x) * y) as a number and a power of two."""
    if x.data.dtype != y.data.dtype:
        x, y = x.astype(np.complex128), y.astype(np.complex128)
    if x.data.size * y.data.size < WORTH_THREADS * 100 or (threads := thread_count(x.flops() + y.flops())) == 1:
        value, exponent = evaluate.inner(x.data, x.layout, y.data, y.layout)
        return value, exponent + x.exponent + y.exponent

    def half(forward: bool) -> tuple[NDArray, int]:
        cores = slice(len(x.layout) // 2) if forward else slice(len(x.layout) // 2, None)
        return evaluate.overlap(x.data, x.layout[cores], y.data, y.layout[cores], forward)

    (left, a), (right, b) = run_all(half, (True, False), threads)
    return (left * right.T).sum().item(), a + b + x.exponent + y.exponent
