"""Passes over a tall dense matrix, block by block: it is never copied or converted whole."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.fast.checks import working_dtype
from ttref.fast.packed import ldexp, magnitude
from ttref.fast.reordering import Reordered
from ttref.fast.threads import run_all, spans, thread_count
from ttref.kernels.passes import add_gram, multiply_rows, project_rows
from ttref.kernels.reveal import ALL, NOISE, reveal
from ttref.kernels.truncate import polish

_SAMPLED_ROWS = 48
_NARROW = 128  # up to this width, our own products beat BLAS


class OutOfRange(Exception):
    """Squares of the entries overflowed or vanished, or an entry is not finite."""


def checked_norm2(norm2: float) -> float:
    if not 1e-120 < norm2 < 1e120:
        raise OutOfRange
    return norm2


def absorbed(factor: NDArray | None, block: NDArray, rtol: float) -> NDArray:
    """Few rows with the Gram matrix of `factor` and `block` together, but for `rtol` times the block's norm."""
    columns = np.ascontiguousarray(block.T) if factor is None else np.concatenate([factor.T, block.T], axis=1)
    columns = np.require(columns, requirements=["C", "W"])
    return reveal(columns, rtol**2 * np.vdot(block, block).real, False, NOISE, ALL)[0].T


class Tall(NamedTuple):
    """A C-ordered matrix of any dtype, read as 2^-exponent times its entries."""

    array: NDArray | Reordered
    exponent: int = 0

    def with_width(self, width: int) -> Tall:
        return Tall(self.array.reshape(-1, width), self.exponent)

    def scaled(self, exponent: int) -> Tall:
        return Tall(self.array, exponent)

    def read(self, rows: slice | NDArray) -> NDArray:
        block = np.require(self.array[rows], working_dtype(self.array), ["C", "A"])
        block = ldexp(block, -self.exponent) if self.exponent else block.view()
        block.flags.writeable = False
        return block

    def map[Result](
        self, work: Callable[[slice], Result], flops_per_entry: float, count: int | None = None
    ) -> list[Result]:
        """`work` for each block of rows. The blocks do not depend on the thread count, so neither do the results."""
        count, width = len(self.array) if count is None else count, self.array.shape[1]
        entries = min(max(self.array.size // 32, 1 << 14), 1 << 18)

        def quietly(rows: slice) -> Result:
            with np.errstate(all="ignore"):  # the callers look for what is not finite
                return work(rows)

        threads = thread_count(count * width * (flops_per_entry + 16))
        return run_all(quietly, spans(count, max(entries // width, 16)), threads)

    def largest(self) -> float:
        return float(np.max(self.map(lambda rows: magnitude(self.read(rows)).max(), 0)))

    def _reduce(self, summarise: Callable[[NDArray | None, NDArray], NDArray], flops: float) -> list[NDArray]:
        """Fold `summarise` over the blocks of each of a few long stretches of rows."""
        count, width = self.array.shape
        height = max(min(max(self.array.size // 64, 1 << 14), 1 << 17) // width, 2 * width)

        def fold(stretch: slice) -> NDArray:
            summary = None
            with np.errstate(all="ignore"):
                for first in range(stretch.start, stretch.stop, height):
                    summary = summarise(summary, self.read(slice(first, min(first + height, stretch.stop))))
            assert summary is not None
            return summary

        stretches = min(max(count // (16 * width), 2), 16)
        return run_all(fold, spans(count, -(-count // stretches)), thread_count(self.array.size * flops))

    def gram(self) -> NDArray:
        """X^H X."""

        width = self.array.shape[1]

        def add(total: NDArray | None, block: NDArray) -> NDArray:
            total = np.zeros((width, width), block.dtype) if total is None else total
            if width <= _NARROW:
                add_gram(block, total)
            else:
                total += block.conj().T @ block
            return total

        with np.errstate(all="ignore"):
            upper = np.sum(self._reduce(add, width + 16), axis=0)
            return np.triu(upper) + np.triu(upper, 1).conj().T

    def factor(self, rtol: float) -> NDArray:
        """Few rows F with X ~ (orthonormal) F within `rtol`, however small: a tree of rank-revealing factorisations."""
        absorb = partial(absorbed, rtol=rtol)
        return absorb(None, np.concatenate(self._reduce(absorb, 4 * self.array.shape[1])))

    def times(self, matrix: NDArray) -> Tall:
        out = np.empty((len(self.array), matrix.shape[1]), matrix.dtype)
        multiply = multiply_rows if len(matrix) <= _NARROW else np.matmul
        self.map(lambda rows: multiply(self.read(rows), matrix, out[rows]), 2 * matrix.shape[1])
        return Tall(out)


class Projection(NamedTuple):
    """X = weights basis + a measured residual."""

    weights: NDArray
    basis: NDArray
    error2: float
    norm2: float


def _extended(basis: NDArray, rows: NDArray, tolerance2: float) -> NDArray:
    """Orthonormal rows that `basis` lacks to span `rows` within the tolerance."""
    lower, new, _ = reveal(rows - rows @ basis.conj().T @ basis, tolerance2, True, NOISE, ALL)
    for _ in range(2 if len(basis) else 1):
        lower, new = polish(lower, new - new @ basis.conj().T @ basis)
    return np.concatenate([basis, new])


def project_on_guess(x: Tall, rtol: float, rng: np.random.Generator) -> Projection | None:
    """Guess the row space from a sample, project on it, and measure what each row loses; mend the worst and repeat.

    Returns None if no small basis leaves a relative error of at most `rtol`.
    """
    count, width = x.array.shape
    rtol, most = max(rtol, NOISE), min(width // 4, 64)
    rows = x.read(np.append(rng.integers(count, size=_SAMPLED_ROWS - 2), [0, count - 1]))
    with np.errstate(all="ignore"):
        norm2 = float(np.vdot(rows, rows).real) * count / len(rows)
    if norm2 or rows.any():
        checked_norm2(norm2)
    basis, weights = np.empty((0, width), rows.dtype), np.empty((count, 0), rows.dtype)
    residuals, redo = np.empty(count), np.arange(count)
    for attempt in range(6):
        known = len(basis)
        basis = _extended(basis, rows, max(rtol / 30, NOISE / 4) ** 2 * norm2 * len(rows) / count)
        if len(basis) > min(most, known + _SAMPLED_ROWS - 8):
            return None
        adjoint, old = np.ascontiguousarray(basis.conj().T), weights
        weights = np.empty((count, len(basis)), rows.dtype)
        weights[:, :known], weights[:, known:] = old, 0

        def project(span: slice, at: NDArray | None = redo if attempt else None) -> None:
            chosen = span if at is None else at[span]
            block = x.read(chosen)
            found, left = np.empty((len(block), len(basis)), block.dtype), np.empty(len(block))  # noqa: B023
            project_rows(block, basis, adjoint, found, left)  # noqa: B023
            weights[chosen], residuals[chosen] = found, left  # noqa: B023

        x.map(project, 4 * len(basis), len(redo))
        with np.errstate(all="ignore"):
            error2 = float(residuals.sum())
            norm2 = checked_norm2(float(np.vdot(weights, weights).real) + error2)
        if error2 <= rtol**2 * norm2:
            return Projection(weights, basis, error2, norm2)
        redo = np.flatnonzero(residuals > rtol**2 * norm2 / (2 * count))
        worst = redo[np.argsort(residuals[redo])[::-1]]
        rows = x.read(worst[np.unique(np.geomspace(1, len(worst), _SAMPLED_ROWS).astype(int)) - 1])
    return None
