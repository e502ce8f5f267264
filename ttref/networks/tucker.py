"""Tucker and hierarchical Tucker decompositions. Each step projects one group of modes on its leading subspace.

The projections are nested, so their squared errors add up, and what one step leaves of the budget goes to the next.
"""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ttref.fast.checks import Accuracy, as_accuracy, as_rng, as_tensor
from ttref.fast.decomposition import split_columns
from ttref.fast.evaluation import unscaled
from ttref.fast.threads import serial_blas
from ttref.networks.contraction import Tensor
from ttref.networks.models import Tucker, tree
from ttref.networks.network import Network


class _Projections:
    """An array after some of its `steps` projections. Its modes are named by their numbers."""

    def __init__(self, array: NDArray, steps: int, accuracy: Accuracy, rng: Any) -> None:
        names = tuple(range(array.ndim))
        self.rest = Tensor(array.T, names[::-1]) if array.flags.f_contiguous else Tensor(array, names)
        self.steps, self.accuracy, self.rng, self.error2 = steps, accuracy, as_rng(rng), 0.0

    def project(self, names: Sequence[Hashable], new: Hashable) -> NDArray:
        """Merge these modes into a shorter one. Returns its basis, with an axis for each of them and then its own."""
        sizes = dict(zip(self.rest.names, self.rest.array.shape))
        others, kept2 = [name for name in sizes if name not in names], max(1 - self.error2, 1e-300)
        share = math.sqrt(max(self.accuracy.rtol**2 - self.error2, 0.0) / self.steps / kept2)
        weights, basis, error, exponent = split_columns(
            self.rest.arranged(others, names), self.accuracy._replace(rtol=share), self.rng
        )
        shape = [*(sizes[name] for name in others), len(basis)]
        self.rest = Tensor(weights.reshape(shape), (*others, new), self.rest.exponent + exponent)
        self.steps, self.error2 = self.steps - 1, self.error2 + error**2 * kept2
        return basis.T.reshape(*(sizes[name] for name in names), -1)

    def sort_last(self) -> NDArray:
        """Rotate the last mode to orthogonal slices of falling norm, and move it first. Returns the rotation."""
        array, names, exponent = self.rest
        matrix = array.reshape(-1, array.shape[-1])
        with serial_blas():
            rotation = np.linalg.eigh(matrix.conj().T @ matrix)[1][:, ::-1]
            turned = (rotation.T @ matrix.T).reshape(-1, *array.shape[:-1])
        self.rest = Tensor(turned, (names[-1], *names[:-1]), exponent)
        return rotation.conj()

    def core(self, names: Sequence[Hashable]) -> NDArray:
        return unscaled(self.rest.array.transpose([self.rest.names.index(name) for name in names]), self.rest.exponent)


def hosvd(
    array: ArrayLike, *, rtol: float | None = None, max_rank: int | None = None, method: str = "auto", rng: Any = None
) -> Tucker:
    """The sequentially truncated HOSVD, within relative Frobenius error `rtol` unless `max_rank` binds. O(size I).

    The factors have orthonormal columns, the most important first.

    >>> x = ttref.networks.hosvd(np.fromfunction(lambda i, j, k: i + j * k, (9, 8, 7)), rtol=1e-10)
    >>> x.core.shape, x.factors[0].shape
    ((2, 2, 2), (9, 2))
    """
    array = as_tensor(array, "array")
    work = _Projections(array, array.ndim, as_accuracy(rtol, max_rank, method), rng)
    factors = {n: work.project([n], n) for n in work.rest.names[::-1]}
    modes = range(array.ndim)
    if 0.1 < work.error2 / (work.accuracy.rtol**2 or 1e-300) < 0.8:  # the first modes may have kept noise needlessly
        work.steps = array.ndim - 1
        factors |= {n: factors[n] @ work.project([n], n) for n in work.rest.names[: work.steps]}
    for n in work.rest.names[::-1]:
        factors[n] = factors[n] @ work.sort_last()
    return Tucker(work.core(modes), [factors[n] for n in modes], error=math.sqrt(work.error2))


def hierarchical_svd(
    array: ArrayLike, *, rtol: float | None = None, max_rank: int | None = None, method: str = "auto", rng: Any = None
) -> Network:
    """A balanced binary `tree` (Fig 13a), within relative Frobenius error `rtol` unless `max_rank` binds. O(size I).

    >>> x = ttref.networks.hierarchical_svd(np.sin(np.arange(4**4.0)).reshape(4, 4, 4, 4), rtol=1e-10)
    >>> [tensor.shape for tensor in x.tensors]
    [(2, 2), (2, 2, 2), (4, 2), (4, 2), (2, 2, 2), (4, 2), (4, 2)]
    """
    array = as_tensor(array, "array")
    work = _Projections(array, max(2 * array.ndim - 2, 1), as_accuracy(rtol, max_rank, method), rng)

    def branches(first: int, end: int) -> tuple[list[int], list[Any]]:
        """The names and the subtrees below these modes. A subtree takes the name of its first mode."""
        middle = (first + end) // 2
        parts = [(a, b) for a, b in ((first, middle), (middle, end)) if a < b]
        return [a for a, _ in parts], [node(a, b) for a, b in parts[::-1]][::-1]

    def node(first: int, end: int) -> Any:
        if end - first == 1:
            return work.project([first], first)
        names, children = branches(first, end)
        return work.project(names, first), *children

    names, children = branches(0, array.ndim)
    return tree((work.core(names), *children), error=math.sqrt(work.error2))
