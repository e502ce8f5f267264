"""The paper's models, Figs 10-15, as networks. Each only names the indices of the tensors that it is given."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ttref.networks.network import Network

Grid = Sequence[Sequence[ArrayLike]]


def _modes(count: int, letter: str = "i") -> list[str]:
    return [f"{letter}{n}" for n in range(count)]


def _ring_indices(legs: Sequence[str], letter: str) -> list[tuple[str, ...]]:
    return [(f"{letter}{n}", leg, f"{letter}{(n + 1) % len(legs)}") for n, leg in enumerate(legs)]


def ring(cores: Sequence[ArrayLike]) -> Network:
    """The tensor chain (Fig 10): an entry is the trace of a product of slices. Cores are (R, I, R').

    >>> ttref.networks.ring([np.ones((2, 5, 3)), np.ones((3, 4, 2))]).entries([[0, 0]])
    array([6.])
    """
    return Network(cores, _ring_indices(_modes(len(cores)), "r"), _modes(len(cores)))


def tree(root: Any, *, error: float = 0.0) -> Network:
    """A hierarchical Tucker or tree network (Figs 10, 13a), with its leaves as modes from left to right.

    A leaf is a matrix (I, R). Any other node is a tuple (core, child, child, ...), whose core has an axis for each
    child, and then one for its parent unless it is the root.

    >>> U = np.ones((5, 2))
    >>> ttref.networks.tree((np.ones((3, 2)), (np.ones((2, 2, 3)), U, U), U)).shape
    (5, 5, 5)
    """
    tensors, indices, output = [], [], list[str]()
    bonds, waiting = (f"r{k}" for k in itertools.count()), [(root, list[str]())]
    while waiting:
        node, up = waiting.pop()
        core, *children = node if isinstance(node, tuple) else [node]
        down = [next(bonds) for _ in children] or [f"i{len(output)}"]
        output += [] if children else down
        waiting += [(child, [name]) for child, name in zip(children[::-1], down[::-1])]
        tensors.append(core)
        indices.append(down + up)
    return Network(tensors, indices, output, error=error)


def _cells(grid: Grid) -> tuple[list[tuple[int, int, ArrayLike]], int, int]:
    if len(lengths := {len(row) for row in grid}) != 1:
        raise ValueError(f"grid must be rows of equal length, not of lengths {sorted(lengths)}")
    return [(r, c, tensor) for r, row in enumerate(grid) for c, tensor in enumerate(row)], len(grid), len(grid[0])


def _square_lattice(grid: Grid, letters: str) -> Network:
    (cells, height, width), indices = _cells(grid), []
    for r, c, tensor in cells:
        legs = [f"{letter}{r},{c}" for letter in letters if np.ndim(tensor) != 4]
        indices.append((f"v{r},{c}", f"h{r},{c}", *legs, f"h{r},{(c + 1) % width}", f"v{(r + 1) % height},{c}"))
    output = [name for letter in letters for names in indices for name in names if name[0] == letter]
    return Network([tensor for *_, tensor in cells], indices, output)


def peps(grid: Grid) -> Network:
    """A PEPS (Fig 12) from rows of tensors (up, left, I, right, down), with modes row by row.

    Opposite edges are joined, so outer bonds of size 1 give open boundaries. A tensor with no I is internal (Fig 16).

    >>> ttref.networks.peps([[np.ones((2, 2, 3, 2, 2))] * 2] * 2).entries([[0, 1, 2, 0]])
    array([256.])
    """
    return _square_lattice(grid, "i")


def pepo(grid: Grid) -> Network:
    """A PEPO (Fig 12) from tensors (up, left, I, J, right, down): all row modes, then all column modes. As `peps`.

    >>> ttref.networks.pepo([[np.ones((1, 1, 2, 3, 1, 1))] * 2]).shape
    (2, 2, 3, 3)
    """
    return _square_lattice(grid, "ij")


def honeycomb(grid: Grid) -> Network:
    """A honeycomb (Fig 13b), laid out as a brick wall, from rows of tensors (left, I, right, vertical).

    The vertical bond goes down where row + column is even, and else up. Edges are as in `peps`.

    >>> ttref.networks.honeycomb([[np.ones((2, 3, 2, 2))] * 2] * 2).entries([[0, 0, 0, 0]])
    array([64.])
    """
    (cells, height, width), indices = _cells(grid), []
    for r, c, tensor in cells:
        above = r - (r + c) % 2 if height % 2 else (r - (r + c) % 2) % height
        legs = [f"i{r},{c}"] if np.ndim(tensor) != 3 else []
        indices.append((f"h{r},{c}", *legs, f"h{r},{(c + 1) % width}", f"v{above},{c}"))
    return Network([tensor for *_, tensor in cells], indices, [names[1] for names in indices if len(names) == 4])


def mera(top: ArrayLike, layers: Sequence[tuple[Sequence[ArrayLike], Sequence[ArrayLike]]]) -> Network:
    """A binary MERA (Fig 13c). `top` has an axis for each coarsest site, and each layer doubles the sites.

    A layer is (isometries, disentanglers), one of each for every site k. The isometry (above, left, right) makes sites
    2k and 2k + 1; the disentangler (in, in, out, out) then acts on 2k + 1 and 2k + 2, round the ring.

    >>> w, u = np.ones((2, 2, 2)), np.ones((2, 2, 2, 2))
    >>> ttref.networks.mera(np.ones((2, 2)), [([w] * 2, [u] * 2), ([w] * 4, [u] * 4)]).shape
    (2, 2, 2, 2, 2, 2, 2, 2)
    """
    sites = _modes(np.ndim(top), "top")
    tensors, indices, places, radius = [top], [sites], [0j], 0.0
    for level, (isometries, disentanglers) in enumerate(layers):
        if not len(isometries) == len(disentanglers) == len(sites):
            raise ValueError(f"layers[{level}] needs {len(sites)} isometries and as many disentanglers")
        count = 2 * len(sites)
        made, mixed = _modes(count, f"w{level},"), _modes(count, f"u{level},")
        tensors += [*isometries, *disentanglers]
        indices += [[site, *made[2 * k : 2 * k + 2]] for k, site in enumerate(sites)]
        indices += [[made[k], made[(k + 1) % count], mixed[k], mixed[(k + 1) % count]] for k in range(1, count, 2)]
        for first in (1, 2):  # each layer is drawn as two circles round the top
            radius = max(radius + 0.85, count / 8)
            places += [radius * np.exp(2j * np.pi * k / count) for k in range(first, count + 1, 2)]
        sites = mixed
    network = Network(tensors, indices, sites)
    network._places = places
    return network


class _Factored(Network):
    @property
    def factors(self) -> tuple[NDArray, ...]:
        """The matrix (I, R) of each mode."""
        return self.tensors[1:]


class CP(_Factored):
    """The sum over r of weights[r] times the outer product of column r of each factor (Fig 17).

    >>> ttref.networks.CP([1, -1], [np.eye(2)] * 2).to_dense()
    array([[ 1.,  0.],
           [ 0., -1.]])
    """

    def __init__(self, weights: ArrayLike, factors: Sequence[ArrayLike], *, error: float = 0.0) -> None:
        modes = _modes(len(factors))
        super().__init__([weights, *factors], ["r", *((mode, "r") for mode in modes)], modes, error=error)

    @property
    def weights(self) -> NDArray:
        """The weight of each term."""
        return self.tensors[0]


class Tucker(_Factored):
    """A core times one matrix (I, R) along each mode (3).

    >>> ttref.networks.Tucker(np.ones((2, 3)), [np.ones((4, 2)), np.ones((5, 3))]).shape
    (4, 5)
    """

    def __init__(self, core: ArrayLike, factors: Sequence[ArrayLike], *, error: float = 0.0) -> None:
        modes, bonds = _modes(len(factors)), _modes(len(factors), "r")
        super().__init__([core, *factors], [bonds, *zip(modes, bonds)], modes, error=error)

    @property
    def core(self) -> NDArray:
        """The core, with an axis for each factor."""
        return self.tensors[0]


def distributed_tucker(core: Sequence[ArrayLike], factors: Sequence[Sequence[ArrayLike]]) -> Network:
    """Fig 15: a Tucker model whose core and factors are trains or rings, each given as its cores (R, I, R').

    The last mode of a factor is its Tucker rank. Its other modes are the digits of its row, and the network's modes.

    >>> factor = [np.ones((1, 2, 3)), np.ones((3, 2, 3)), np.ones((3, 4, 1))]
    >>> ttref.networks.distributed_tucker([np.ones((2, 4, 2))] * 3, [factor] * 3).shape
    (2, 2, 2, 2, 2, 2)
    """
    if len(core) != len(factors):
        raise ValueError(f"core has {len(core)} modes, but there are {len(factors)} factors")
    bonds, output = _modes(len(core), "r"), []
    tensors, indices = [], []
    for n, (factor, hub, names) in enumerate(zip(factors, core, _ring_indices(bonds, "g"))):
        digits = _modes(len(factor) - 1, f"i{n},")
        tensors += [*factor, hub]
        indices += [*_ring_indices([*digits, bonds[n]], f"a{n},"), names]
        output += digits
    return Network(tensors, indices, output)
