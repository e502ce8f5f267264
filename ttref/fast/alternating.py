"""The iteration behind (64)-(70) and (80): improve u for a fixed v, then v for that u; then deflate."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.fast import engine
from ttref.fast.checks import as_accuracy, as_integer
from ttref.fast.operators import Stack, as_stack
from ttref.fast.products import matmul, vdot
from ttref.fast.results import ConvergenceError
from ttref.fast.shrinkage import Penalty
from ttref.fast.singular import LargestProblem
from ttref.fast.sparse import Sparse, widening
from ttref.fast.starting import as_block
from ttref.fast.trains import TT, TTMatrix


@dataclass(frozen=True, eq=False)
class Components:
    """A ≈ the sum of s[k] u[k] v[k]^H. A penalised vector is `Sparse`, and any other a `TT`.

    `objectives[k]` holds the objective after each iteration. A component that its penalty wipes out has s = 0.

    >>> A = ttref.TTMatrix.from_dense(np.diag([9.0, 1, 0, 0]), (2, 2), (2, 2))
    >>> ttref.sparse_pca(A, budget=1).v[0].index
    array([[0, 0]])
    """

    s: NDArray
    u: tuple[Any, ...]
    v: tuple[Any, ...]
    objectives: tuple[NDArray, ...] = field(repr=False)

    @classmethod
    def of(cls, rows: Sequence[tuple[Any, ...]]) -> Components:
        """The result from one row (s, u, v, objectives) for each component."""
        s, u, v, objectives = zip(*rows)
        return cls(np.array(s), u, v, objectives)


class Side(NamedTuple):
    """What is asked of u or of v. `weight` is the matrix of its norm."""

    penalty: Penalty
    weight: TTMatrix | None = None
    nonnegative: bool = False

    def weighted(self, x: TT) -> TT:
        return x if self.weight is None else matmul(self.weight, x)

    def step(self, z: TT, normalize: bool) -> tuple[Any, TT]:
        """The new vector as it is returned, and as a train."""
        plain = self.weight is None and not self.nonnegative
        v = self.penalty.shrink(z) if plain else self.penalty.shrink_in_norm(z, self.weight, self.nonnegative)
        train = v if isinstance(v, TT) else v.to_tt()
        if not normalize or (self.penalty.budget and self.penalty.kind != "l0") or not (size := train.norm()):
            return v, train
        if self.weight is not None:
            if not (gain := vdot(train / size, self.weighted(train / size)).real) > 0:
                raise ValueError("Q and R must be positive definite")
            size *= math.sqrt(gain)
        return times(v, 1 / size), train / size


def times(v: Any, factor: complex) -> Any:
    return v * factor if isinstance(v, TT) else v.with_values(v.values * factor)


def outer_matrix(u: TT, v: TT) -> TTMatrix:
    """u v^H."""
    return TTMatrix([core[:, :, None] for core in u.cores]) @ TTMatrix([core.conj()[:, None] for core in v.cores])


def _applied(factors: Sequence[TTMatrix], x: TT, rtol: float) -> TT:
    return reduce(lambda x, factor: matmul(factor, x, rtol=rtol), reversed(factors), x)


class _Start(LargestProblem):
    def measure(self, state: engine.State, expected: float) -> tuple[float, float]:
        """A start needs no proof, which would cost more than its sweeps."""
        return expected, 0.0


def _top_right_vector(factors: Sequence[TTMatrix], rng: Any) -> TT:
    stack = reduce(Stack.then, [as_stack(factor, "A") for factor in reversed(factors)])
    options = engine.Options.of(1e-6, max_rank=64, max_sweeps=30, rng=rng)
    outcome = engine.run(_Start(stack, 1, 0.0, options), None, stack.dtype, options, "the start")
    return as_block(outcome.state.unknowns[1], outcome.state.mirrored)[0].round(rtol=1e-6)


def _deflated(factors: Sequence[TTMatrix], u: TT, v: TT) -> list[TTMatrix]:
    """The product less u v^H. Two factors X, Y^H stay apart: they become [X u] and [Y -v]^H."""
    if len(factors) == 1:
        return [(factors[0] - outer_matrix(u, v)).round()]
    first, *others = factors[0].col_shape
    new_column = TT([np.eye(first + 1)[None, -1, :, None], *(np.eye(size, 1)[None] for size in others)])
    widened = []
    for matrix, column in ((factors[0], u), (factors[1].H, -v)):
        padded = TTMatrix([np.pad(matrix.cores[0], [(0, 0), (0, 0), (0, 1), (0, 0)]), *matrix.cores[1:]])
        widened.append((padded + outer_matrix(column, new_column)).round())
    return [widened[0], widened[1].H]


def phase_of_largest(v: Any) -> complex:
    """The phase of v's largest entry, which is made positive; 1 if a short search does not find it."""
    values = v.values if isinstance(v, Sparse) else next(widening(v, 0.0, 64, ""))[0].values
    with suppress(ValueError):
        return np.sign(values[np.argmax(abs(values) >= (1 - 1e-9) * abs(values).max())])
    return 1.0


