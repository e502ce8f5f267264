"""Contracting tensors with named indices, two at a time, in an order whose cost is known beforehand."""

import math
import random
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from opt_einsum import paths

from ttref.fast.checks import check_dense_size
from ttref.fast.packed import ldexp, magnitude

MAX_COST = 1e12  # multiplications, unless the caller allows more
_WORTH_SEARCHING = 1e9
_SEARCHED_TENSORS = 2000  # over all random trials, so that a refusal comes at once

Names = tuple[Hashable, ...]


class Tensor(NamedTuple):
    """2^exponent times an array, with a name for each axis."""

    array: NDArray
    names: Names
    exponent: int = 0

    def arranged(self, *groups: Sequence[Hashable]) -> NDArray:
        """The array with one axis for each group of names. An axis in no group is summed over."""
        order = [self.names.index(name) for group in groups for name in group]
        sizes = [math.prod(self.array.shape[self.names.index(name)] for name in group) for group in groups]
        rest = [axis for axis in range(len(self.names)) if axis not in order]
        array = self.array.transpose(order + rest)
        return (array.sum(tuple(range(len(order), array.ndim))) if rest else array).reshape(sizes)

    def tamed(self) -> Tensor:
        """The same numbers, with entries whose products neither overflow nor vanish."""
        power = math.frexp(magnitude(self.array).max())[1]
        return self if abs(power) < 100 else Tensor(ldexp(self.array, -power), self.names, self.exponent + power)


def operand(array: NDArray, names: Sequence[Hashable]) -> Tensor:
    """A tensor with no axis of length 1, and with a repeated name reduced to the diagonal."""
    kept = [name for name, size in zip(names, array.shape) if size > 1]
    distinct = list(dict.fromkeys(kept))
    array = array.squeeze()
    if len(distinct) < len(kept):
        array = np.einsum(array, [distinct.index(name) for name in kept], range(len(distinct)))
    return Tensor(array, tuple(distinct))


def merged(a: Tensor, b: Tensor, keep: Collection[Hashable]) -> Tensor:
    """(6): the product of two tensors, summed over each index that is not in `keep`."""
    a, b, sizes = a.tamed(), b.tamed(), dict(zip(a.names + b.names, a.array.shape + b.array.shape))
    batch, summed = ([n for n in a.names if n in b.names and (n in keep) == kept] for kept in (True, False))
    rows, columns = ([n for n in x.names if n not in y.names and n in keep] for x, y in ((a, b), (b, a)))
    left, right, names = a.arranged(batch, rows, summed), b.arranged(batch, summed, columns), (*batch, *rows, *columns)
    product = left @ right if summed else left * right
    return Tensor(product.reshape([sizes[name] for name in names]), names, a.exponent + b.exponent)


def check_cost(cost: int, largest: int, max_cost: float, what: str) -> None:
    if cost > max_cost:
        raise ValueError(
            f"{what} would take about 10^{math.log10(cost):.1f} multiplications; the limit is max_cost={max_cost:.3g}"
        )
    check_dense_size(largest, f"a step of {what}")


class Plan(NamedTuple):
    """Its multiplications, its largest tensor, and steps (a, b, kept names). Each result takes the next number."""

    cost: int
    largest: int
    steps: list[tuple[int, int, set[Hashable]]]

    def run(self, tensors: Sequence[Tensor]) -> Tensor:
        waiting = dict(enumerate(tensors))
        for number, (a, b, keep) in enumerate(self.steps, len(tensors)):
            waiting[number] = merged(waiting.pop(a), waiting.pop(b), keep)
        return waiting.popitem()[1]


def _costed(inputs: list[set], output: set, sizes: Mapping[Hashable, int], path: Sequence[Sequence[int]]) -> Plan:
    uses = Counter(name for names in [*inputs, output] for name in names)
    inputs, steps, cost, largest = list(inputs), [], 0, 1
    for a, b in path:
        uses.subtract([*inputs[a], *inputs[b]])
        kept = {name for name in inputs[a] | inputs[b] if uses[name]}
        uses.update(kept)
        cost += math.prod(sizes[name] for name in inputs[a] | inputs[b])
        largest = max(largest, math.prod(sizes[name] for name in kept))
        inputs.append(kept)
        steps.append((a, b, kept))
    return Plan(cost, largest, steps)


def _orders(inputs: list[set], output: set, sizes: Mapping[Hashable, int]) -> Iterator[Sequence[Sequence[int]]]:
    """Orders to try: as listed, which suits chains and lattices; opt_einsum's greedy one; and random greedy ones."""
    count = len(inputs)
    yield [(count + k - 2 if k > 1 else 0, k) for k in range(1, count)]
    if count > 2:
        symbols = {name: chr(number) for number, name in enumerate(sizes)}
        *sets, free = (frozenset(symbols[name] for name in names) for names in [*inputs, output])
        problem = sets, free, {symbols[name]: size for name, size in sizes.items()}
        yield paths.ssa_greedy_optimize(*problem)
        draw = random.Random(0).randrange
        for _ in range(min(_SEARCHED_TENSORS // count, 32)):
            yield paths.ssa_greedy_optimize(*problem, cost_fn=lambda ab, a, b, *_: draw(50, 150) * ab - 100 * (a + b))


def plan(indices: Sequence[Names], output: Collection[Hashable], sizes: Mapping[Hashable, int]) -> Plan:
    """The cheapest order found. The search goes on only while it could save more than it costs."""
    inputs, plans = [set(names) for names in indices], []
    for path in _orders(inputs, set(output), sizes):
        plans.append(_costed(inputs, set(output), sizes, path))
        if plans[-1].cost < (_WORTH_SEARCHING if len(plans) > 1 else 2e5 * len(inputs)):
            break
    return min(plans, key=lambda found: found.cost + 16 * found.largest)


def contract(tensors: Sequence[Tensor], output: Names, max_cost: float, what: str) -> tuple[NDArray, int]:
    """The flat result, and its power of two."""
    sizes = {name: size for tensor in tensors for name, size in zip(tensor.names, tensor.array.shape)}
    output = tuple(name for name in output if name in sizes)
    order = plan([tensor.names for tensor in tensors], output, sizes)
    check_cost(order.cost, order.largest, max_cost, what)
    result = order.run(tensors)
    return result.arranged(output), result.exponent
