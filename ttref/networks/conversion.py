"""Any network as a train, by the merge and split steps (8) and (9) along its modes."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from ttref.fast.trains import TT
from ttref.kernels.reveal import NOISE
from ttref.kernels.sweeps import reduce_rows
from ttref.networks.contraction import Names, Tensor, check_cost, merged

_RANK = object()  # the name of the train's newest bond


def _sites(tensors: Sequence[Tensor], output: Names, sizes: dict[Hashable, int]) -> list[int]:
    """The mode at which each tensor is merged in, chosen to keep the product of all ranks least.

    That is a linear programme in the sites and in the first and last site of each index. Its vertices are whole.
    """
    place = {name: n for n, name in enumerate(output)}
    latest = [min((place[name] for name in tensor.names if name in place), default=None) for tensor in tensors]
    if None not in latest:
        return latest  # type: ignore[return-value]
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    first, end = {name: len(tensors) + 2 * k for k, name in enumerate(sizes)}, len(output) - 1
    ordered = np.array(
        [pair for k, t in enumerate(tensors) for n in t.names for pair in ((first[n], k), (k, first[n] + 1))], int
    ).ravel()
    weights = np.append(np.zeros(len(tensors)), np.outer(np.log(list(sizes.values())), [-1, 1]))
    bounds = [(0, end if site is None else site) for site in latest]
    bounds += [bound for name in sizes for bound in ((0, end), (place.get(name, 0), end))]
    rows = np.arange(len(ordered)) // 2
    matrix = coo_array((np.resize([1.0, -1.0], len(rows)), (rows, ordered)), (len(rows) // 2, len(weights)))
    found = linprog(weights, matrix, np.zeros(len(rows) // 2), bounds=bounds, method="highs-ds")
    return np.rint(found.x[: len(tensors)]).astype(int).tolist()


def _schedule(
    tensors: Sequence[Tensor], output: Names, shape: Sequence[int], max_cost: float
) -> list[list[tuple[Tensor, set[Hashable]]]]:
    """For each mode, the tensors to merge in and the names to keep each time. Refuses what would cost too much."""
    sizes = {name: size for tensor in tensors for name, size in zip(tensor.names, tensor.array.shape)}
    groups: list[list[Tensor]] = [[] for _ in output]
    for tensor, site in zip(tensors, _sites(tensors, output, sizes)):
        groups[site].append(tensor)
    uses = Counter([*output, *(name for tensor in tensors for name in tensor.names)])
    schedule: list[list[tuple[Tensor, set[Hashable]]]] = []
    names, rank, cost, largest = set[Hashable](), 1, 0, 1

    def size_of(names: set[Hashable]) -> int:
        return rank * math.prod(sizes[name] for name in names)

    for mode, size, group in zip(output, shape, groups):
        schedule.append([])
        while group:
            tensor = group.pop(min(range(len(group)), key=lambda k: size_of(names ^ set(group[k].names))))
            uses.subtract(tensor.names)
            cost += size_of(names | set(tensor.names))
            names = {name for name in names | set(tensor.names) if uses[name]}
            largest = max(largest, size_of(names))
            schedule[-1].append((tensor, names | {_RANK}))
        uses.subtract([mode])
        entries, names = size_of(names), {name for name in names if uses[name]}
        entries = max(entries, size * size_of(names))
        rank = min(rank * size, size_of(names) // rank)
        cost, largest = cost + 4 * entries * rank, max(largest, entries)
    check_cost(cost, largest, max_cost, "the conversion to a train")
    return schedule


def exact_train(tensors: Sequence[Tensor], output: Names, shape: Sequence[int], max_cost: float) -> TT:
    """The network's tensor to rounding. A rank is at most the product of the bonds that cross it."""
    schedule = _schedule(tensors, output, shape, max_cost)
    needed = Counter(name for tensor in tensors for name in tensor.names)
    rest = Tensor(np.ones(1, np.result_type(*{tensor.array.dtype for tensor in tensors})), (_RANK,))
    cores: list[NDArray] = []
    for mode, size, steps in zip(output, shape, schedule):
        for tensor, keep in steps:
            rest = merged(rest, tensor, keep)
            needed.subtract(tensor.names)
        own = mode
        if size > 1 and needed[mode]:  # a later tensor has this index too, so a copy of it travels on
            own = object()
            rest = merged(rest, Tensor(np.eye(size), (mode, own)), {*rest.names, own})
        rest, bonds = rest.tamed(), [name for name in rest.names if name not in (_RANK, own)]
        matrix = np.array(rest.arranged(bonds, [_RANK, own] if size > 1 else [_RANK]), order="C")
        lower, q = reduce_rows(matrix, NOISE, True)
        cores.append(q.T.reshape(-1, size, len(q)))
        lengths = [rest.array.shape[rest.names.index(name)] for name in bonds]
        rest = Tensor(lower.reshape(*lengths, -1), (*bonds, _RANK), rest.exponent)
    cores[-1] = cores[-1] * rest.array
    return TT._from_scaled(cores, rest.exponent)