class _Fit(NamedTuple):
    s: float
    shown: list[Any]
    trains: list[TT]
    objectives: list[float]
    change: float


def _alternate(
    factors: Sequence[TTMatrix], sides: Sequence[Side], start: TT, free: bool, rtol: float, limit: int
) -> _Fit:
    """With `free`, the vectors have no bound on their length, as in (68)."""
    maps, objectives, change = [factors, [factor.H for factor in reversed(factors)]], list[float](), math.inf
    shown: list[Any] = [start, start]
    trains, s = [start, start], 0.0
    while change > rtol and len(objectives) < limit:
        before = trains[1]
        for n, side in enumerate(sides):
            z = _applied(maps[n], sides[1 - n].weighted(trains[1 - n]), rtol / 100)
            shown[n], trains[n] = side.step(z, not free)
            if free and (size := trains[1 - n].norm()):
                shown[n], trains[n] = (times(vector, 1 / size / size) for vector in (shown[n], trains[n]))
        s = vdot(sides[1].weighted(trains[1]), z).real
        if free and all(costs := [side.penalty.cost(vector) for side, vector in zip(sides, shown)]):
            balance = math.sqrt(costs[1] / costs[0])  # the steps alone shift scale between u and v only slowly
            shown, trains = ([times(u, balance), times(v, 1 / balance)] for u, v in (shown, trains))
        fit = s - (trains[0].norm() * trains[1].norm()) ** 2 / 2 if free else s
        objectives.append(fit - sum(side.penalty.cost(vector) for side, vector in zip(sides, shown)))
        if not (size := trains[1].norm()):
            return _Fit(0.0, [times(vector, 0.0) for vector in shown], trains, [*objectives[:-1], 0.0], 0.0)
        change = (trains[1] - before).norm() / size
    return _Fit(s, shown, trains, objectives, change)


def components(
    factors: Sequence[TTMatrix],
    sides: Sequence[Side],
    k: int,
    *,
    free: bool = False,
    rtol: float = 1e-8,
    max_iterations: int = 1000,
    rng: Any = None,
) -> Components:
    """k components of a product of one or two factors, each from the top singular vector of what is left."""
    rtol, limit = as_accuracy(rtol, None, "auto").rtol, as_integer(max_iterations, "max_iterations", 1)
    found: list[tuple[float, Any, Any, NDArray]] = []
    for number in range(as_integer(k, "k", 1)):
        start = _top_right_vector(factors, rng)
        start *= math.sqrt(_applied(factors, start, 1e-3).norm()) if free else 1.0
        starts = [start, -start] if sides[1].nonnegative else [start]
        fit = max(
            (_alternate(factors, sides, v, free, rtol, limit) for v in starts), key=lambda fit: fit.objectives[-1]
        )
        sizes = [train.norm() or 1.0 for train in fit.trains]
        phase = np.conj(phase_of_largest(fit.shown[1]))
        u, v = (times(vector, phase / size if free else phase) for vector, size in zip(fit.shown, sizes))
        found.append((math.prod(sizes) if free and fit.s else fit.s, u, v, np.array(fit.objectives)))
        result = Components.of(found)
        if fit.change > rtol:
            message = (
                f"component {number} still moved by {fit.change:.2g}, not rtol={rtol:.2g}, after {limit} iterations"
            )
            raise ConvergenceError(message + "; raise max_iterations", result)
        if number + 1 < k and fit.s:
            lengths2 = [vdot(x, side.weighted(x)).real for side, x in zip(sides, fit.trains)]
            factors = _deflated(factors, fit.trains[0] * (1.0 if free else fit.s / math.prod(lengths2)), fit.trains[1])
    return result
