"""Section VIII-B: (64)-(70). A component is compared as u v^H, which is free of the vectors' common phase."""

from functools import partial
from typing import Any

import numpy as np

from .. import reference as ref
from ..fast.pca import generalized_sparse_pca, nonnegative_sparse_pca, smooth_pca, sparse_pca, sparse_svd
from ..fast.shrinkage import Penalty
from ..fast.sparse import entries_above
from ..fast.trains import TT, TTMatrix
from .comparison import Inputs, to_tolerance
from .entry import Equation, Erratum
from .inputs import Draw
from .operands import RTOL, definite, generic_array, matrix_cores, on_arrays, on_trains, short_shape

_Entry = partial(Equation, section="VIII-B", compare=to_tolerance)
_PENALTIES = ("l1", "l0", "fused")


def _planted(draw: Draw, real: bool = False, weights: str = "") -> Inputs:
    """A strong component with entries of many sizes, and some noise; and definite weights with these names."""
    rows, columns = short_shape(draw), short_shape(draw)
    u, v = (draw.rng.permutation((-0.6) ** np.arange(np.prod(shape))) for shape in (rows, columns))
    A = 6 * np.outer(u, v) + 0.1 * generic_array(draw, len(u), len(v), real=real)
    inputs = {"A": matrix_cores(A, rows, columns)}
    for name, shape in zip(weights.split()[::-1], (columns, rows)):
        M = ref.to_dense(definite(draw, shape))
        inputs[name] = matrix_cores((M.real if real else M) / np.linalg.norm(M, 2), shape, shape)
    return inputs


def rank_one(pair: Any, scaled: bool = False) -> np.ndarray:
    """u v^H, from a reference's pair or from the first of the fast side's components."""
    u, v = pair if isinstance(pair, tuple) else (pair.u[0].to_dense().ravel(), pair.v[0].to_dense().ravel())
    return np.outer(u, v.conj()) * (pair.s[0] if scaled else 1)


def _kinds(A: Any) -> tuple[str, ...]:
    return _PENALTIES[: 2 if A.dtype.kind == "c" else 3]


def _with_budgets(run: Any, A: Any, **options: Any) -> tuple:
    budgets = {"l1": 1.3, "l0": 2, "fused": 1.7}
    return tuple(rank_one(run(A, budget=budgets[kind], penalty=kind, fusion=0.1, **options)) for kind in _kinds(A))


def _with_weights(run: Any, A: Any, **options: Any) -> tuple:
    return tuple(rank_one(run(A, alpha=0.7, penalty=kind, fusion=0.1, **options)) for kind in _kinds(A))


def _penalties_fast(v: TT) -> np.ndarray:
    listed = entries_above(v, 0.5)
    return np.array([Penalty.of(v.size, kind, 1.0, None, 0.5, 1).cost(listed) for kind in _PENALTIES])


def _vector_with_zeros(draw: Draw) -> Inputs:
    v = draw.rng.integers(-2, 3, short_shape(draw)) * 1.0
    v.flat[0] = 3
    return {"v": ref.from_dense(v)}


def _convexity_in_65(draw: Draw, printed: bool) -> tuple[Any, Any]:
    P = partial(ref.penalty, kind="l0" if printed else "fused")
    a, b = np.eye(2)
    return 1.0, float(P((a + b) / 2) <= (P(a) + P(b)) / 2)


def _sizes_in_69(draw: Draw, printed: bool) -> tuple[Any, Any]:
    I, J, T = 3, 4, 5
    A = draw.array(I, J)
    return A, np.eye(T if printed else I) @ A @ np.eye(I if printed else J)


def _smooth_fast(A: TTMatrix, M_u: TTMatrix, M_v: TTMatrix) -> tuple:
    return tuple(rank_one(smooth_pca(A, alpha, M_u, M_v, rtol=RTOL)) for alpha in (100.0, 2.0))


