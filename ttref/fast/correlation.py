"""The local problem (82): the top singular pairs of a projected matrix C, in the norms of two more, B_x and B_y."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.fast import engine, plain
from ttref.fast.eigenproblem import SpectralProblem, orthonormal, term
from ttref.fast.krylov import NotDefinite, davidson, norm
from ttref.fast.operators import Stack, as_stack, unscaled
from ttref.fast.preconditioning import Bases, is_affordable
from ttref.fast.residuals import norm_of_sum
from ttref.fast.results import CcaResult
from ttref.fast.starting import as_block, given_vectors
from ttref.fast.sweeping import Form, Local, Solved
from ttref.fast.trains import TTMatrix
from ttref.kernels.eigh import eigh
from ttref.kernels.reveal import NOISE

SINGULAR = 1e-13  # a matrix counts as singular if its eigenvalues span more than this
_DENSE = 400


class Metric(NamedTuple):
    """A stack plus `ridge` times the identity."""

    stack: Stack
    ridge: float = 0.0

    def scaled(self) -> Metric:
        """With the ridge on the stack's own scale."""
        stack = self.stack.at_least(self.ridge)
        return Metric(stack, math.ldexp(self.ridge, -stack.exponent))


def _whitening(gram: NDArray) -> NDArray:
    sizes, directions = eigh(gram)
    if not sizes[0] > SINGULAR * sizes[-1]:
        raise NotDefinite(sizes[0])
    return directions / np.sqrt(sizes)[:, None]


class CorrelationProblem(SpectralProblem):
    """The unknowns are w_x and w_y, and the forms C, C^H, B_x and B_y."""

    least_rank = 6

    def __init__(self, C: Stack, metrics: Sequence[Metric], count: int, options: engine.Options) -> None:
        super().__init__([C.row_shape, C.col_shape], count, 0.0, options)
        self.Cs, self.metrics, self._bases = [C, C.H], metrics, Bases()
        self.forms = [Form(n, C.layers, 1 - n) for n, C in enumerate(self.Cs)]
        self.forms += [Form(n, metric.stack.layers, n) for n, metric in enumerate(metrics)]
        self.guided(*self.Cs)

    def _weighted(self, local: Local, n: int, rows: NDArray) -> NDArray:
        images = local[2 + n].apply(rows)
        images[:, : rows.shape[1]] += self.metrics[n].ridge * rows
        return images

    def _pairs(self, local: Local, bases: Sequence[NDArray]) -> tuple[NDArray, list[NDArray]]:
        """The best pairs within two sets of orthonormal rows."""
        u, v = (_whitening(self._weighted(local, n, rows) @ rows.conj().T) @ rows for n, rows in enumerate(bases))
        left, values, right = plain.svd(u.conj() @ local[0].apply(v).T)
        return values[: self.count], [left.T[: self.count] @ u, right[: self.count].conj() @ v]

    def _iterated(self, local: Local, blocks: list[NDArray], tolerance: float) -> list[NDArray]:
        """Better bases, from the lowest eigenvectors of the pencil -[[0, C], [C^H, 0]] against diag(B_x, B_y)."""
        cut, scalings = blocks[0].shape[1], []
        for B, metric in zip(local[2:], self.metrics):
            if is_affordable(B):
                diagonal = (basis := self._bases.of(B)).diagonal(B).real + metric.ridge
                scalings.append((basis, 1 / np.maximum(diagonal, SINGULAR * diagonal.max())))

        def halves(rows: NDArray) -> list[NDArray]:
            return [rows[:, :cut].copy(), rows[:, cut:].copy()]

        found = davidson(
            lambda rows: -np.hstack([C.apply(half) for C, half in zip(local, halves(rows)[::-1])]),
            lambda rows: np.hstack([self._weighted(local, n, half) for n, half in enumerate(halves(rows))]),
            orthonormal(np.hstack(blocks), self.count, self.rng),
            (lambda rows, _: np.hstack([b.scale(half, f) for (b, f), half in zip(scalings, halves(rows))]))
            if len(scalings) == 2
            else None,
            tolerance,
            self._limits()[0],
            4 * self._limits()[1],
        )
        return [orthonormal(np.vstack(both), self.count, self.rng) for both in zip(halves(found.vectors), blocks)]

    def solve(self, local: Local, blocks: list[NDArray], tolerance: float) -> Solved:
        self.values, blocks = self._pairs(local, [orthonormal(block, self.count, self.rng) for block in blocks])
        incoming, tolerance = math.hypot(*map(norm, self.residuals(local, blocks))), 0.3 * tolerance
        if max(local[0].shape) <= _DENSE or self._is_small(max(local[0].shape)):
            values, better = self._pairs(local, [np.eye(size, dtype=blocks[0].dtype) for size in local[0].shape])
            # Among equal values, a new choice of vectors would only raise the ranks.
            if incoming > tolerance or (values - self.values).max() > 1e-9 * values[0]:
                self.values, blocks = values, better
        else:
            self.values, blocks = self._pairs(local, self._iterated(local, blocks, min(tolerance, 0.1 * incoming)))
        images = [self._weighted(local, n, block) for n, block in enumerate(blocks)]
        self.gain = max(self.gain, self.values[0] * max(norm(image) / norm(b) for image, b in zip(images, blocks)))
        self.noise = NOISE * math.sqrt(len(self.shapes[0])) * self.gain * max(map(norm, blocks))
        self.scale = min(norm(self.values[:, None] * image) for image in images) + self.noise or 1.0
        return Solved(blocks, self.residuals(local, blocks), incoming)

    def residuals(self, local: Local, blocks: list[NDArray]) -> list[NDArray]:
        return [
            local[n].apply(blocks[1 - n]) - self.values[:, None] * self._weighted(local, n, blocks[n]) for n in (0, 1)
        ]

    def measure(self, state: engine.State, expected: float) -> tuple[float, float]:
        unknowns, mirrored, values = state
        worst = 0.0
        for n, (C, metric) in enumerate(zip(self.Cs, self.metrics)):
            terms = [term(C, unknowns[1 - n], mirrored), term(metric.stack, unknowns[n], mirrored, -values)]
            terms += [term(Stack([]), unknowns[n], mirrored, -metric.ridge * values)] if metric.ridge else []
            worst = max(worst, norm_of_sum(terms) / (norm_of_sum(terms[:1]) or self.scale))
        return worst, 2 * self.noise / self.scale


