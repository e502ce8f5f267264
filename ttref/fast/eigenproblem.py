"""The local problem (48), (53), (62), (73): the lowest eigenpairs of a projected matrix or pencil."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from ttref.fast.checks import as_integer
from ttref.fast.engine import Options, Problem, State
from ttref.fast.environments import LocalOperator
from ttref.fast.krylov import Eigenpairs, NotDefinite, davidson, norm
from ttref.fast.operators import Stack
from ttref.fast.packed import mirror
from ttref.fast.preconditioning import Bases, is_affordable
from ttref.fast.residuals import Term, norm_of_sum
from ttref.fast.starting import range_of
from ttref.fast.sweeping import Form, Local, Solved, Unknown
from ttref.kernels.reveal import NOISE
from ttref.kernels.subspace import new_directions

_SPARE_VECTORS = 2  # carried through the warm-up, so that a near rival of the lowest states is not lost early
# For each effort: the reduction of the residual that ends a local solve, its most steps, and the largest dense one.
_LIMITS = [(0.1, 5, 0), (1e-3, 40, 400), (1e-6, 200, 1500)]


def orthonormal(rows: NDArray, count: int, rng: np.random.Generator) -> NDArray:
    """Orthonormal rows, at least `count`, that span the given ones."""
    size = rows.shape[1]
    if size < count:
        raise ValueError(f"the ranks leave room for only {size} vectors, not {count}; raise max_rank")
    basis = new_directions(rows[:0], rows.copy(), 0.0, len(rows))[0]
    while len(basis) < count:
        random = rng.standard_normal((count - len(basis), size)).astype(rows.dtype)
        basis = np.concatenate([basis, new_directions(basis, random, 0.0, len(random))[0]])
    return basis


def term(stack: Stack, unknown: Unknown, mirrored: bool, factors: Any = 1.0) -> Term:
    """A stack applied to the vectors of an unknown, each times its factor, read from the block's end."""
    first, *cores = unknown.from_block()
    layers = stack.layers if mirrored else [mirror(layer) for layer in stack.layers]
    return Term(layers, [np.reshape(factors, (-1, 1, 1)) * first, *cores])


class SpectralProblem(Problem):
    """What eigenvalue and singular value problems share: spare vectors, and the effort of the local solves."""

    def __init__(self, shapes: Sequence[Sequence[int]], count: Any, gain: float, options: Options) -> None:
        self.shapes, self.count, self.gain, self.rng = shapes, as_integer(count, "k", 1), gain, options.rng
        size = min(map(math.prod, shapes))
        if self.count > size:
            raise ValueError(f"k={count} is larger than the space, which has dimension {size}")
        self.effort = 0 if options.method == "auto" else 1
        if options.method == "auto" and (options.max_rank or math.inf) >= count + _SPARE_VECTORS:
            self.spare = min(_SPARE_VECTORS, size - self.count)

    def guided(self, *stacks: Stack) -> Self:
        """Start each unknown with the range of its stack in the frames, if the method has a warm-up."""
        self.guides = [range_of(stack, self.rng) for stack in stacks] if self.spare else []
        return self

    def try_harder(self) -> bool:
        self.effort += 1
        return self.effort < len(_LIMITS)

    def _limits(self) -> tuple[float, int]:
        return _LIMITS[min(self.effort, len(_LIMITS) - 1)][:2]

    def _is_small(self, size: int) -> bool:
        """Whether a dense local solve is the better one."""
        return size <= max(4 * self.count + 16, _LIMITS[min(self.effort, len(_LIMITS) - 1)][2])


