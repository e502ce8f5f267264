"""Section VIII-E: (83)-(90), and Fig 33."""

from functools import partial
from typing import Any

import numpy as np

from .. import reference as ref
from ..fast.frames import project
from ..fast.linear import lstsq, solve
from ..fast.operators import trace_product
from ..fast.products import vdot
from ..fast.trains import TT, TTMatrix
from ..reference.trains import Cores
from .comparison import Inputs, to_tolerance
from .entry import Equation
from .inputs import Draw
from .operands import RTOL, dominant, full, lean, local_vector, modest, on_arrays, on_trains, tall
from .trains import shape_of

_Entry = partial(Equation, section="VIII-E", compare=to_tolerance)


def _system(draw: Draw) -> Inputs:
    shape = draw.sizes()
    return {"A": dominant(modest(draw.cores(shape, shape))), "y": lean(draw, shape)}


def _fit(draw: Draw) -> Inputs:
    A = tall(draw)
    return {"A": A, "y": lean(draw, shape_of(A))}


def _with_guess(draw: Draw) -> Inputs:
    inputs = _fit(draw)
    return inputs | {"x": lean(draw, shape_of(inputs["A"], 2))}


def _at_a_core(draw: Draw) -> Inputs:
    A, y, G = _with_guess(draw).values()
    return {"A": A, "y": y, "G": G, "n": draw.position(len(G))}


def _from_full_rank(draw: Draw) -> Inputs:
    inputs = _fit(draw)
    return inputs | {"G": full(shape_of(inputs["A"], 2))}


def _three_matrices(draw: Draw) -> Inputs:
    I, J, K = draw.sizes(), draw.sizes(), draw.sizes()
    ranks = [min(rank, 2) for rank in draw.sizes()[1:]]  # more would cancel so much that the comparison sees little
    return {"U": draw.cores(I, K, ranks=ranks), "A": draw.cores(I, J), "V": draw.cores(J, K, ranks=ranks)}


def _flat(result: Any) -> np.ndarray:
    return ref.to_dense(list(result.x.cores)).ravel()


def _cost_reference(A: np.ndarray, y: np.ndarray, x: np.ndarray) -> float:
    return ref.least_squares_cost(A.conj().T @ A, A.conj().T @ y, x)


def _local_reference(A: np.ndarray, y: np.ndarray, G: Cores, n: int) -> tuple:
    return ref.project(A, G, n, normal=True), (A @ ref.frame(G, n)).conj().T @ y


def _local_cost_reference(A: np.ndarray, y: np.ndarray, G: Cores, n: int) -> float:
    A_n, y_n = _local_reference(A, y, G, n)
    return ref.least_squares_cost(A_n, y_n, G[n].ravel())


def _local_fast(A: TTMatrix, y: TT, G: Cores, n: int) -> tuple:
    return project(A, TT(G), n, normal=True).to_dense(), local_vector(TT(G), n, A.H @ y)


def _cost_fast(A: TTMatrix, y: TT, x: TT) -> float:
    return (vdot(A @ x, A @ x) - 2 * vdot(A @ x, y)).real


EQUATIONS = [
    _Entry(
        label="83",
        meaning="A linear system",
        formula=r"A x \cong y",
        inputs=_system,
        reference=on_arrays(ref.solve),
        fast=on_trains(lambda A, y: _flat(solve(A, y, rtol=RTOL))),
        uses=(ref.solve, solve),
    ),
    _Entry(
        label="84",
        meaning="The normal equations",
        formula=r"A^T A x \cong A^T y",
        inputs=_fit,
        reference=on_arrays(lambda A, y: (ref.lstsq(A, y), ref.lstsq(A, y, 2.0))),
        fast=on_trains(lambda A, y: (_flat(lstsq(A, y, rtol=RTOL)), _flat(lstsq(A, y, 2.0, rtol=RTOL)))),
        uses=(ref.lstsq, lstsq),
    ),
    _Entry(
        label="85",
        meaning="The squared residual, expanded",
        formula=r"\lVert A x - y \rVert_2^2 = x^T A^T A x - 2 x^T A^T y + y^T y",
        inputs=_with_guess,
        reference=on_arrays(lambda A, y, x: _cost_reference(A, y, x) + np.vdot(y, y).real),
        fast=on_trains(lambda A, y, x: (A @ x - y).norm() ** 2),
        uses=(ref.least_squares_cost, TT.norm),
    ),
    _Entry(
        label="86",
        meaning="The same, less its constant",
        formula=r"J(x) = x^T A^T A x - 2 x^T A^T y",
        inputs=_with_guess,
        reference=on_arrays(_cost_reference),
        fast=on_trains(_cost_fast),
        uses=(ref.least_squares_cost, vdot),
    ),
    Equation(
        label="87",
        section="VIII-E",
        meaning="The operands as trains",
        formula=r"A = [\![A^{(1)}, \dots, A^{(N)}]\!], \quad X = [\![X^{(1)}, \dots, X^{(N)}]\!], \quad "
        r"Y = [\![Y^{(1)}, \dots, Y^{(N)}]\!]",
        inputs=_with_guess,
        reference=on_arrays(lambda A, y, x: (A, y, x)),
        fast=on_trains(lambda A, y, x: (A.to_dense(), y.to_dense().ravel(), x.to_dense().ravel())),
        uses=(ref.to_dense, TTMatrix.to_dense, TT.to_dense),
    ),
    _Entry(
        label="88",
        meaning="The cost as a function of one core",
        formula=r"J(X_{\ne n}\, x^{(n)}) = x^{(n)T} \bar A^{(n)} x^{(n)} - 2 x^{(n)T} y^{(n)}",
        inputs=_at_a_core,
        reference=on_arrays(_local_cost_reference),
        fast=on_trains(lambda A, y, G, n: _cost_fast(A, y, TT(G))),
        uses=(ref.least_squares_cost, ref.project, vdot),
    ),
    _Entry(
        label="89",
        meaning="Local normal equations in a sweep",
        formula=r"\bar A^{(n)} x^{(n)} \cong y^{(n)}, \quad n = 1, \dots, N",
        inputs=_from_full_rank,
        reference=on_arrays(lambda A, y, G: ref.lstsq_by_sweeps(A, y, G, sweeps=1)),
        fast=on_trains(lambda A, y, G: _flat(lstsq(A, y, rtol=RTOL, x0=TT(G), method="als"))),
        uses=(ref.lstsq_by_sweeps, ref.sweep, lstsq),
    ),
    Equation(
        label="90",
        section="VIII-E",
        meaning="Their matrix and right-hand side",
        formula=r"\bar A^{(n)} = X_{\ne n}^T A^T A\, X_{\ne n}, \quad y^{(n)} = X_{\ne n}^T A^T y",
        inputs=_at_a_core,
        reference=on_arrays(_local_reference),
        fast=on_trains(_local_fast),
        uses=(ref.project, ref.frame, project),
    ),
    Equation(
        label="Fig 33",
        section="VIII-E",
        meaning="The trace of a product of TT-matrices",
        formula=r"\mathrm{tr}(U^T A V)",
        inputs=_three_matrices,
        reference=on_arrays(lambda U, A, V: ref.trace(U.conj().T @ A @ V)),
        fast=on_trains(lambda U, A, V: trace_product(U.H, A, V)),
        uses=(ref.trace, trace_product),
    ),
]