def correlate(
    factors: Sequence[TTMatrix], B_x: Metric, B_y: Metric, k: int, x0: Any, options: engine.Options, name: str
) -> CcaResult:
    """Maximise tr(W_x^H C W_y) with W^H B W = I on both sides (81), for the product C of `factors`."""
    C, metrics = reduce(Stack.then, [as_stack(A, "A") for A in reversed(factors)]), [B_x.scaled(), B_y.scaled()]
    if x0 is not None and not (isinstance(x0, tuple | list) and len(x0) == 2):
        raise TypeError("x0 must be a pair of guesses, at wx and wy")
    guesses: Any = x0 and [given_vectors(guess, shape) for guess, shape in zip(x0, (C.row_shape, C.col_shape))]
    dtype = np.result_type(C.dtype, B_x.stack.dtype, B_y.stack.dtype, *(guess[0] for guess in guesses or ()))
    try:
        outcome = engine.run(CorrelationProblem(C, metrics, k, options), guesses, dtype, options, name)
    except NotDefinite:
        raise ValueError(
            f"{name}: a covariance or weight matrix is singular, to rounding; give a larger ridge"
        ) from None
    unknowns, mirrored, values = outcome.state
    powers = [metric.stack.exponent for metric in metrics]
    wx, wy = (as_block(w, mirrored, 1, -(power // 2), 0.5 ** (power % 2 / 2)) for w, power in zip(unknowns, powers))
    values = unscaled(values * 0.5 ** (sum(powers) % 2 / 2), C.exponent - sum(powers) // 2, "the correlations")
    return outcome.deliver(CcaResult(values, wx, wy, **outcome.fields))
