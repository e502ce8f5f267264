"""The norm of a sum of operators applied to trains, such as b - A x, without forming its cores."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.fast.environments import Layers, Middle, adjoint_layers
from ttref.fast.packed import mirror
from ttref.fast.threads import run_all, thread_count
from ttref.kernels.reveal import NOISE
from ttref.kernels.sweeps import reduce_rows

# Inner products give a norm to three digits or more if its square is above this fraction of the terms' squares.
_RESOLVED = 3e-13


class Term(NamedTuple):
    """A stack applied to a train. The first core may have left rank K, for K vectors at once."""

    layers: Layers
    cores: Sequence[NDArray]

    def mirrored(self) -> Term:
        return Term([mirror(layer) for layer in self.layers], mirror(self.cores))

    def middle(self, n: int, dtype: np.dtype) -> Middle:
        return Middle([layer[n : n + 1] for layer in self.layers], self.cores[n].shape[1:2], dtype)

    def flops(self) -> float:
        rank = np.prod([max(map(len, layer)) for layer in self.layers])
        return 4.0 * float(rank) ** 2 * sum(core.size * len(core) for core in self.cores)


def _identity(term: Term) -> NDArray:
    return np.eye(len(term.cores[0]), dtype=term.cores[0].dtype)[:, None]


def _factors(terms: Sequence[Term], count: int) -> NDArray:
    """The sum's first `count` cores as (orthonormal) F. The columns of F are the terms' bonds, side by side."""
    parts = [_identity(term) for term in terms]
    factor = np.concatenate([part[:, 0] for part in parts], axis=1)
    for n in range(count):
        halves = [term.middle(n, factor.dtype).half_apply(part, term.cores[n]) for term, part in zip(terms, parts)]
        factor = reduce_rows(np.concatenate([half.T for half in halves]).copy("C"), NOISE, False)[0].T
        ends = np.cumsum([half.shape[1] for half in halves])
        parts = [factor[:, end - half.shape[1] : end].copy() for half, end in zip(halves, ends)]
    return factor


def _overlaps(terms: Sequence[Term], count: int) -> list[NDArray]:
    """The environment of the first `count` cores, for each pair of terms."""
    result = []
    for bra, ket in itertools.combinations_with_replacement(terms, 2):
        both, e = Term([*ket.layers, *adjoint_layers(bra.layers)], ket.cores), _identity(ket)
        for n in range(count):
            e = both.middle(n, e.dtype).advance(e, bra.cores[n], ket.cores[n])
        result.append(e)
    return result


def norm_of_sum(terms: Sequence[Term], size: float = np.inf, expected: float = 0.0) -> float:
    """The Frobenius norm of the sum. `size` bounds the norms of its terms and of what cancels inside them.

    Inner products are cheaper, but lose a norm below 1e-8 of `size`. They are tried only if the `expected` norm is well
    above that, and believed only if theirs is too. Otherwise the sum is orthogonalised.
    """
    order = len(terms[0].cores)
    halves = [(terms, order // 2), ([term.mirrored() for term in terms], order - order // 2)]
    threads = thread_count(sum(term.flops() for term in terms))
    if expected**2 > _RESOLVED * size**2:
        left, right = run_all(lambda half: _overlaps(*half), halves, threads)
        pairs = itertools.combinations_with_replacement(range(len(terms)), 2)
        norm2 = sum((1 + (i != j)) * np.dot(a.ravel(), b.ravel()).real for (i, j), a, b in zip(pairs, left, right))
        if norm2 > max(_RESOLVED * size**2, expected**2 / 100):
            return float(np.sqrt(norm2))
    before, after = run_all(lambda half: _factors(*half), halves, threads)
    return float(np.linalg.norm(before @ after.T))
