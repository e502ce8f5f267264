"""Sparse and regularised PCA, (64)-(70).

The problems are not convex. Each iteration raises the objective, from the top singular pair to a fixed point, and
further components come from what is left of A. `options` are `rtol` (1e-8, for the change of v), `max_iterations`
(1000) and `rng`.
"""

import math
from typing import Any

import numpy as np

from ttref.fast import engine
from ttref.fast.alternating import Components, Side, components, outer_matrix, phase_of_largest
from ttref.fast.checks import as_integer, as_scalar, check_type
from ttref.fast.correlation import Metric, correlate
from ttref.fast.operators import as_stack, check_hermitian
from ttref.fast.products import vdot
from ttref.fast.results import ConvergenceError
from ttref.fast.shrinkage import Penalty
from ttref.fast.trains import TTMatrix

MAX_SUPPORT = 2**14


def _weight(M: TTMatrix | None, shape: tuple[int, ...], name: str) -> TTMatrix | None:
    if M is not None:
        check_type(M, TTMatrix, name)
        check_hermitian(M, name)
        if M.row_shape != shape:
            raise ValueError(f"shapes do not match: {name} has row_shape {M.row_shape}, but A needs {shape}")
    return M


def _l1(alpha: Any, cap: int, suffix: str, share: float = 1.0) -> Penalty:
    whole = Penalty.of(1, "l1", alpha, None, 0.0, cap, suffix)
    return Penalty("l1", share * whole.alpha, None, 0.0, whole.cap)


def sparse_pca(
    A: TTMatrix,
    k: int = 1,
    *,
    budget: float | None = None,
    alpha: float | None = None,
    penalty: str = "l1",
    fusion: float = 1.0,
    max_support: int = MAX_SUPPORT,
    **options: Any,
) -> Components:
    """Maximise u^H A v over unit vectors, with P(v) <= budget (64) or with alpha P(v) subtracted (66).

    P (65) is "l1", "l0", or "fused": l1 plus `fusion` times the sum of jumps, which forms v densely. A is samples by
    variables, and is not centred. O(N I P R^3) for each iteration, where R is at most the support of v.

    >>> A = ttref.TTMatrix([np.array([[0.1, 1.0], [0.1, 1.0]])[None, :, :, None]] * 40)
    >>> ttref.sparse_pca(A, budget=1).v[0].index.sum()  # the one best of 2^40 columns
    np.int64(40)
    """
    check_type(A, TTMatrix, "A")
    if (budget is None) == (alpha is None):
        raise ValueError("give either budget, for (64), or alpha, for (66)")
    right = Penalty.of(A.shape[1], penalty, alpha or 0.0, budget, fusion, max_support)
    return components([A], [Side(_l1(0.0, 1, "")), Side(right)], k, **options)


def sparse_svd(
    A: TTMatrix, alpha_u: float, alpha_v: float, k: int = 1, *, max_support: int = MAX_SUPPORT, **options: Any
) -> Components:
    """Minimise ||A - u v^H||^2 + alpha_u ||u||_1 + alpha_v ||v||_1 (68). Costs as `sparse_pca`.

    The vectors come back with norm 1, and their size in `s`. Only the product of the weights matters, so they are
    balanced first.

    >>> A = ttref.TTMatrix.from_dense(np.diag([9.0, 1, 0, 0]), (2, 2), (2, 2))
    >>> result = ttref.sparse_svd(A, 1, 1)
    >>> len(result.u[0]), len(result.v[0])
    (1, 1)
    """
    check_type(A, TTMatrix, "A")
    weights = _l1(alpha_u, max_support, "_u").alpha, _l1(alpha_v, max_support, "_v").alpha
    if (weights[0] == 0) != (weights[1] == 0):
        raise ValueError("with only one of alpha_u and alpha_v zero, (68) has no optimum; use sparse_pca for one side")
    side = Side(_l1(math.prod(map(math.sqrt, weights)), max_support, "", 0.5))
    return components([A], [side, side], k, free=True, **options)


def generalized_sparse_pca(
    A: TTMatrix,
    Q: TTMatrix | None,
    R: TTMatrix | None,
    alpha_u: float,
    alpha_v: float,
    k: int = 1,
    *,
    max_support: int = MAX_SUPPORT,
    **options: Any,
) -> Components:
    """Maximise u^H Q A R v - (alpha_u ||u||_1 + alpha_v ||v||_1) / 2 with u^H Q u, v^H R v <= 1 (69).

    Q and R are positive definite; None is the identity. Costs as `sparse_pca`, plus O(M^3) for a support of M.

    >>> A, R = ttref.TTMatrix.from_dense(np.diag([9.0, 1, 0, 0]), (2, 2), (2, 2)), ttref.gallery.mass((2, 2))
    >>> len(ttref.generalized_sparse_pca(A, None, R, 1, 3).v[0])
    1
    """
    check_type(A, TTMatrix, "A")
    left = Side(_l1(alpha_u, max_support, "_u", 0.5), _weight(Q, A.row_shape, "Q"))
    return components(
        [A], [left, Side(_l1(alpha_v, max_support, "_v", 0.5), _weight(R, A.col_shape, "R"))], k, **options
    )


