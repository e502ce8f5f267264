"""The sweep engine's outer loop: its options, how hard each pass works, and when to stop."""

import math
import time
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ttref.fast.checks import as_accuracy, as_integer, as_rng
from ttref.fast.progress import progress_bar
from ttref.fast.results import ConvergenceError, Sweep
from ttref.fast.starting import Vectors, start, vectors_of
from ttref.fast.sweeping import Aim, LocalProblem, Pass, Sweeper, Unknown
from ttref.fast.threads import serial_blas

_RANK_LIMIT = 1024  # unless the caller sets max_rank
_MAX_SWEEPS, _FIXED_SWEEPS = 200, 10
# Sweeps converge far faster with more rank than the answer needs, and ranks this low cost next to nothing.
_LEAST_RANK, _SPARE_RANK = 16, 4
_WARM_UP = 2  # passes; an even number, so that the trains lie as they were given afterwards
_FIRST_LEVEL, _LEVEL_STEP = 1e-2, 5e-4  # the residual that the first pass aims at, and later ones relative to the last
_PATIENCE = 4  # passes without progress before trying harder, or giving up


@dataclass(frozen=True)
class Options:
    """The options that all solvers share, checked."""

    rtol: float | None
    max_rank: int | None
    max_sweeps: int
    method: str
    callback: Callable[[Sweep], Any] | None
    progress: bool
    rng: np.random.Generator

    @classmethod
    def of(
        cls,
        rtol: Any,
        max_rank: Any = None,
        max_sweeps: Any = None,
        method: str = "auto",
        callback: Any = None,
        progress: bool = False,
        rng: Any = None,
    ) -> Options:
        accuracy = as_accuracy(rtol, max_rank, "auto")
        if method not in ("auto", "als", "mals"):
            raise ValueError(f"method must be 'auto', 'als' or 'mals', not {method!r}")
        if callback is not None and not callable(callback):
            raise TypeError(f"callback must be callable, not {type(callback).__name__}")
        default = _FIXED_SWEEPS if rtol is None else _MAX_SWEEPS
        sweeps = default if max_sweeps is None else as_integer(max_sweeps, "max_sweeps", 1)
        rtol, max_rank = None if rtol is None else accuracy.rtol, None if max_rank is None else accuracy.max_rank
        return cls(rtol, max_rank, sweeps, method, callback, progress, as_rng(rng))

    def random_rank(self, guessed: bool, least: int) -> int:
        """How many random directions the starting frames get. The paper's sweeps start from a guess alone."""
        if self.method == "auto":
            return min(self.max_rank or least, least)
        return 0 if guessed else (self.max_rank or _LEAST_RANK) if self.method == "als" else min(self.max_rank or 4, 4)


class State(NamedTuple):
    """The unknowns after a pass, with whatever values belong to them."""

    unknowns: list[Unknown]
    mirrored: bool
    values: Any


class Problem(LocalProblem):
    """A local problem, and what the outer loop needs to know of the whole one."""

    count = 1  # of the vectors in each unknown
    least_rank = _LEAST_RANK
    spare = 0  # more vectors, for a warm-up
    guides: Sequence[Vectors] = ()  # for each unknown, what its first frames should hold in place of a guess
    values: Any = None
    hopeless = False  # whether more sweeps are known to be in vain

    @abstractmethod
    def measure(self, state: State, expected: float) -> tuple[float, float]:
        """The true relative residual, which should be near `expected`; and one so small that it always suffices."""

    @abstractmethod
    def try_harder(self) -> bool:
        """Switch to slower and surer local solves, if there are any. It may change `forms`."""


class Outcome(NamedTuple):
    """The best state found, the fields of its `Result`, and why it is a failure, if it is."""

    state: State
    fields: dict[str, Any]
    failure: str | None

    def deliver(self, result: Any) -> Any:
        if self.failure:
            raise ConvergenceError(self.failure, result)
        return result


def _stalled(values: Sequence[float]) -> bool:
    return len(values) > _PATIENCE and not min(values[-_PATIENCE:]) < 0.85 * min(values[:-_PATIENCE])


