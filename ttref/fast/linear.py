"""Linear systems and least squares: (83)-(90)."""

import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttref.fast import engine
from ttref.fast.checks import check_type
from ttref.fast.linearproblem import LinearProblem
from ttref.fast.operators import as_stack, check_hermitian, check_shape, check_square, mean_gain
from ttref.fast.packed import ldexp, mirror
from ttref.fast.products import matmul
from ttref.fast.results import SolveResult, Sweep
from ttref.fast.trains import TT, TTMatrix

_GUIDE_RANK = 8  # of the right-hand side, as far as it goes into the starting frames


def _unit(x: TT) -> tuple[list[NDArray], float, int]:
    """Left-orthogonal cores of norm 1, or zero; and the norm, as a number and a power of two."""
    cores, exponent = x.orthogonalize(-1)._scaled_cores()
    norm = float(np.linalg.norm(cores[-1]))
    return [*cores[:-1], cores[-1] / (norm or 1.0)], norm, exponent


def _solve(
    A: TTMatrix, b: TT, kind: str, damp: float, x0: TT | None, options: engine.Options, name: str
) -> SolveResult:
    check_shape(b, A.row_shape, "b")
    if x0 is not None:
        check_shape(x0, A.col_shape, "x0")
    dtype = np.result_type(A.dtype, b.dtype, (x0 or b).dtype)
    stack, (right_side, norm, exponent) = as_stack(A, "A"), _unit(b)
    stack = stack.at_least(damp)
    gain = mean_gain(A, stack)
    exponent -= stack.exponent
    right_side = [core.astype(dtype) for core in right_side]
    problem = LinearProblem(stack, right_side, kind, math.ldexp(damp, -stack.exponent) ** 2, gain, options)
    if problem.reference == 0:
        zero = TT([np.zeros((1, size, 1), dtype) for size in A.col_shape])
        return SolveResult(zero, residual=0.0, converged=True, sweeps=0, history=())

    guesses, (guess, size, power) = None, ([], 0.0, 0) if x0 is None else _unit(x0)
    if size:
        guesses = [[*guess[:-1], ldexp(guess[-1] * (size / norm), min(power - exponent, 60))]]
    elif options.method == "auto":  # random frames alone would see almost none of a long right-hand side
        guide = b.round(rtol=1e-3, max_rank=_GUIDE_RANK)
        *cores, last = _unit(matmul(A.H, guide, rtol=1e-3, max_rank=_GUIDE_RANK) if problem.normal else guide)[0]
        problem.guides = [[*cores, 0 * last]]
    outcome = engine.run(problem, guesses, dtype, options, name)
    (x,), mirrored, _ = outcome.state
    cores = [*x.cores, x.block[0] * norm]
    return outcome.deliver(
        SolveResult(TT._from_scaled(mirror(cores) if mirrored else cores, exponent), **outcome.fields)
    )


def solve(
    A: TTMatrix,
    b: TT,
    assume_a: str = "gen",
    *,
    rtol: float | None = 1e-8,
    x0: TT | None = None,
    max_rank: int | None = None,
    max_sweeps: int | None = None,
    method: str = "auto",
    callback: Callable[[Sweep], Any] | None = None,
    progress: bool = False,
    rng: Any = None,
) -> SolveResult:
    """Solve A x = b (83) for any square A ("gen") or, faster, a Hermitian positive definite one ("pos").

    `rtol` bounds ||b - Ax|| / ||b||. Raises ConvergenceError if it is missed. O(N I P R^3) for each sweep.

    >>> result = ttref.solve(ttref.gallery.qtt_laplacian(2), ttref.gallery.ones([2, 2]))
    >>> result.x.to_dense().ravel().round(6)
    array([2., 3., 3., 2.])
    """
    options = engine.Options.of(rtol, max_rank, max_sweeps, method, callback, progress, rng)
    if assume_a not in ("gen", "pos"):
        raise ValueError(f"assume_a must be 'gen' or 'pos', not {assume_a!r}")
    check_type(A, TTMatrix, "A")
    (check_hermitian if assume_a == "pos" else check_square)(A, "A")
    return _solve(A, b, assume_a, 0.0, x0, options, "solve")


def lstsq(
    A: TTMatrix,
    b: TT,
    damp: float = 0.0,
    *,
    rtol: float | None = 1e-8,
    x0: TT | None = None,
    max_rank: int | None = None,
    max_sweeps: int | None = None,
    method: str = "auto",
    callback: Callable[[Sweep], Any] | None = None,
    progress: bool = False,
    rng: Any = None,
) -> SolveResult:
    """Minimise ||Ax - b||^2 + damp^2 ||x||^2 (85)-(90), without forming A^H A.

    `rtol` bounds ||A^H (b - Ax) - damp^2 x|| / ||A^H b||. Where A has dependent columns, only `damp` makes x unique.
    Raises ConvergenceError if `rtol` is missed. O(N I P^2 R^3) for each sweep.

    >>> ttref.lstsq(ttref.TTMatrix.eye([2, 2]), ttref.gallery.ones([2, 2]), damp=1.0).x.to_dense().ravel().round(6)
    array([0.5, 0.5, 0.5, 0.5])
    """
    options = engine.Options.of(rtol, max_rank, max_sweeps, method, callback, progress, rng)
    check_type(A, TTMatrix, "A")
    if not isinstance(damp, numbers.Real) or not 0 <= damp < math.inf:
        raise ValueError(f"damp must be a finite number that is not negative, not {damp!r}")
    if A.shape[0] < A.shape[1] and not damp:
        raise ValueError(f"A has fewer rows than columns, {A.shape}, so the fit is not unique; give damp > 0")
    return _solve(A, b, "lstsq", float(damp), x0, options, "lstsq")