EQUATIONS = [
    _Entry(
        label="64",
        meaning="A rank-one fit within a budget for the penalty",
        formula=r"\max_{u, v}\, u^T A v \quad \text{s.t.} \quad "
        r"\lVert u \rVert_2, \lVert v \rVert_2 \le 1, \quad P(v) \le c",
        inputs=_planted,
        reference=on_arrays(partial(_with_budgets, ref.sparse_pca)),
        fast=on_trains(partial(_with_budgets, sparse_pca, rtol=RTOL)),
        uses=(ref.sparse_pca, ref.within_budget, ref.alternate, sparse_pca),
    ),
    _Entry(
        label="65",
        meaning="Three penalties",
        formula=r"P(v) = \sum_j \lvert v_j \rvert, \qquad \sum_j \lvert \mathrm{sign}(v_j) \rvert, \qquad "
        r"\sum_j \lvert v_j \rvert + \lambda \sum_{j \ge 2} \lvert v_j - v_{j-1} \rvert",
        inputs=_vector_with_zeros,
        reference=on_arrays(lambda v: np.array([ref.penalty(v.round(), kind, 0.5) for kind in _PENALTIES])),
        fast=on_trains(_penalties_fast),
        uses=(ref.penalty, ref.shrink, entries_above),
        errata=(Erratum("all three are convex", "the count of nonzeros is not", _convexity_in_65),),
    ),
    _Entry(
        label="66",
        meaning="A rank-one fit less the penalty",
        formula=r"\max_{u, v}\, u^T A v - \alpha P(v) \quad \text{s.t.} \quad "
        r"\lVert u \rVert_2, \lVert v \rVert_2 \le 1",
        inputs=_planted,
        reference=on_arrays(partial(_with_weights, ref.sparse_pca)),
        fast=on_trains(partial(_with_weights, sparse_pca, rtol=RTOL)),
        uses=(ref.penalized, sparse_pca),
    ),
    _Entry(
        label="67",
        meaning="Smoothness on both sides",
        formula=r"\max_{u, v}\, u^T A v - \frac{\alpha}{2} P_1(u) P_2(v) \quad \text{s.t.} \quad "
        r"\lVert u \rVert_2, \lVert v \rVert_2 \le 1",
        inputs=partial(_planted, weights="M_u M_v"),
        reference=on_arrays(lambda A, M_u, M_v: tuple(rank_one(ref.smooth_pca(A, a, M_u, M_v)) for a in (100.0, 2.0))),
        fast=on_trains(_smooth_fast),
        uses=(ref.smooth_pca, smooth_pca),
    ),
    _Entry(
        label="68",
        meaning="Sparsity on both sides",
        formula=r"\max_{u, v}\, u^T A v - \frac12 u^T u\, v^T v - \frac{\alpha_1}{2} P_1(u) - "
        r"\frac{\alpha_2}{2} P_2(v)",
        inputs=_planted,
        reference=on_arrays(lambda A: rank_one(ref.sparse_svd(A, 1.0, 4.0))),
        fast=on_trains(lambda A: rank_one(sparse_svd(A, 1.0, 4.0, rtol=RTOL), scaled=True)),
        uses=(ref.sparse_svd, sparse_svd),
    ),
    _Entry(
        label="69",
        meaning="A sparse fit in two weighted norms",
        formula=r"\max_{u, v}\, u^T Q A R v - \frac{\alpha_1}{2} P_1(u) - \frac{\alpha_2}{2} P_2(v) \quad "
        r"\text{s.t.} \quad "
        r"u^T Q u, \ v^T R v \le 1",
        inputs=partial(_planted, weights="Q R"),
        reference=on_arrays(lambda A, Q, R: rank_one(ref.generalized_sparse_pca(A, Q, R, 0.5, 0.8))),
        fast=on_trains(lambda A, Q, R: rank_one(generalized_sparse_pca(A, Q, R, 0.5, 0.8, rtol=RTOL))),
        uses=(ref.generalized_sparse_pca, ref.lasso, generalized_sparse_pca),
        errata=(
            Erratum(
                r"$Q$ is $T \times T$ and $R$ is $I \times I$", r"they are $I \times I$ and $J \times J$", _sizes_in_69
            ),
        ),
    ),
    _Entry(
        label="70",
        meaning="A weighted, sparse and nonnegative fit",
        formula=r"\max_{u, v}\, u^T A R v - \alpha \lVert v \rVert_1 \quad \text{s.t.} \quad "
        r"u^T u, \ v^T R v \le 1, \quad v \ge 0",
        inputs=partial(_planted, real=True, weights="R"),
        reference=on_arrays(lambda A, R: rank_one(ref.nonnegative_sparse_pca(A, R, 0.3))),
        fast=on_trains(lambda A, R: rank_one(nonnegative_sparse_pca(A, R, 0.3, rtol=RTOL))),
        uses=(ref.nonnegative_sparse_pca, nonnegative_sparse_pca),
    ),
]
