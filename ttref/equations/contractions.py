"""Section II: Table I, (3)-(5), Figs 8 and 9."""

from typing import Any

import numpy as np

from .. import reference as ref
from ..fast import contractions as fast
from ..fast.products import kron, outer
from ..fast.trains import TT, TTMatrix
from ..reference.trains import Cores
from .comparison import Inputs
from .entry import LOOPED, Equation, Erratum
from .inputs import Draw
from .trains import shape_of


def _table_inputs(draw: Draw) -> Inputs:
    X = draw.train()
    N, n = len(X), draw.position(len(X))
    columns = draw.sizes(2)
    return {
        "X": X,
        "Y": draw.cores([2] * N),
        "n": n,
        "B": draw.array(*draw.sizes(1), shape_of(X)[n]),
        "U": draw.cores(draw.sizes(2), columns),
        "V": draw.cores(draw.sizes(2), columns),
    }


def _table_reference(X: Cores, Y: Cores, n: int, B: np.ndarray, U: Cores, V: Cores) -> tuple:
    x, y = ref.to_dense(X), ref.to_dense(Y)
    u, v = (ref.to_dense(G).reshape(*shape_of(G), -1) for G in (U, V))
    columnwise = ref.khatri_rao(u, v).reshape(-1, u.shape[-1])
    return ref.unfold(x, [n]), ref.mode_product(x, B, n), ref.outer(x, y), ref.kron(x, y), columnwise


def _table_fast(X: Cores, Y: Cores, n: int, B: np.ndarray, U: Cores, V: Cores) -> tuple:
    x, y = TT(X), TT(Y)
    columnwise = fast.khatri_rao(TTMatrix(U), TTMatrix(V))
    return fast.unfold(x, [n]), fast.mode_product(x, B, n), outer(x, y), kron(x, y), columnwise


def _matrices(draw: Draw) -> Inputs:
    X = draw.train()
    return {"X": X, "B": [draw.array(J, I) for J, I in zip(draw.sizes(len(X)), shape_of(X))]}


def _vectors(draw: Draw) -> Inputs:
    X = draw.train()
    return {"X": X, "b": [draw.array(I) for I in shape_of(X)]}


def _fewer_and_fewer(b: list[np.ndarray]) -> list[list]:
    return [[*b[:k], *[None] * (len(b) - k)] for k in range(len(b), 0, -1)]


def _paired(draw: Draw, of_X: list[int], of_Y: list[int]) -> Inputs:
    I, J = draw.sizes(), list(draw.sizes())
    for n, m in zip(of_X, of_Y):
        J[m] = I[n]
    return {"X": draw.cores(I), "Y": draw.cores(J), "axes": (tuple(of_X), tuple(of_Y))}


def _any_pairs(draw: Draw) -> Inputs:
    count = 1 + draw.position(draw.order)
    return _paired(draw, *(draw.rng.permutation(draw.order)[:count].tolist() for _ in range(2)))


def _contract_reference(X: Cores, Y: Cores, axes: Any) -> np.ndarray:
    return ref.contract(ref.to_dense(X), ref.to_dense(Y), axes)


def _contract_fast(X: Cores, Y: Cores, axes: Any) -> Any:
    return fast.contract(TT(X), TT(Y), axes)


def _trace_inputs(draw: Draw) -> Inputs:
    I = list(draw.sizes())
    m, n = draw.rng.permutation(draw.order)[:2].tolist()
    I[m] = I[n]
    return {"A": draw.cores(I, I), "X": draw.cores(I), "m": m, "n": n}


def _pairing_in_fig_7d(draw: Draw, printed: bool) -> tuple[Any, Any]:
    A, B = draw.array(2, 3, 2, 2, 2), draw.array(2, 2, 2, 3, 2)
    return np.einsum("abijk,kjicd->abcd", A, B), ref.contract(A, B, ([2, 3, 4], [0, 1, 2] if printed else [2, 1, 0]))


def _sizes_in_5(draw: Draw, printed: bool) -> tuple[Any, Any]:
    I, J = (2, 3, 4), (2, 5, 6)
    return ref.contract(draw.array(*I), draw.array(*J), ([0], [0])).shape, I[1:] + (I if printed else J)[1:]