def nonnegative_sparse_pca(
    A: TTMatrix, R: TTMatrix | None, alpha: float, k: int = 1, *, max_support: int = MAX_SUPPORT, **options: Any
) -> Components:
    """Maximise u^T A R v - alpha ||v||_1 with ||u||, v^T R v <= 1 and v >= 0 (70). Costs as `generalized_sparse_pca`.

    >>> A = ttref.TTMatrix.from_dense(np.array([[4.0, -1, 3, 0]]), (1, 1), (2, 2))
    >>> ttref.nonnegative_sparse_pca(A, None, 0.0).v[0].values
    array([0.8, 0.6])
    """
    check_type(A, TTMatrix, "A")
    right = Side(_l1(alpha, max_support, ""), _weight(R, A.col_shape, "R"), nonnegative=True)
    if "c" in (A.dtype.kind, (R or A).dtype.kind):
        raise ValueError("a nonnegative v needs real A and R; use generalized_sparse_pca")
    return components([A], [Side(_l1(0.0, 1, "")), right], k, **options)


def _smooth_pair(A: TTMatrix, alpha: float, Ms: list[TTMatrix], rtol: float, limit: int, rng: Any) -> tuple[Any, ...]:
    """At the optimum, u and v are the top pair of A in the norms of alpha P_other M + multiplier I."""
    metrics, guess, objectives = Ms, None, list[float]()
    options = engine.Options.of(rtol, rng=rng)
    for _ in range(limit):
        B_u, B_v = (Metric(as_stack(M, "M")) for M in metrics)
        pair = correlate([A], B_u, B_v, 1, guess, options, "smooth_pca")
        u, v = (block[0] / block[0].norm() for block in (pair.wx, pair.wy))
        s, (a, b) = vdot(u, A @ v).real, (vdot(x, M @ x).real for x, M in zip((u, v), Ms))
        length, multiplier = min(s / (alpha * a * b), 1.0), max(s - alpha * a * b, 0.0)
        objectives.append(length * s - alpha * length**2 * a * b / 2)
        settled = guess is not None and (v * np.sign(vdot(v, guess[1])) - guess[1]).norm() <= 10 * rtol
        if settled or (guess is None and not multiplier):
            phase = np.conj(phase_of_largest(v)) * math.sqrt(length)
            return s / length if length else 0.0, (u * phase).round(), (v * phase).round(), np.array(objectives)
        metrics = [alpha * other * M + multiplier * TTMatrix.eye(M.row_shape) for other, M in zip((b, a), Ms)]
        guess = u, v
    raise ConvergenceError(f"smooth_pca did not settle within max_iterations={limit}")


def smooth_pca(
    A: TTMatrix,
    alpha: float,
    M_u: TTMatrix,
    M_v: TTMatrix,
    k: int = 1,
    *,
    rtol: float = 1e-8,
    max_iterations: int = 100,
    rng: Any = None,
) -> Components:
    """Maximise u^H A v - alpha (u^H M_u u) (v^H M_v v) / 2 with ||u||, ||v|| <= 1 (67).

    `gallery.roughness` makes the usual M. If alpha is at least A's norm, the lengths stay below 1 and one run of the
    sweeps of (82) solves it; otherwise it takes a few. Deflation removes the projection of A on u v^H.

    >>> M = ttref.gallery.roughness(8, 100.0)
    >>> ttref.smooth_pca(ttref.gallery.hilbert(8), 3.0, M, M).v[0].norm() < 1
    True
    """
    check_type(A, TTMatrix, "A")
    if not (alpha := as_scalar(alpha, "alpha", real=True)) > 0:
        raise ValueError(f"alpha must be positive, not {alpha}; for no smoothing use svds")
    Ms = [
        _weight(M, shape, name) or TTMatrix.eye(shape)
        for M, shape, name in ((M_u, A.row_shape, "M_u"), (M_v, A.col_shape, "M_v"))
    ]
    found: list[tuple[Any, ...]] = []
    for _ in range(as_integer(k, "k", 1)):
        if found:
            s, u, v, _ = found[-1]
            A = (A - s * outer_matrix(u, v)).round()
        found.append(_smooth_pair(A, alpha, Ms, rtol, as_integer(max_iterations, "max_iterations", 1), rng))
    return Components.of(found)
