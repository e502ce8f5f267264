"""Section V: (10)-(20) and Table III."""

from functools import reduce
from typing import Any

import numpy as np

from .. import reference as ref
from ..fast.products import strong_kron
from ..fast.trains import TT, TTMatrix
from ..reference.trains import Cores
from .comparison import Inputs
from .entry import VECTORISED, Equation, Erratum
from .inputs import Draw


def shape_of(G: Cores, mode: int = 1) -> tuple[int, ...]:
    """The sizes of one physical mode along a train: 1 for a tensor or a matrix's rows, 2 for its columns."""
    return tuple(core.shape[mode] for core in G)


def interleaved(A: TTMatrix) -> np.ndarray:
    """A TT matrix as the I_1 x J_1 x I_2 x .. array of (19)."""
    return A.as_tt().to_dense().reshape([size for pair in zip(A.row_shape, A.col_shape) for size in pair])


def _tensor(draw: Draw) -> Inputs:
    return {"G": draw.train()}


def _tensor_entries(draw: Draw) -> Inputs:
    G = draw.train()
    return {"G": G, "i": draw.index(shape_of(G))}


def _matrix_entries(draw: Draw) -> Inputs:
    A = draw.matrix()
    return {"A": A, "rows": draw.index(shape_of(A)), "cols": draw.index(shape_of(A, 2))}


def _two_block_matrices(draw: Draw) -> Inputs:
    P, Q, S = draw.sizes(3)
    return {"A": draw.array(P, *draw.sizes(2), Q), "B": draw.array(Q, *draw.sizes(2), S)}


def _five_forms_reference(G: Cores, i: np.ndarray, A: Cores, rows: np.ndarray, cols: np.ndarray) -> tuple:
    whole = (ref.chained_contractions, ref.sum_of_outer_products, ref.strong_kron_chain)
    entrywise = (ref.entries, ref.entries_by_slices)
    of_tensor = [form(G) for form in whole] + [form(G, i) for form in entrywise]
    of_matrix = [form(A) for form in whole] + [form(A, rows, cols) for form in entrywise]
    return *of_tensor, *of_matrix


def _five_forms_fast(G: Cores, i: np.ndarray, A: Cores, rows: np.ndarray, cols: np.ndarray) -> tuple:
    x, M = TT(G), TTMatrix(A)
    X, x_i, Y, y_ij = x.to_dense(), x.entries(i), interleaved(M), M.entries(rows, cols)
    return X, X, X.ravel(), x_i, x_i, Y, Y, M.to_dense(), y_ij, y_ij


def _order_of_fibres(draw: Draw, printed: bool) -> tuple[Any, Any]:
    G = draw.cores((3, 4, 5), ranks=(2, 3))
    pairs = [(r, s) for s in range(3) for r in range(2)] if printed else list(np.ndindex(2, 3))
    G_2 = np.column_stack([G[1][r, :, s] for r, s in pairs])
    interfaces = np.kron(ref.interface(G, 1, "left"), ref.interface(G, 1, "right"))
    return ref.unfold(ref.to_dense(G), [1]), G_2 @ interfaces


def _columns_in_16(draw: Draw, printed: bool) -> tuple[Any, Any]:
    R, I, J, S = 2, 3, 4, 5
    return ref.block_matrix(draw.array(R, I, J, S)).shape, (R * I, S * (I if printed else J))


_BONDS = r"\sum_{r_1, \dots, r_{N-1}}"
_CHAIN = r"\tilde G^{(1)} \,|{\otimes}|\, \tilde G^{(2)} \,|{\otimes}|\, \cdots \,|{\otimes}|\, \tilde G^{(N)}"