EQUATIONS = [
    Equation(
        label="Table I",
        section="II",
        meaning="Unfolding; mode-n, outer, Kronecker and Khatri-Rao products",
        formula=r"(A \times_n B)_{(n)} = B A_{(n)}, \quad (A \circ B)_{i, j} = a_i b_j, \quad "
        r"(A \otimes B)_{\overline{i_1 j_1}, \dots, \overline{i_N j_N}} = a_i b_j, \quad "
        r"(A \odot B)_{:, j} = a_j \otimes b_j",
        inputs=_table_inputs,
        reference=_table_reference,
        fast=_table_fast,
        uses=(
            *(ref.unfold, ref.mode_product, ref.outer, ref.kron, ref.khatri_rao),
            *(fast.unfold, fast.mode_product, outer, kron, fast.khatri_rao),
        ),
        data_limit=LOOPED,
    ),
    Equation(
        label="3",
        section="II",
        meaning="One matrix applied to each mode",
        formula=r"C = A \times_1 B^{(1)} \times_2 B^{(2)} \cdots \times_N B^{(N)}",
        inputs=_matrices,
        reference=lambda X, B: ref.multilinear_product(ref.to_dense(X), B),
        fast=lambda X, B: fast.multilinear_product(TT(X), B),
        uses=(ref.multilinear_product, fast.multilinear_product),
        data_limit=LOOPED,
    ),
    Equation(
        label="4",
        section="II",
        meaning="Sum over shared modes (also Fig 7)",
        formula=r"(A \times_n^m B)_{\dots i_{n-1} i_{n+1} \dots,\ \dots j_{m-1} j_{m+1} \dots} = "
        r"\sum_{i=1}^{I_n} a_{\dots i_{n-1}\, i\, i_{n+1} \dots}\, b_{\dots j_{m-1}\, i\, j_{m+1} \dots}",
        inputs=_any_pairs,
        reference=_contract_reference,
        fast=_contract_fast,
        uses=(ref.contract, fast.contract),
        errata=(
            Erratum(
                "the label in Fig 7d pairs modes 3, 4, 5 with 1, 2, 3",
                "the sum beside it pairs them with 3, 2, 1",
                _pairing_in_fig_7d,
            ),
        ),
    ),
    Equation(
        label="5",
        section="II",
        meaning="Sum over both first modes",
        formula=r"(A \times_1 B)_{i_2 \dots i_N,\, j_2 \dots j_M} = "
        r"\sum_{i=1}^{I_1} a_{i\, i_2 \dots i_N}\, b_{i\, j_2 \dots j_M}",
        inputs=lambda draw: _paired(draw, [0], [0]),
        reference=_contract_reference,
        fast=_contract_fast,
        uses=(ref.contract, fast.contract),
        errata=(Erratum(r"the last modes have sizes $I_2, \dots, I_M$", r"$J_2, \dots, J_M$", _sizes_in_5),),
    ),
    Equation(
        label="Fig 8",
        section="II",
        meaning="Vectors reduce a tensor to a scalar, a vector, a matrix",
        formula=r"(A \bar\times_1 b^{(1)} \cdots \bar\times_k b^{(k)})_{i_{k+1} \dots i_N} = "
        r"\sum_{i_1, \dots, i_k} a_{i_1 \dots i_N}\, b^{(1)}_{i_1} \cdots b^{(k)}_{i_k}",
        inputs=_vectors,
        reference=lambda X, b: tuple(ref.multilinear_product(ref.to_dense(X), some) for some in _fewer_and_fewer(b)),
        fast=lambda X, b: tuple(fast.multilinear_product(TT(X), some) for some in _fewer_and_fewer(b)),
        uses=(ref.multilinear_product, fast.multilinear_product),
        data_limit=LOOPED,
    ),
    Equation(
        label="Fig 9",
        section="II",
        meaning="Trace of a matrix, and of two modes of a tensor",
        formula=r"\mathrm{tr}\, A = \sum_i a_{ii}, \quad "
        r"(\mathrm{tr}_{m,n} X)_{\dots} = \sum_i x_{\dots\, i_m = i\, \dots\, i_n = i\, \dots}",
        inputs=_trace_inputs,
        reference=lambda A, X, m, n: (ref.trace(ref.to_dense(A)), ref.partial_trace(ref.to_dense(X), m, n)),
        fast=lambda A, X, m, n: (TTMatrix(A).trace(), fast.partial_trace(TT(X), m, n)),
        uses=(ref.trace, ref.partial_trace, TTMatrix.trace, fast.partial_trace),
    ),
]
