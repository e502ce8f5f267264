"""Section VIII-B: (55)-(63). Singular vectors are compared by U^H A V and their Gram matrices."""

from functools import partial
from typing import Any

import numpy as np

from .. import reference as ref
from ..fast.eigen import eigsh
from ..fast.frames import project
from ..fast.operators import Congruence
from ..fast.singular import svds
from ..fast.trains import TT, TTMatrix
from ..reference.trains import Cores
from .comparison import Inputs, to_tolerance
from .eigen import sandwich
from .entry import Equation, Erratum
from .inputs import Draw
from .operands import RTOL, count_for, dominant, full, lean, modest, on_arrays, on_trains, tall
from .trains import shape_of

_Entry = partial(Equation, section="VIII-B", compare=to_tolerance)


def _problem(draw: Draw) -> Inputs:
    A = modest(draw.matrix())
    return {"A": A, "k": count_for(shape_of(A), shape_of(A, 2))}


def _tall_problem(draw: Draw) -> Inputs:
    A = tall(draw)
    return {"A": A, "k": count_for(shape_of(A, 2))}


def _from_full_rank(draw: Draw) -> Inputs:
    shape = draw.sizes()  # on both sides, so that both frames are complete at the same core
    return {"A": dominant(modest(draw.cores(shape, shape))), "G_u": full(shape), "G_v": full(shape)}


def _two_frames(draw: Draw) -> Inputs:
    A = draw.matrix()
    return {"A": A, "G_u": lean(draw, shape_of(A)), "G_v": lean(draw, shape_of(A, 2)), "n": draw.position(len(A))}


def _triplets_reference(A: np.ndarray, triplets: tuple) -> tuple:
    s, U, V = triplets
    return s, U.conj().T @ A @ V, U.conj().T @ U, V.conj().T @ V


def _triplets_fast(A: TTMatrix, k: int, **options: Any) -> tuple:
    result = svds(A, k, rtol=RTOL, **options)
    U, V = result.u.as_matrix(), result.v.as_matrix()
    return result.s, (U.H @ (A @ V)).to_dense(), (U.H @ U).to_dense(), (V.H @ V).to_dense()


def _core_norms_reference(A: np.ndarray, G_u: Cores, G_v: Cores, n: int) -> np.ndarray:
    trains = [ref.orthogonalize(G, n) for G in (G_u, G_v)]
    return np.array([np.linalg.norm(ref.frame(G, n) @ G[n].ravel()) for G in trains])


def _gram_values(A: np.ndarray, k: int) -> tuple:
    return ref.eigsh(A @ A.conj().T, k, which="LA")[0][::-1], ref.svds(A, k)[0] ** 2


def _gram_values_fast(A: TTMatrix, k: int) -> tuple:
    return svds(A, k, rtol=RTOL).s ** 2, eigsh(Congruence(A), k, which="LA", rtol=RTOL).values[::-1]


def _smallest_reference(A: np.ndarray, G_u: Cores, G_v: Cores) -> tuple:
    squares, V = ref.smallest_by_sweeps(A, G_v, sweeps=1)
    return squares, *sandwich(V, A.conj().T @ A, np.eye(len(V)))


def _smallest_fast(A: TTMatrix, G_u: Cores, G_v: Cores) -> tuple:
    result = svds(A, 1, "SM", rtol=RTOL, x0=TT(G_v), method="als")
    return result.s**2, *sandwich(result.v, A.H @ A, TTMatrix.eye(A.col_shape))


def _max_in_62(draw: Draw, printed: bool) -> tuple[Any, Any]:
    A = draw.array(6, 4)
    return np.sum(ref.svds(A, 2, "SM")[0] ** 2), ref.eigsh(A.conj().T @ A, 2, which="LA" if printed else "SA")[0].sum()


def _columns_in_57(draw: Draw, printed: bool) -> tuple[Any, Any]:
    I, J = 3, 4
    A, G_u, G_v = draw.array(I**2, J**2), draw.cores((I, I), ranks=[2]), draw.cores((J, J), ranks=[2])
    return ref.project(A, G_v, 0, left=G_u).shape, (I * 2, (I if printed else J) * 2)


