"""Extreme eigenvalues of Hermitian matrices and pencils: (41)-(54) and (71)-(75)."""

import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from ttref.fast import engine
from ttref.fast.base import brief
from ttref.fast.block import BlockTT
from ttref.fast.eigenproblem import EigenProblem
from ttref.fast.krylov import NotDefinite
from ttref.fast.operators import Congruence, as_stack, check_hermitian, mean_gain, unscaled
from ttref.fast.results import EigResult, Sweep
from ttref.fast.starting import as_block, given_vectors
from ttref.fast.trains import TT, TTMatrix


def eigsh(
    A: TTMatrix | Congruence,
    k: int = 1,
    M: TTMatrix | Congruence | None = None,
    which: str = "SA",
    *,
    rtol: float | None = 1e-6,
    x0: TT | BlockTT | None = None,
    max_rank: int | None = None,
    max_sweeps: int | None = None,
    method: str = "auto",
    callback: Callable[[Sweep], Any] | None = None,
    progress: bool = False,
    rng: Any = None,
) -> EigResult:
    """The k lowest ("SA") or highest ("LA") eigenpairs of a Hermitian A (49), or of A x = λ M x for a definite M (71).

    `rtol` bounds ||AX - MXΛ|| / ||AX||, and the values err by about its square. That proves eigenpairs, but not that
    they are the extreme ones; as a safeguard, the default method starts with random frames and two spare vectors.
    Raises ConvergenceError if `rtol` is missed. O(N k I P R^3) for each sweep.

    >>> ttref.eigsh(ttref.gallery.heisenberg(4), k=2).values.round(6)
    array([-1.616025, -0.957107])
    """
    options = engine.Options.of(rtol, max_rank, max_sweeps, method, callback, progress, rng)
    if which not in ("SA", "LA"):
        raise ValueError(f"which must be 'SA' or 'LA', not {which!r}")
    check_hermitian(A, "A")
    stack, metric = as_stack(A, "A"), None if M is None else as_stack(M, "M")
    shape = stack.col_shape
    if metric is not None:
        check_hermitian(M, "M")
        if metric.col_shape != shape:
            raise ValueError(f"shapes do not match: A acts on {brief(shape)}, but M on {brief(metric.col_shape)}")
    given, sign = given_vectors(x0, shape), 1 if which == "SA" else -1
    problem = EigenProblem(stack.times(sign), metric, k, mean_gain(A, stack), options).guided(stack)
    dtype = np.result_type(stack.dtype, (metric or stack).dtype, given[0] if given else float)
    try:
        outcome = engine.run(problem, [given] if given else None, dtype, options, "eigsh")
    except NotDefinite:
        raise ValueError("M is not positive definite: some x has x^H M x <= 0, to rounding") from None
    (x,), mirrored, values = outcome.state
    power = metric.exponent if metric else 0
    values = unscaled(sign * values[::sign], stack.exponent - power, "the eigenvalues") + 0.0
    vectors = as_block(x, mirrored, sign, -(power // 2), 0.5 ** (power % 2 / 2))
    return outcome.deliver(EigResult(values, vectors, **outcome.fields))


def trace_penalty_minimizer(
    A: TTMatrix | Congruence, k: int, alpha: float, M: TTMatrix | Congruence | None = None, **options: Any
) -> tuple[BlockTT, float]:
    """A minimiser V of tr(V^H A V) + alpha ||V^H M V - I||_F^2, (50) and (72), and the minimum.

    V is not orthonormal: it is the k lowest eigenvectors, each times sqrt(max(0, 1 - λ / (2 alpha))). `options` go to
    `eigsh`. The cost is that of `eigsh`.

    >>> V, minimum = ttref.trace_penalty_minimizer(ttref.TTMatrix.eye([2, 2]), 1, alpha=1.0)
    >>> round(V[0].norm() ** 2, 9), round(minimum, 9)
    (0.5, 0.75)
    """
    if not isinstance(alpha, numbers.Real) or not 0 < alpha < math.inf:
        raise ValueError(f"alpha must be a positive number, not {alpha!r}")
    result = eigsh(A, k, M, "SA", **options)
    lengths2 = np.maximum(1 - result.values / (2 * alpha), 0)
    cores = [core * np.sqrt(lengths2)[:, None] if core.ndim == 4 else core for core in result.vectors.cores]
    return BlockTT(cores), float(lengths2 @ result.values + alpha * ((lengths2 - 1) ** 2).sum())
