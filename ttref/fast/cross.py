"""Cross approximation (section VIII-F): a train from a few fibres of a function.

A sweep samples each core between the pivots kept on its two sides, and a few trial indices more. Elimination on that
block chooses the next bond's pivots, and so its rank. Fresh samples then estimate the error, and the worst of them are
the next sweep's trial indices.
"""

import math
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ttref.fast.checks import as_index, as_integer, as_shape, check_type
from ttref.fast.engine import Options
from ttref.fast.evaluation import wrapped
from ttref.fast.packed import mirror
from ttref.fast.progress import progress_bar
from ttref.fast.results import ConvergenceError, CrossResult, Sweep
from ttref.fast.sampling import OutOfSamples, Sampler, drawn_by_size
from ttref.fast.trains import TT
from ttref.kernels.sampling import interpolate

_READ_WHOLE = 2**13  # a tensor this small costs no more to read than to sample
_CHECKS, _WEIGHTED_CHECKS, _CLIMBERS, _FIRST_RANK = 1500, 200, 12, 8
_FINEST = 2e-15  # the least pivot, relative to its fibre


def _rms(x: TT) -> float:
    return math.exp(max(x.log_norm() - math.log(x.size) / 2, -690))


class _Cross:
    def __init__(self, sampler: Sampler, pivots: NDArray, options: Options) -> None:
        self.sampler, self.options, self.rng = sampler, options, options.rng
        self.shape, self.order, self.rtol = sampler.shape, len(sampler.shape), options.rtol or 0.0
        index = np.concatenate([self._uniform(_CHECKS), pivots])
        sizes = abs(sampler.at(index))
        self.rms = float(np.hypot.reduce(sizes[:_CHECKS])) / math.sqrt(_CHECKS)
        self.seeds = np.concatenate([pivots, self._climbed(index[np.argsort(-sizes)[:_CLIMBERS]])])
        self.trials = self._uniform(_FIRST_RANK)
        self.bonds = [np.empty((0, self.order - n), np.int64) for n in range(self.order + 1)]
        self.tolerance, self.backwards, self.saturated = self.rtol / (2 * self.order), False, False

    def _uniform(self, count: int) -> NDArray:
        return self.rng.integers(0, self.shape, (count, self.order))

    def _climbed(self, index: NDArray) -> NDArray:
        """Large entries: the best of each fibre in turn, from several starts."""
        for n, size in enumerate(self.shape):
            fibres = np.repeat(index, size, axis=0)
            fibres[:, n] = np.tile(np.arange(size), len(index))
            sizes = abs(self.sampler.at(fibres)).reshape(-1, size)
            index[:, n] = np.where(sizes.any(axis=1), sizes.argmax(axis=1), index[:, n])
        return np.unique(index, axis=0)

    def sweep(self) -> TT:
        """One pass. `bonds[n]` holds indices of the modes ahead of bond n, in the order of the pass."""
        way, cap = -1 if self.backwards else 1, self.options.max_rank or 2**31
        extra, shape = np.concatenate([self.seeds, self.trials])[:, ::way], self.shape[::way]
        behind, cores, self.saturated = [np.empty((1, 0), np.int64)], [], False
        for n, size in enumerate(shape):
            last = n == self.order - 1
            ahead = extra[:1, n + 1 :] if last else np.concatenate([self.bonds[n + 1], extra[:, n + 1 :]])
            if self.backwards:
                block = self.sampler.block(ahead[:, ::-1], behind[n][:, ::-1]).T
            else:
                block = self.sampler.block(behind[n], ahead)
            if last:
                break
            fibres = block.reshape(-1, len(ahead)).T
            fibres = np.divide(fibres, np.maximum(abs(fibres).max(axis=1), self.rms or 1e-300)[:, None], order="C")
            pivots, weights = interpolate(fibres, max(self.tolerance, _FINEST), cap)
            self.saturated |= min(cap, fibres.shape[1]) > len(pivots) > len(self.bonds[n + 1]) + len(self.trials) // 2
            behind.append(np.column_stack([behind[n][pivots // size], pivots % size]))
            cores.append(weights.T.reshape(-1, size, len(pivots)))
        cores.append(block)
        self.bonds = [ahead, *(index[:, ::-1] for index in reversed(behind))]
        x = TT(mirror(cores) if self.backwards else cores)
        self.backwards, self.rms = not self.backwards, _rms(x)
        return x

    def check(self, x: TT, weighted: int = 0) -> float:
        """The relative Frobenius error on fresh samples: uniform ones, and `weighted` drawn where x is large."""
        index = self._uniform(_CHECKS)
        index = np.concatenate([index, drawn_by_size(x, weighted, self.rng)]) if weighted else index
        exact, made = self.sampler.at(index), x.entries(index)
        density = np.hypot(math.sqrt(_CHECKS) * self.rms, math.sqrt(weighted) * abs(made))
        with np.errstate(over="ignore"):
            errors = abs(exact - made) / density
        count = 4 + max(x.ranks) // 2
        self.trials = np.concatenate([index[np.argsort(-errors)[: count // 2]], self._uniform(count - count // 2)])
        return min(float(np.hypot.reduce(errors)), 1e100)

    def run(self, show: Callable[[str], Any]) -> tuple[TT | None, float, list[Sweep], str]:
        """The best train, its error, the history, and why it stopped if it missed."""
        options, began, history, best, least = self.options, time.perf_counter(), list[Sweep](), None, math.inf
        try:
            while len(history) < options.max_sweeps:
                x = self.sweep()
                if x.log_norm() == -math.inf:
                    return x, 1.0, history, "zero"
                if (error := self.check(x)) <= 0.7 * self.rtol:
                    x = x.round(rtol=self.rtol / 2)
                    error = self.check(x, _WEIGHTED_CHECKS)
                history.append(Sweep(len(history) + 1, error, False, max(x.ranks), time.perf_counter() - began))
                show(f"cross: sweep {len(history)}, error {error:.1e}, rank {max(x.ranks)}")
                if options.callback:
                    options.callback(history[-1])
                best, least = (x, error) if error < least else (best, least)
                if error <= self.rtol:
                    return x, error, history, ""
                if not self.saturated and len(history) > 1:
                    self.tolerance *= max(min(0.3 * self.rtol / error, 0.5), 0.02)
                if options.rtol is not None and self._is_stuck(history):
                    return best, least, history, "the error stopped falling"
        except OutOfSamples:
            return best, least, history, f"max_evaluations={self.sampler.limit} was reached; is f noisy above rtol?"
        return best, least, history, f"max_sweeps={options.max_sweeps} was reached"

    def _is_stuck(self, history: list[Sweep]) -> bool:
        earlier, recent = history[:-3], history[-3:]
        if not earlier or min(s.residual for s in recent) < 0.7 * min(s.residual for s in earlier):
            return False
        return history[-1].rank <= earlier[-1].rank and (
            self.tolerance < _FINEST or history[-1].rank == self.options.max_rank
        )


def cross(
    f: Callable[[NDArray], ArrayLike],
    shape: Sequence[int],
    *,
    rtol: float | None = 1e-8,
    pivots: ArrayLike | None = None,
    max_rank: int | None = None,
    max_sweeps: int | None = None,
    max_evaluations: int = 2 * 10**7,
    callback: Callable[[Sweep], Any] | None = None,
    progress: bool = False,
    rng: Any = None,
) -> CrossResult:
    """A train for the tensor whose entries f gives (section VIII-F). f maps (M, N) indices to M values.

    No entry is asked for twice. `rtol` bounds an *estimate* of the relative Frobenius error, from fresh samples: an
    isolated peak can be missed, unless it is among `pivots`. Raises ConvergenceError if `rtol` is missed.
    O(N I R^2) evaluations for each sweep.

    >>> result = ttref.cross(lambda index: np.sin(index.sum(axis=1)), [10] * 30)
    >>> max(result.x.ranks), result.error_estimate < 1e-8
    (2, True)
    """
    options, shape = Options.of(rtol, max_rank, max_sweeps, "auto", callback, progress, rng), as_shape(shape, "shape")
    if not callable(f):
        raise TypeError(f"f must be callable, not {type(f).__name__}")
    given = np.empty((0, len(shape)), np.int64) if pivots is None else np.atleast_2d(pivots)
    seeds = wrapped(as_index(given, len(shape), "pivots"), np.array(shape), "pivots")
    sampler = Sampler(f, shape, min(as_integer(max_evaluations, "max_evaluations", 1), 2**30))
    x: TT | None
    try:
        if (size := math.prod(shape)) <= min(_READ_WHOLE, sampler.limit) and len(shape) <= 32:
            array = sampler.at(np.indices(shape).reshape(-1, size).T).reshape(shape)
            x = TT.from_dense(array, rtol=rtol, max_rank=max_rank)
            error, history, reason = x.error, list[Sweep](), "max_rank binds" * (x.error > max(rtol or 0.0, 1e-14))
        else:
            with progress_bar("cross") if progress else nullcontext(lambda _: None) as show:
                x, error, history, reason = _Cross(sampler, seeds, options).run(show)
    except OutOfSamples:
        x = None
    if x is None:
        raise ConvergenceError(f"max_evaluations={max_evaluations} does not allow even one sweep")
    x = x._wrap(x._packed._replace(exponent=x._packed.exponent + (sampler.exponent or 0)), x._modes)
    result = CrossResult(
        x, sampler.count, residual=error, converged=not reason, sweeps=len(history), history=tuple(history)
    )
    if reason == "zero":
        warnings.warn("every sample of f was zero; if f is not, give a nonzero entry in pivots", stacklevel=2)
    elif reason and rtol is not None and max(x.ranks) != max_rank:
        raise ConvergenceError(
            f"cross reached an estimated error of {error:.2g}, not rtol={rtol:.2g}: {reason}", result
        )
    return result


def entrywise(f: Callable[..., ArrayLike], *trains: TT, **options: Any) -> CrossResult:
    """f(x, y, ...) entry by entry, by `cross`, which takes the `options`. O(N^2 I R^4) for each sweep.

    >>> t = ttref.gallery.polynomial(30, [0, 1])
    >>> round(ttref.entrywise(np.exp, t).x.mean(), 6)  # the integral of exp over [0, 1]
    1.718282
    """
    if not trains:
        raise ValueError("trains is empty; give at least one")
    for n, train in enumerate(trains):
        check_type(train, TT, f"trains[{n}]")
        trains[0]._check_like(train, f"trains[{n}]")
    return cross(lambda index: f(*(train.entries(index) for train in trains)), trains[0].shape, **options)