class EigenProblem(SpectralProblem):
    def __init__(self, A: Stack, M: Stack | None, count: int, gain: float, options: Options) -> None:
        super().__init__([A.col_shape], count, gain, options)
        self.A, self.M = A, M or Stack([])
        self.forms = [Form(0, stack.layers, 0) for stack in ([A] if M is None else [A, M])]
        self._bases, self._order = Bases(), len(A.col_shape)
        self._slowness = 1.0 if max(A.col_shape) >= 8 else 0.0

    def _preconditioner(self, A: LocalOperator, M: LocalOperator | None) -> Callable[[NDArray, NDArray], NDArray]:
        basis = self._bases.of(A)
        a, m = basis.diagonal(A).real, 1.0 if M is None else basis.diagonal(M).real
        if np.min(m) <= 0:
            raise NotDefinite(np.min(m))
        levels = np.sort(a / m)

        def precondition(rows: NDArray, values: NDArray) -> NDArray:
            # A shift just below the spectrum keeps it definite, and unlike the Ritz value cannot return x itself.
            lowest = min(values[0], levels[0])
            gap = max(levels[min(2 * len(values), len(levels) - 1)] - lowest, NOISE * abs(levels).max(), 1e-100)
            return basis.scale(rows, gap / (a - (lowest - 0.1 * gap) * m))

        return precondition

    def _dense(self, A: LocalOperator, M: LocalOperator | None, start: NDArray, tolerance: float) -> Eigenpairs:
        before = davidson(A.apply, M.apply if M else None, start, None, 0.0, 0.0, 0)
        a, m = A.to_dense(), M and M.to_dense()
        try:
            values, columns = scipy.linalg.eigh(a, m, subset_by_index=(0, len(start) - 1), check_finite=False)
        except np.linalg.LinAlgError:
            raise NotDefinite(0.0) from None
        if before.incoming <= tolerance and (before.values - values).max() <= tolerance:
            return before  # among equal eigenvalues, a new choice of vectors would only raise the ranks
        vectors = columns.T.copy()
        residuals = A.apply(vectors) - values[:, None] * (vectors if M is None else M.apply(vectors))
        return Eigenpairs(
            values, vectors, residuals, before.incoming, max(before.extent, float(abs(a).max()) if m is None else 0)
        )

    def solve(self, local: Local, blocks: list[NDArray], tolerance: float) -> Solved:
        A, M = local[0], local[1] if len(local) > 1 else None
        start, count, size = orthonormal(blocks[0], self.count, self.rng), self.count, A.shape[1]
        if len(start) > count:  # after the warm-up, only the lowest go on
            lowest = davidson(A.apply, M and M.apply, start, None, 0.0, 0.0, 0).vectors[:count]
            start = orthonormal(lowest, count, self.rng)
        slow = self._slowness > 0.5 or self.effort > 0
        if self._is_small(size) or (slow and size <= 150):
            pairs = self._dense(A, M, start, 0.3 * tolerance)
        else:
            reduction, steps = self._limits()
            precondition = self._preconditioner(A, M) if slow and is_affordable(A) else None
            pairs = davidson(
                A.apply, M and M.apply, start, precondition, 0.3 * tolerance, reduction, steps * (1 + slow)
            )
            if not slow and pairs.incoming > tolerance:
                self._slowness += 0.1 * ((norm(pairs.residuals) > 0.5 * pairs.incoming) - self._slowness)
        self.values, length = pairs.values, norm(pairs.vectors)
        self.gain = max(self.gain, pairs.extent * count / length**2 if M is None else 0.0)
        self.noise = NOISE * math.sqrt(self._order) * self.gain * length
        weights = pairs.vectors if M is None else M.apply(pairs.vectors)
        self.scale = math.hypot(norm(pairs.values[:, None] * weights), norm(pairs.residuals)) + self.noise or 1.0
        return Solved([pairs.vectors], [pairs.residuals], pairs.incoming)

    def residuals(self, local: Local, blocks: list[NDArray]) -> list[NDArray]:
        x, residuals = blocks[0], local[0].apply(blocks[0])
        if len(local) > 1:
            return [residuals - self.values[:, None] * local[1].apply(x)]
        residuals[:, : x.shape[1]] -= self.values[:, None] * x
        return [residuals]

    def measure(self, state: State, expected: float) -> tuple[float, float]:
        (x,), mirrored, values = state
        product = term(self.A, x, mirrored)
        size = max(self.gain * norm(x.block), self.scale) if len(self.A.layers) == 1 else math.inf
        residual = norm_of_sum([product, term(self.M, x, mirrored, -values)], size, expected * self.scale)
        # Without M, the residual is orthogonal to X.
        whole = norm_of_sum([product], size, self.scale) if self.M.layers else math.hypot(norm(values), residual)
        return (residual / whole, 2 * self.noise / whole) if whole else (0.0, 0.0)
