"""The general network: tensors with named indices."""

import itertools
import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ttref.diagrams import MAX_TENSORS, Diagram, network_diagram
from ttref.fast import evaluation, plain
from ttref.fast.base import Train, brief
from ttref.fast.checks import as_accuracy, as_finite, as_index, as_position, check_dense_size, check_type, working_dtype
from ttref.fast.packed import to_number
from ttref.fast.threads import spans
from ttref.fast.trains import TT
from ttref.networks.contraction import MAX_COST, Names, Tensor, check_cost, contract, merged, operand, plan
from ttref.networks.conversion import exact_train

_BATCH_ENTRIES = 1 << 18


class Network:
    """The tensor whose entry at `output` is the product of `tensors`, summed over all other indices. Immutable.

    `indices[k]` names the axes of `tensors[k]`; a string stands for its letters. Any number of tensors may share an
    index. A method whose cost would pass `max_cost` multiplications is refused before it starts.

    >>> x = ttref.networks.Network([np.ones((2, 3)), np.ones((3, 4))], ["ir", "rj"], "ij")
    >>> x.shape, x.storage, x.entries([[0, 1]])
    ((2, 4), 18, array([3.]))
    """

    _places: Sequence[complex] = ()  # where a diagram puts each tensor, if the graph alone would mislead

    def __init__(
        self,
        tensors: Iterable[ArrayLike],
        indices: Iterable[Iterable[Hashable]],
        output: Iterable[Hashable],
        *,
        error: float = 0.0,
    ) -> None:
        arrays = [as_finite(tensor, f"tensors[{k}]") for k, tensor in enumerate(tensors)]
        self._indices, self._output, self._error = tuple(map(tuple, indices)), tuple(output), float(error)
        if not arrays or len(arrays) != len(self._indices):
            raise ValueError(f"there are {len(arrays)} tensors and {len(self._indices)} lists of indices")
        self._sizes: dict[Hashable, int] = {}
        for k, (array, names) in enumerate(zip(arrays, self._indices)):
            if array.ndim != len(names) or array.size == 0:
                raise ValueError(f"tensors[{k}] has shape {array.shape}; it needs a nonempty axis for each of {names}")
            for name, size in zip(names, array.shape):
                if self._sizes.setdefault(name, size) != size:
                    raise ValueError(f"index {name!r} has size {size} in tensors[{k}], but {self._sizes[name]} before")
        if len(set(self._output) & set(self._sizes)) != len(self._output):
            raise ValueError(f"output must name indices of the tensors, each once, not {self._output}")
        dtype = working_dtype(*arrays)
        self._tensors = tuple(np.frombuffer(np.asarray(a, dtype).tobytes(), dtype).reshape(a.shape) for a in arrays)

    @staticmethod
    def from_train(x: Train) -> Network:
        """A `TT`, or a `TTMatrix` with its row modes before its column modes, as a network.

        >>> ttref.networks.Network.from_train(ttref.TTMatrix.eye([2, 3])).shape
        (2, 3, 2, 3)
        """
        check_type(x, Train, "x")
        legs = [[f"{side}{n}" for n in range(len(x.cores))] for side in "ij"[: x.cores[0].ndim - 2]]
        indices = [(f"r{n}", *names, f"r{n + 1}") for n, names in enumerate(zip(*legs))]
        return Network(x.cores, indices, itertools.chain(*legs))

    @property
    def tensors(self) -> tuple[NDArray, ...]:
        """The tensors, read-only."""
        return self._tensors

    @property
    def indices(self) -> tuple[Names, ...]:
        """The names of each tensor's axes."""
        return self._indices

    @property
    def output(self) -> Names:
        """The names of the modes."""
        return self._output

    @property
    def shape(self) -> tuple[int, ...]:
        """The sizes of the modes."""
        return tuple(self._sizes[name] for name in self._output)

    @property
    def dtype(self) -> np.dtype:
        """float64 or complex128."""
        return self._tensors[0].dtype

    @property
    def storage(self) -> int:
        """The numbers that the tensors hold."""
        return sum(tensor.size for tensor in self._tensors)

    @property
    def error(self) -> float:
        """The relative Frobenius error of the decomposition that made this network; 0 if none did."""
        return self._error

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(shape={brief(self.shape)}, tensors={len(self._tensors)}, "
            f"storage={self.storage}, dtype={self.dtype})"
        )

    def _operands(self) -> list[Tensor]:
        return list(map(operand, self._tensors, self._indices))

    def to_dense(self, *, max_cost: float = MAX_COST) -> NDArray:
        """The full array. It is refused if the best order found needs more than `max_cost` multiplications.

        >>> ttref.networks.Network([np.ones((2, 3)), np.ones(3)], ["ir", "r"], "i").to_dense()
        array([3., 3.])
        """
        check_dense_size(math.prod(self.shape), "the dense array")
        flat = evaluation.unscaled(*contract(self._operands(), self._output, max_cost, "forming the dense array"))
        return np.require(flat, requirements="W").reshape(self.shape)

    def entries(self, index: ArrayLike, *, max_cost: float = MAX_COST) -> NDArray:
        """The entries at the rows of `index`, which is (M, N). Each costs one contraction of the bonds.

        >>> ttref.networks.ring([np.ones((2, 3, 2))] * 4).entries([[0, 1, 2, 0]])
        array([16.])
        """
        index = evaluation.wrapped(as_index(index, len(self._output), "index"), np.array(self.shape), "index")
        column, sample, tensors = {name: n for n, name in enumerate(self._output)}, object(), []
        for tensor in self._operands():
            modes, bonds = ([name for name in tensor.names if (name in column) == side] for side in (True, False))
            array = tensor.array.transpose([tensor.names.index(name) for name in modes + bonds])
            names = (sample, *bonds) if modes else tuple(bonds)
            tensors.append((np.asarray(array, order="C"), [column[name] for name in modes], names))
        order = plan([names for *_, names in tensors], [sample], self._sizes | {sample: max(len(index), 1)})
        largest, values = -(-order.largest // max(len(index), 1)), np.empty(len(index), self.dtype)
        check_cost(order.cost, largest, max_cost, "finding the entries")
        for rows in spans(len(index), max(_BATCH_ENTRIES // largest, 1)):
            result = order.run([Tensor(array[(*index[rows].T[modes], ...)], names) for array, modes, names in tensors])
            values[rows] = evaluation.unscaled(
                result.arranged([name for name in result.names if name is sample]), result.exponent
            )
        return values

    def norm(self, *, max_cost: float = MAX_COST) -> float:
        """The Frobenius norm, from the inner product; or, where terms cancel in that, from `to_tt`.

        >>> round(ttref.networks.ring([np.ones((2, 4, 2))] * 3).norm(), 9)
        64.0
        """
        # Two runs round differently, and so disagree as far as cancellation has spoiled them.
        (first, a), (second, b) = (_scaled_vdot(self, self, max_cost, factor) for factor in (1.0, 1.01))
        second = math.ldexp(second.real, min(b - a, 500)) / 1.01 ** len(self._tensors)
        if abs(second - first.real) < 1e-14 * math.sqrt(len(self._tensors)) * first.real:
            return to_number(math.sqrt(first.real * 2 ** (a % 2)), a // 2, "the norm")
        return self.to_tt(max_cost=max_cost).norm() if self._output else float(abs(self.to_dense(max_cost=max_cost)))

    def to_tt(self, *, rtol: float | None = None, max_rank: int | None = None, max_cost: float = MAX_COST) -> TT:
        """The train (8), (9), within relative Frobenius error `rtol` unless `max_rank` binds.

        O(N I R^3), where R is the product of the bonds that cross one cut between modes.

        >>> ttref.networks.ring(np.random.default_rng(0).normal(size=(4, 2, 5, 2))).to_tt().ranks
        (1, 4, 4, 4, 1)
        """
        as_accuracy(rtol, max_rank, "auto")
        if not self._output:
            raise ValueError("the network has no output index, and a train needs a mode")
        return exact_train(self._operands(), self._output, self.shape, max_cost).round(rtol=rtol, max_rank=max_rank)

    def _rebuilt(self, old: Sequence[int], new: Sequence[tuple[NDArray, Names]]) -> Network:
        """With the tensors at `old` replaced by `new`, which start at the first of those places."""
        kept = [pair for k, pair in enumerate(zip(self._tensors, self._indices)) if k not in old]
        tensors, indices = zip(*kept[: min(old)], *new, *kept[min(old) :])
        return Network(tensors, indices, self._output)

    def _unused(self, count: int) -> list[str]:
        return list(itertools.islice((name for k in itertools.count() if (name := f"s{k}") not in self._sizes), count))

    def merge(self, a: int, b: int) -> Network:
        """The network with tensors a and b contracted into one (6), which has a's remaining axes first. One product.

        >>> ttref.networks.Network([np.ones((2, 3)), np.ones((3, 4))], ["ir", "rj"], "ij").merge(0, 1).indices
        (('i', 'j'),)
        """
        pair = [as_position(k, len(self._tensors), name) for k, name in ((a, "a"), (b, "b"))]
        if pair[0] == pair[1]:
            raise ValueError(f"a and b are both tensor {pair[0]}")
        keep = {*self._output, *(name for k, names in enumerate(self._indices) if k not in pair for name in names)}
        names = tuple(dict.fromkeys(name for k in pair for name in self._indices[k] if name in keep))
        shape = [self._sizes[name] for name in names]
        check_dense_size(math.prod(shape), "the merged tensor")
        first, second = (operand(self._tensors[k], self._indices[k]) for k in pair)
        both = merged(first, second, keep)
        array = both.arranged([name for name in names if name in both.names]).reshape(shape)
        return self._rebuilt(pair, [(evaluation.unscaled(array, both.exponent), names)])

    def split(
        self, k: int, left: Iterable[Hashable], *, rtol: float | None = None, max_rank: int | None = None
    ) -> Network:
        """The network with tensor k as U Λ^½ on the indices `left`, and Λ^½ V^H on the others (7). One SVD.

        `rtol` is relative to that one tensor. The rest of the network can magnify the error.

        >>> x = ttref.networks.Network([np.ones((2, 4))], ["ij"], "ij")
        >>> [tensor.shape for tensor in x.split(0, ["i"]).tensors]
        [(2, 1), (1, 4)]
        """
        k, left, accuracy = as_position(k, len(self._tensors), "k"), tuple(left), as_accuracy(rtol, max_rank, "auto")
        tensor = Tensor(self._tensors[k], self._indices[k]).tamed()
        right = tuple(name for name in tensor.names if name not in left)
        if len({*left, *right} & {*tensor.names}) != len(tensor.names) or len(left + right) != len(tensor.names):
            raise ValueError(f"left must name some of the distinct indices {tensor.names}, not {left}")
        matrix, (bond,) = tensor.arranged(left, right), self._unused(1)
        tolerance = max(accuracy.rtol, plain.NOISE) * float(np.linalg.norm(matrix))
        lower, q, _ = plain.truncate(matrix, tolerance**2, accuracy.max_rank)
        roots = np.sqrt(np.linalg.norm(lower, axis=0))
        halves = (lower / np.where(roots > 0, roots, 1), (*left, bond)), (roots[:, None] * q, (bond, *right))
        sizes, scale = self._sizes | {bond: len(q)}, 2.0 ** (tensor.exponent / 2)
        return self._rebuilt([k], [(scale * half.reshape([sizes[n] for n in names]), names) for half, names in halves])

    def replace(self, k: int, part: Network | Train) -> Network:
        """The network with tensor k replaced by the tensors of `part` (Fig 16), which must have its shape.

        >>> x = ttref.networks.Network([np.ones((2, 4))], ["ij"], "ij")
        >>> x.replace(0, ttref.networks.Network([np.ones(2), np.ones(4)], ["a", "b"], "ab")).storage
        6
        """
        k, part = as_position(k, len(self._tensors), "k"), _as_network(part, "part")
        if part.shape != self._tensors[k].shape:
            raise ValueError(f"part has shape {part.shape}, but tensor {k} has {self._tensors[k].shape}")
        renamed = dict(zip(part._sizes, self._unused(len(part._sizes)))) | dict(zip(part.output, self._indices[k]))
        return self._rebuilt(
            [k], [(t, tuple(renamed[n] for n in names)) for t, names in zip(part.tensors, part.indices)]
        )

    def diagram(self) -> Diagram:
        """The network in the paper's notation.

        >>> ttref.networks.ring([np.ones((2, 3, 2))] * 4).diagram().svg[:4]
        '<svg'
        """
        return network_diagram(self._tensors, self._indices, self._output, repr(self), self._places)

    def _repr_svg_(self) -> str | None:
        return self.diagram().svg if len(self._tensors) <= MAX_TENSORS else None


def _as_network(x: Any, name: str) -> Network:
    if isinstance(x, Train):
        return Network.from_train(x)
    check_type(x, Network, name)
    return x


def _scaled_vdot(x: Network, y: Network, max_cost: float, factor: float = 1.0) -> tuple[complex, int]:
    """With each tensor of y multiplied by `factor`."""
    placed = []
    for side, network in enumerate((x, y)):
        renamed = {name: (side, name) for name in network._sizes} | {name: n for n, name in enumerate(network.output)}
        for k, (array, names, exponent) in enumerate(map(Tensor.tamed, network._operands())):
            tensor = Tensor(factor * array if side else array.conj(), tuple(map(renamed.get, names)), exponent)
            placed.append((k / len(network.tensors), tensor))
    in_turn = [tensor for _, tensor in sorted(placed, key=lambda pair: pair[0])]
    value, exponent = contract(in_turn, (), max_cost, "the inner product")
    return value.item(), exponent


def vdot(x: Network | Train, y: Network | Train, *, max_cost: float = MAX_COST) -> Any:
    """The sum of conj(x) * y for any two networks or trains of one shape. For trees, linear in the order.

    >>> x = ttref.networks.ring([np.ones((2, 3, 2))] * 40)
    >>> round(ttref.networks.vdot(x, x) / 12**40, 12)
    1.0
    """
    x, y = _as_network(x, "x"), _as_network(y, "y")
    if x.shape != y.shape:
        raise ValueError(f"shapes do not match: x has {brief(x.shape)} and y has {brief(y.shape)}")
    return to_number(*_scaled_vdot(x, y, max_cost), "the inner product")
