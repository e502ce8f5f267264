"""Extreme singular triplets: (55)-(63)."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttref.fast import engine, plain
from ttref.fast.block import BlockTT
from ttref.fast.checks import check_type
from ttref.fast.eigenproblem import EigenProblem, SpectralProblem, orthonormal, term
from ttref.fast.engine import State
from ttref.fast.krylov import davidson, norm
from ttref.fast.operators import Stack, as_stack, mean_gain, unscaled
from ttref.fast.products import matmul
from ttref.fast.residuals import norm_of_sum
from ttref.fast.results import SvdResult, Sweep
from ttref.fast.starting import Vectors, as_block, given_vectors
from ttref.fast.sweeping import Form, Local, Solved
from ttref.fast.trains import TT, TTMatrix
from ttref.kernels.reveal import NOISE


class LargestProblem(SpectralProblem):
    """The local problem (56): the largest triplets of F_u^H A F_v (57). The unknowns are u and v."""

    def __init__(self, A: Stack, count: int, gain: float, options: engine.Options) -> None:
        super().__init__([A.row_shape, A.col_shape], count, gain, options)
        self.A, self.forms = A, [Form(0, A.layers, 1), Form(1, A.H.layers, 0)]
        self.guided(A, A.H)

    def _right_vectors(self, local: Local, v: NDArray, tolerance: float) -> NDArray:
        if self._is_small(max(local[0].shape)):
            return plain.svd(local[0].to_dense())[2][: len(v)].conj().copy()
        reduction, steps = self._limits()
        return davidson(
            lambda rows: -local[1].apply(local[0].apply(rows)), None, v, None, tolerance, reduction, 4 * steps
        ).vectors

    def _pair(self, local: Local, u: NDArray, v: NDArray) -> tuple[list[NDArray], list[NDArray]]:
        """The triplets within orthonormal rows u and v, and their residuals."""
        left, values, right = plain.svd(u.conj() @ local[0].apply(v).T)
        self.values, blocks = values[: self.count], [left.T[: self.count] @ u, right[: self.count].conj() @ v]
        return blocks, self.residuals(local, blocks)

    def solve(self, local: Local, blocks: list[NDArray], tolerance: float) -> Solved:
        A = local[0]
        (u, v), residuals = self._pair(local, *(orthonormal(block, self.count, self.rng) for block in blocks))
        incoming = math.hypot(*map(norm, residuals))
        # Far from the solution the frames may see almost none of A, and that little must still be followed.
        tolerance = min(0.3 * tolerance, 0.01 * norm(self.values))
        if incoming > tolerance or self._is_small(max(A.shape)):
            v = self._right_vectors(local, v, tolerance * max(self.values[-1], tolerance))
            images = A.apply(v)
            # Where A v is lost in rounding, u stays as it was: noise would only raise the ranks.
            rows = images + NOISE * 64 * (norm(images) or 1.0) * u
            (u, v), residuals = self._pair(local, np.linalg.qr(rows.T)[0].T.copy(), v)
        self._rescale(len(u))
        return Solved([u, v], residuals, incoming)

    def _rescale(self, count: int) -> None:
        self.gain = max(self.gain, self.values[0])
        self.noise = NOISE * math.sqrt(len(self.A.col_shape) * count) * self.gain
        self.scale = norm(self.values) + self.noise or 1.0

    def residuals(self, local: Local, blocks: list[NDArray]) -> list[NDArray]:
        result = []
        for operator, own, source in zip(local, blocks, blocks[::-1]):
            rows = operator.apply(source)
            rows[:, : own.shape[1]] -= self.values[:, None] * own
            result.append(rows)
        return result

    def measure(self, state: State, expected: float) -> tuple[float, float]:
        (u, v), mirrored, s = state
        size, whole = self.gain * math.sqrt(len(s)), norm(s)
        residual = max(
            norm_of_sum([term(A, x, mirrored), term(Stack([]), y, mirrored, -s)], size, expected * whole)
            for A, x, y in ((self.A, v, u), (self.A.H, u, v))
        )
        whole = whole or self.noise or 1.0
        return residual / whole, 2 * self.noise / whole


class SmallestProblem(LargestProblem):
    """The local problem (62), for a matrix with at least as many rows as columns.

    v holds the lowest eigenvectors of the projected A^H A (63), and u follows as A v / s. That quotient magnifies the
    error of v by ||A|| / s, so for a tiny s, u is instead among the lowest eigenvectors of A A^H.
    """

    _TINY = 1e-6

    def __init__(self, A: Stack, count: int, gain: float, options: engine.Options) -> None:
        super().__init__(A, count, gain, options)
        self._sides = [EigenProblem(stack.then(stack.H), None, count, gain**2, options) for stack in (A.H, A)]
        self.forms += [Form(side, problem.A.layers, side) for side, problem in enumerate(self._sides)]

    def try_harder(self) -> bool:
        return all([side.try_harder() for side in self._sides])  # noqa: C419 (each side must hear of it)

    def solve(self, local: Local, blocks: list[NDArray], tolerance: float) -> Solved:
        A = local[0]
        left, right = self._sides
        right.count, smallest = self.count, 0.0 if self.values is None else self.values[-1]
        solved = right.solve(local[3:], blocks[1:], tolerance * smallest)
        v, self.gain = solved.blocks[0], max(self.gain, math.sqrt(right.gain))
        rows = A.apply(v)
        left.count = int((right.values <= (self._TINY * self.gain) ** 2).sum())
        if left.count:
            rows[: left.count] = left.solve(local[2:3], blocks[:1], 0.0).blocks[0]
        if A.shape[0] < self.count:
            raise ValueError(f"the ranks leave room for only {A.shape[0]} vectors, not {self.count}; raise max_rank")
        (u, v), residuals = self._pair(local, np.linalg.qr(rows.T)[0].T.copy(), v)
        self._rescale(len(u))
        return Solved([u, v], residuals, math.hypot(solved.incoming / self.scale, *map(norm, residuals)))


def _images(A: TTMatrix, v: Vectors, options: engine.Options) -> Vectors:
    """A guess at u from one at v."""
    columns = TTMatrix([*(core[:, :, None] for core in v[:-1]), v[-1][..., None]])
    images = matmul(A, columns, rtol=options.rtol, max_rank=options.max_rank).orthogonalize(-1)
    return [core.reshape(*core.shape[:2], -1) for core in images._scaled_cores()[0]]


def svds(
    A: TTMatrix,
    k: int = 1,
    which: str = "LM",
    *,
    rtol: float | None = 1e-6,
    x0: TT | BlockTT | None = None,
    max_rank: int | None = None,
    max_sweeps: int | None = None,
    method: str = "auto",
    callback: Callable[[Sweep], Any] | None = None,
    progress: bool = False,
    rng: Any = None,
) -> SvdResult:
    """The k largest ("LM") (55)-(58) or smallest ("SM") (61)-(63) singular triplets. `x0` is a guess at v.

    `rtol` bounds the larger of ||AV - UΣ|| and ||A^H U - VΣ||, over ||Σ||. As for `eigsh`, that does not prove the
    triplets extreme. Raises ConvergenceError if `rtol` is missed. O(N k I P R^3) for each sweep, or P^2 for "SM".

    >>> ttref.svds(ttref.gallery.hilbert(10), k=2).s.round(6)
    array([2.445268, 1.247549])
    """
    options = engine.Options.of(rtol, max_rank, max_sweeps, method, callback, progress, rng)
    if which not in ("LM", "SM"):
        raise ValueError(f"which must be 'LM' or 'SM', not {which!r}")
    check_type(A, TTMatrix, "A")
    stack, given = as_stack(A, "A"), given_vectors(x0, A.col_shape)
    order = 1 if A.shape[0] >= A.shape[1] else -1  # a wide matrix is solved as its adjoint
    kind = LargestProblem if which == "LM" else SmallestProblem
    problem = kind(stack if order == 1 else stack.H, k, mean_gain(A, stack), options)
    guesses = [_images(A, given, options), given][::order] if given else None
    outcome = engine.run(problem, guesses, np.result_type(A.dtype, given[0] if given else float), options, "svds")
    found, mirrored, s = outcome.state
    u, v = (as_block(unknown, mirrored) for unknown in found[::order])
    return outcome.deliver(SvdResult(unscaled(s, stack.exponent, "the singular values"), u, v, **outcome.fields))