EQUATIONS = [
    Equation(
        label="10",
        section="V",
        meaning="TT entry as a sum over bonds",
        formula=r"x_{i_1 \dots i_N} = "
        + _BONDS
        + r" g^{(1)}_{1, i_1, r_1}\, g^{(2)}_{r_1, i_2, r_2} \cdots g^{(N)}_{r_{N-1}, i_N, 1}",
        inputs=_tensor_entries,
        reference=lambda G, i: ref.entries(G, i),
        fast=lambda G, i: TT(G).entries(i),
        uses=(ref.entries, TT.entries),
        data_limit=VECTORISED,
    ),
    Equation(
        label="11",
        section="V",
        meaning="TT entry as a product of slices",
        formula=r"x_{i_1 \dots i_N} = G^{(1)}(i_1)\, G^{(2)}(i_2) \cdots G^{(N)}(i_N)",
        inputs=_tensor_entries,
        reference=lambda G, i: ref.entries_by_slices(G, i),
        fast=lambda G, i: TT(G).entries(i),
        uses=(ref.entries_by_slices, TT.entries),
        data_limit=VECTORISED,
    ),
    Equation(
        label="12",
        section="V",
        meaning="TT as chained contractions",
        formula=r"X = G^{(1)} \times_3^1 G^{(2)} \times_3^1 \cdots \times_3^1 G^{(N)}",
        inputs=_tensor,
        reference=ref.chained_contractions,
        fast=lambda G: TT(G).to_dense(),
        uses=(ref.chained_contractions, TT.to_dense),
        data_limit=VECTORISED,
    ),
    Equation(
        label="13",
        section="V",
        meaning="TT as a sum of outer products",
        formula="X = " + _BONDS + r" g^{(1)}_{1, r_1} \circ g^{(2)}_{r_1, r_2} \circ \cdots \circ g^{(N)}_{r_{N-1}, 1}",
        inputs=_tensor,
        reference=ref.sum_of_outer_products,
        fast=lambda G: TT(G).to_dense(),
        uses=(ref.sum_of_outer_products, TT.to_dense),
        errata=(
            Erratum(
                r"the columns of $G_{(2)}$ run with $r_{n-1}$ fastest",
                r"$r_n$ runs fastest, as (2) and (35) need",
                _order_of_fibres,
            ),
        ),
        data_limit=VECTORISED,
    ),
    Equation(
        label="14",
        section="V",
        meaning="vec of a TT as a sum of Kronecker products",
        formula=r"\mathrm{vec}(X) = "
        + _BONDS
        + r" g^{(1)}_{1, r_1} \otimes g^{(2)}_{r_1, r_2} \otimes \cdots \otimes g^{(N)}_{r_{N-1}, 1}",
        inputs=_tensor,
        reference=ref.sum_of_kronecker_products,
        fast=lambda G: TT(G).to_dense().ravel(),
        uses=(ref.sum_of_kronecker_products, TT.to_dense),
        data_limit=VECTORISED,
    ),
    Equation(
        label="15",
        section="V",
        meaning="vec of a TT as a strong Kronecker chain",
        formula=r"\mathrm{vec}(X) = " + _CHAIN,
        inputs=_tensor,
        reference=ref.strong_kron_chain,
        fast=lambda G: reduce(strong_kron, G).ravel(),
        uses=(ref.strong_kron_chain, strong_kron),
        data_limit=VECTORISED,
    ),
    Equation(
        label="16",
        section="V",
        meaning="Strong Kronecker product of two block matrices",
        formula=r"(\tilde A \,|{\otimes}|\, \tilde B)_{p, s} = \sum_q A_{p, q} \otimes B_{q, s}",
        inputs=_two_block_matrices,
        reference=ref.strong_kron,
        fast=lambda A, B: strong_kron(A, B),
        uses=(ref.strong_kron, strong_kron),
        errata=(Erratum("a block matrix has $R_n I_n$ columns", "it has $R_n J_n$", _columns_in_16),),
    ),
    Equation(
        label="17",
        section="V",
        meaning="TT-matrix entry as a sum over bonds",
        formula=r"x_{i_1 j_1 \dots i_N j_N} = "
        + _BONDS
        + r" g^{(1)}_{1, i_1, j_1, r_1} \cdots g^{(N)}_{r_{N-1}, i_N, j_N, 1}",
        inputs=_matrix_entries,
        reference=lambda A, rows, cols: ref.entries(A, rows, cols),
        fast=lambda A, rows, cols: TTMatrix(A).entries(rows, cols),
        uses=(ref.entries, TTMatrix.entries),
    ),
    Equation(
        label="18",
        section="V",
        meaning="TT-matrix entry as a product of slices",
        formula=r"x_{i_1 j_1 \dots i_N j_N} = G^{(1)}(i_1, j_1)\, G^{(2)}(i_2, j_2) \cdots G^{(N)}(i_N, j_N)",
        inputs=_matrix_entries,
        reference=lambda A, rows, cols: ref.entries_by_slices(A, rows, cols),
        fast=lambda A, rows, cols: TTMatrix(A).entries(rows, cols),
        uses=(ref.entries_by_slices, TTMatrix.entries),
    ),
    Equation(
        label="19",
        section="V",
        meaning="TT matrix as chained contractions",
        formula=r"X = G^{(1)} \times_4^1 G^{(2)} \times_4^1 \cdots \times_4^1 G^{(N)}",
        inputs=lambda draw: {"G": draw.matrix()},
        reference=ref.chained_contractions,
        fast=lambda G: interleaved(TTMatrix(G)),
        uses=(ref.chained_contractions, TTMatrix.as_tt, TT.to_dense),
    ),
    Equation(
        label="20",
        section="V",
        meaning="TT matrix as a strong Kronecker chain",
        formula=r"X_{(\overline{i_1 \dots i_N};\, \overline{j_1 \dots j_N})} = " + _CHAIN,
        inputs=lambda draw: {"G": draw.matrix()},
        reference=ref.strong_kron_chain,
        fast=lambda G: TTMatrix(G).to_dense(),
        uses=(ref.strong_kron_chain, TTMatrix.to_dense),
    ),
    Equation(
        label="Table III",
        section="V",
        meaning="Five forms each of a TT and a TT matrix agree",
        formula=r"\text{TT: } (10) = (11) = (12) = (13) = (15), \qquad "
        r"\text{TT matrix: } (17) = (18) = (19) = (22) = (20)",
        inputs=lambda draw: _tensor_entries(draw) | _matrix_entries(draw),
        reference=_five_forms_reference,
        fast=_five_forms_fast,
        uses=(
            *(ref.entries, ref.entries_by_slices, ref.chained_contractions),
            *(ref.sum_of_outer_products, ref.strong_kron_chain, TT.entries, TT.to_dense, TTMatrix.to_dense),
        ),
    ),
]