EQUATIONS = [
    _Entry(
        label="55",
        meaning="The largest singular triplet",
        formula=r"\max_{u, v}\, u^T A v \quad \text{s.t.} \quad \lVert u \rVert_2 = \lVert v \rVert_2 = 1",
        inputs=lambda draw: {"A": modest(draw.matrix())},
        reference=on_arrays(lambda A: _triplets_reference(A, ref.svds(A))),
        fast=on_trains(lambda A: _triplets_fast(A, 1)),
        uses=(ref.svds, svds),
    ),
    _Entry(
        label="56",
        meaning="Its local problems in a sweep",
        formula=r"\max_{u^{(n)}, v^{(n)}} u^{(n)T} \bar A^{(n)} v^{(n)} \quad \text{s.t.} \quad "
        r"\lVert u^{(n)} \rVert_2 = \lVert v^{(n)} \rVert_2 = 1",
        inputs=_from_full_rank,
        reference=on_arrays(lambda A, G_u, G_v: _triplets_reference(A, ref.svds_by_sweeps(A, G_u, G_v, sweeps=1))),
        fast=on_trains(lambda A, G_u, G_v: _triplets_fast(A, 1, method="als")),
        uses=(ref.svds_by_sweeps, ref.sweep, svds),
    ),
    Equation(
        label="57",
        section="VIII-B",
        meaning="The matrix between two frames",
        formula=r"\bar A^{(n)} = U_{\ne n}^T\, A\, V_{\ne n}",
        inputs=_two_frames,
        reference=on_arrays(lambda A, G_u, G_v, n: ref.project(A, G_v, n, left=G_u)),
        fast=on_trains(lambda A, G_u, G_v, n: project(A, TT(G_v), n, left=TT(G_u)).to_dense()),
        uses=(ref.project, project),
        errata=(Erratum("it has $R_{n-1} I_n R_n$ columns", "it has $R_{n-1} J_n R_n$", _columns_in_57),),
    ),
    Equation(
        label="58",
        section="VIII-B",
        meaning="Orthonormal frames keep norms",
        formula=r"u = U_{\ne n}\, u^{(n)}, \quad v = V_{\ne n}\, v^{(n)}",
        inputs=_two_frames,
        reference=on_arrays(_core_norms_reference),
        fast=lambda A, G_u, G_v, n: np.array([np.linalg.norm(TT(G).orthogonalize(n).cores[n]) for G in (G_u, G_v)]),
        uses=(ref.frame, TT.orthogonalize),
    ),
    _Entry(
        label="Fig 28",
        meaning="K largest triplets as a trace maximum",
        formula=r"\max_{U, V} \mathrm{tr}(U^T A V) \quad \text{s.t.} \quad U^T U = V^T V = I_K",
        inputs=_problem,
        reference=on_arrays(lambda A, k: _triplets_reference(A, ref.svds(A, k))),
        fast=on_trains(_triplets_fast),
        uses=(ref.svds, svds),
    ),
    _Entry(
        label="59",
        meaning="Left singular vectors are eigenvectors",
        formula=r"A A^T = U \Sigma_1^2 U^T",
        inputs=_problem,
        reference=on_arrays(_gram_values),
        fast=on_trains(_gram_values_fast),
        uses=(ref.eigsh, ref.svds, Congruence),
    ),
    _Entry(
        label="60",
        meaning="So are the right ones",
        formula=r"A^T A = V \Sigma_2^2 V^T",
        inputs=_problem,
        reference=on_arrays(lambda A, k: _gram_values(A.conj().T, k)),
        fast=on_trains(lambda A, k: _gram_values_fast(A.H, k)),
        uses=(ref.eigsh, ref.svds, Congruence),
    ),
    _Entry(
        label="61",
        meaning="The K smallest singular values",
        formula=r"\min_V \mathrm{tr}(V^T A^T A V) \quad \text{s.t.} \quad V^T V = I_K",
        inputs=_tall_problem,
        reference=on_arrays(lambda A, k: _triplets_reference(A, ref.svds(A, k, "SM"))),
        fast=on_trains(partial(_triplets_fast, which="SM")),
        uses=(ref.svds, svds),
    ),
    _Entry(
        label="62",
        meaning="Their local problems in a sweep",
        formula=r"\min_{V^{(n)}} \mathrm{tr}(V^{(n)T} \bar A^{(n)} V^{(n)}) \quad "
        r"\text{s.t.} \quad V^{(n)T} V^{(n)} = I_K",
        inputs=_from_full_rank,
        reference=on_arrays(_smallest_reference),
        fast=on_trains(_smallest_fast),
        uses=(ref.smallest_by_sweeps, svds),
        errata=(Erratum("the local problem is a maximum", "it is a minimum, like (61)", _max_in_62),),
    ),
    Equation(
        label="63",
        section="VIII-B",
        meaning="The projected Gram matrix",
        formula=r"\bar A^{(n)} = V_{\ne n}^T\, A^T A\, V_{\ne n}",
        inputs=_two_frames,
        reference=on_arrays(lambda A, G_u, G_v, n: ref.project(A, G_v, n, normal=True)),
        fast=on_trains(lambda A, G_u, G_v, n: project(A, TT(G_v), n, normal=True).to_dense()),
        uses=(ref.project, project),
    ),
]