class _Run:
    def __init__(self, problem: Problem, options: Options, name: str, show: Callable[[str], Any]) -> None:
        self.problem, self.options, self.name, self.show = problem, options, name, show
        self.began, self.rtol, self.cap = time.perf_counter(), options.rtol or 0.0, options.max_rank or _RANK_LIMIT
        self.history: list[Sweep] = []

    def begin(self, guesses: Sequence[Vectors] | None, dtype: Any) -> None:
        """Set up the sweeper. A warm-up ignores the guess, which may sit in a local minimum, and then joins it."""
        problem, options = self.problem, self.options
        guides = [[guide] for guide in problem.guides] or [[] for _ in problem.shapes]
        parts = [[guess] for guess in guesses] if guesses else guides
        extra = options.random_rank(bool(guesses), problem.least_rank)
        if problem.spare and options.max_sweeps > _WARM_UP:
            count, problem.count = problem.count, problem.count + problem.spare
            self._start(guides, extra, dtype)
            for _ in range(_WARM_UP):
                self._record(
                    self.sweeper.run(Aim(_FIRST_LEVEL, min(self.cap, 8 + 2 * problem.count), problem.least_rank))
                )
            problem.count = count
            if not guesses:
                return
            parts, extra = [[*part, vectors_of(found)] for part, found in zip(parts, self.sweeper.unknowns)], 0
        self._start(parts, extra, dtype)

    def _start(self, parts: Sequence[Sequence[Vectors]], extra: int, dtype: Any) -> None:
        problem, rng = self.problem, self.options.rng
        unknowns = [start(shape, part, problem.count, extra, dtype, rng) for shape, part in zip(problem.shapes, parts)]
        self.sweeper = Sweeper(problem, unknowns, self.options.method, rng)

    @property
    def state(self) -> State:
        return State(self.sweeper.unknowns, self.sweeper.mirrored, self.problem.values)

    def _record(self, seen: Pass, residual: float | None = None) -> None:
        rank = max(len(core) for unknown in self.sweeper.unknowns for core in [*unknown.cores, unknown.block[0]])
        shown, seconds = seen.estimate if residual is None else residual, time.perf_counter() - self.began
        self.history.append(Sweep(len(self.history) + 1, shown, residual is not None, rank, seconds))
        self.show(f"{self.name}: sweep {len(self.history)}, residual {shown:.1e}, rank {rank}")
        if self.options.callback:
            self.options.callback(self.history[-1])

    def _outcome(self, state: State, residual: float, converged: bool, failure: str | None = None) -> Outcome:
        history = tuple(self.history)
        return Outcome(
            state, {"residual": residual, "converged": converged, "sweeps": len(history), "history": history}, failure
        )

    def sweep(self, level: float) -> Outcome:
        """Sweep, aiming lower each time, until the true residual is within rtol or nothing more is gained."""
        problem, rtol, target, spare, floor = self.problem, self.rtol, 0.6 * self.rtol, 0, 0.0
        passes: list[Pass] = []
        best, reason = (math.inf, self.state), f"max_sweeps={self.options.max_sweeps} was reached"
        while len(self.history) < self.options.max_sweeps:
            seen = self.sweeper.run(Aim(max(level, target), self.cap, problem.least_rank, spare, floor))
            goal, residual, enough = max(rtol, problem.noise / problem.scale), None, 0.0
            near = level <= max(target, goal) and seen.outside <= 3 * goal and seen.incoming <= 100 * goal
            if self.options.rtol is not None and (near or seen.estimate <= goal or self.sweeper.order == 1):
                residual, enough = problem.measure(self.state, max(seen.outside, min(seen.incoming, goal)))
            self._record(seen, residual)
            if residual is not None and residual <= max(rtol, enough):
                return self._compact(seen, residual, target)
            best = min(best, (self.history[-1].residual, self.state), key=lambda pair: pair[0])
            if residual is not None and seen.incoming <= 3 * residual:  # it has settled, so the steps must aim lower
                target *= max(min(0.8 * rtol / residual, 0.8), 0.03)
            level = min(level, _LEVEL_STEP * seen.estimate)
            # Near a zero eigenvalue the scale falls faster than the residual, and would ask too much too soon.
            floor = _LEVEL_STEP * seen.absolute if problem.values is not None and self.options.method == "auto" else 0.0
            spare = _SPARE_RANK if passes and seen.absolute > 0.2 * passes[-1].absolute else 0
            passes.append(seen)
            if self.options.rtol is not None and self._is_stuck(passes):
                reason = "the residual stopped falling"
                break
        return self._give_up(best[1], seen.capped, reason)

    def _is_stuck(self, passes: list[Pass]) -> bool:
        """Whether to stop. If the problem can try harder instead, `passes` starts afresh."""
        last, forms = passes[-1], self.problem.forms
        if not last.estimate < math.inf or (last.capped and last.incoming <= 0.003 * last.outside):
            return True
        if self.problem.hopeless and len(passes) > 1:
            return True
        if not (_stalled([seen.absolute for seen in passes]) and _stalled([seen.incoming for seen in passes])):
            return False
        if not self.problem.try_harder():
            return True
        passes.clear()
        if self.problem.forms is not forms:
            old = self.sweeper
            self.sweeper = Sweeper(self.problem, old.unknowns, old.method, old.rng, old.mirrored)
        return False

    def _compact(self, seen: Pass, residual: float, target: float) -> Outcome:
        """The converged result, after one more pass if most of it is padding."""
        state = self.state
        if seen.stored > 2 * seen.needed and len(self.history) < self.options.max_sweeps:
            seen = self.sweeper.run(Aim(target, self.cap))
            after, enough = self.problem.measure(self.state, residual)
            self._record(seen, after)
            if after <= max(self.rtol, enough):
                state, residual = self.state, after
        return self._outcome(state, residual, True)

    def _give_up(self, best: State, capped: bool, reason: str) -> Outcome:
        options, problem = self.options, self.problem
        states = [self.state] if options.rtol is None or best.unknowns is self.state.unknowns else [self.state, best]
        (residual, enough), state = min(((problem.measure(s, 0.0), s) for s in states), key=lambda pair: pair[0])
        converged = options.rtol is not None and residual <= max(self.rtol, enough)
        if converged or options.rtol is None or (capped and options.max_rank):
            return self._outcome(state, residual, converged)
        if (floor := problem.noise / problem.scale) > 0.1 * self.rtol:
            reason += f"; rounding errors alone leave about {floor:.0e} on this problem"
        elif capped:
            reason += f"; the rank limit of {self.cap} binds, which max_rank can raise"
        reached = f"{self.name} reached a residual of {residual:.2g}, not rtol={self.rtol:.2g}"
        return self._outcome(state, residual, False, f"{reached}, in {len(self.history)} sweeps: {reason}")


def run(problem: Problem, guesses: Sequence[Vectors] | None, dtype: Any, options: Options, name: str) -> Outcome:
    """Solve a problem, from a guess at each of its unknowns or from none."""
    with serial_blas(), progress_bar(name) if options.progress else nullcontext(lambda _: None) as show:
        job = _Run(problem, options, name, show)
        job.begin(guesses, dtype)
        return job.sweep(_FIRST_LEVEL if options.method == "auto" and not guesses else 0.0)
