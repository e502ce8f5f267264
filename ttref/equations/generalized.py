"""Section VIII-C: (71)-(75)."""

from functools import partial
from typing import Any

import numpy as np

from .. import reference as ref
from ..fast.eigen import eigsh, trace_penalty_minimizer
from ..fast.frames import project
from ..fast.operators import Congruence
from ..fast.trains import TT, TTMatrix
from .comparison import Inputs, to_tolerance
from .eigen import ALPHA, not_equivalent, penalized_reference, sandwich
from .entry import Equation
from .inputs import Draw
from .operands import RTOL, count_for, definite, full, hermitian, modest, on_arrays, on_trains
from .trains import shape_of

_Entry = partial(Equation, section="VIII-C", compare=to_tolerance)


def _problem(draw: Draw) -> Inputs:
    X = modest(draw.matrix())
    return {"X": X, "A": hermitian(draw, shape_of(X, 2)), "B": definite(draw, shape_of(X)), "k": count_for(shape_of(X))}


def _from_full_rank(draw: Draw) -> Inputs:
    inputs = _problem(draw)
    return inputs | {"G": full(shape_of(inputs["X"]))}


def _at_a_core(draw: Draw) -> Inputs:
    X, A, B, _ = _problem(draw).values()
    return {"X": X, "A": A, "B": B, "G": draw.cores(shape_of(X)), "n": draw.position(len(X))}


def _pairs_reference(X: np.ndarray, A: np.ndarray, B: np.ndarray, k: int, G: Any = None) -> tuple:
    S = X @ A @ X.conj().T
    values, V = ref.eigsh(S, k, B) if G is None else ref.eigsh_by_sweeps(S, G, k, B, sweeps=1)
    return values, *sandwich(V, S, B)


def _pairs_fast(X: TTMatrix, A: TTMatrix, B: TTMatrix, k: int, G: Any = None) -> tuple:
    result = eigsh(Congruence(X, A), k, B, rtol=RTOL, x0=G and TT(G), method="als" if G else "auto")
    return result.values, *sandwich(result.vectors, X @ A @ X.H, B)


def _penalized_fast(X: TTMatrix, A: TTMatrix, B: TTMatrix, k: int) -> tuple:
    V, minimum = trace_penalty_minimizer(Congruence(X, A), k, ALPHA, B, rtol=RTOL)
    return minimum, *sandwich(V, X @ A @ X.H, B)


EQUATIONS = [
    _Entry(
        label="71",
        meaning="The generalised trace minimum",
        formula=r"\min_V \mathrm{tr}(V^T X A X^T V) \quad \text{s.t.} \quad V^T B V = I_K",
        inputs=_problem,
        reference=on_arrays(_pairs_reference),
        fast=on_trains(_pairs_fast),
        uses=(ref.eigsh, ref.inverse_root, Congruence, eigsh),
    ),
    _Entry(
        label="72",
        meaning="The same, with a penalty for the constraint",
        formula=r"\min_V \mathrm{tr}(V^T X A X^T V) + \alpha \lVert V^T B V - I_K \rVert_F^2",
        inputs=_problem,
        reference=on_arrays(lambda X, A, B, k: penalized_reference(X @ A @ X.conj().T, k, B)),
        fast=on_trains(_penalized_fast),
        uses=(ref.trace_penalty, ref.trace_penalty_minimizer, trace_penalty_minimizer),
        errata=(not_equivalent(True),),
    ),
    _Entry(
        label="73",
        meaning="Its local problems in a sweep",
        formula=r"\min_{V^{(n)}} \mathrm{tr}(V^{(n)T} \bar A^{(n)} V^{(n)}) \quad \text{s.t.} \quad "
        r"V^{(n)T} \bar B^{(n)} V^{(n)} = I_K",
        inputs=_from_full_rank,
        reference=on_arrays(_pairs_reference),
        fast=on_trains(_pairs_fast),
        uses=(ref.eigsh_by_sweeps, eigsh),
    ),
    Equation(
        label="74",
        section="VIII-C",
        meaning="The projected cost matrix",
        formula=r"\bar A^{(n)} = V_{\ne n}^T\, X A X^T\, V_{\ne n}",
        inputs=_at_a_core,
        reference=on_arrays(lambda X, A, B, G, n: ref.project(X @ A @ X.conj().T, G, n)),
        fast=on_trains(lambda X, A, B, G, n: project(Congruence(X, A), TT(G), n).to_dense()),
        uses=(ref.project, project),
    ),
    Equation(
        label="75",
        section="VIII-C",
        meaning="The projected constraint matrix",
        formula=r"\bar B^{(n)} = V_{\ne n}^T\, B\, V_{\ne n}",
        inputs=_at_a_core,
        reference=on_arrays(lambda X, A, B, G, n: ref.project(B, G, n)),
        fast=on_trains(lambda X, A, B, G, n: project(B, TT(G), n).to_dense()),
        uses=(ref.project, project),
    ),
]
