"""Section VI: (21)-(26)."""

from functools import reduce
from typing import Any

from .. import reference as ref
from ..fast.products import ac_product, matmul, strong_kron
from ..fast.trains import TT, TTMatrix
from ..reference.trains import Cores
from .comparison import Inputs
from .entry import Equation, Erratum
from .inputs import Draw
from .trains import interleaved, shape_of


def _matrix_and_vector(draw: Draw) -> Inputs:
    A = draw.matrix()
    return {"A": A, "X": draw.cores(shape_of(A, 2))}


def _two_matrices(draw: Draw) -> Inputs:
    A = draw.matrix()
    return {"A": A, "X": draw.cores(shape_of(A, 2), draw.sizes())}


def _three_cores(draw: Draw) -> Inputs:
    (P, Q), (R, S), (I, J, K) = draw.sizes(2), draw.sizes(2), draw.sizes(3)
    return {"A": draw.array(P, I, J, Q), "X": draw.array(R, J, S), "B": draw.array(R, J, K, S)}


def _dense_product(A: Cores, X: Cores) -> tuple:
    y = (ref.to_dense(A) @ ref.to_dense(X).ravel()).reshape(shape_of(A))
    return y, y


def _rows_in_24(draw: Draw, printed: bool) -> tuple[Any, Any]:
    R, I, J, S = 2, 2, 5, 2
    core = draw.array(R, J, S)
    return ref.block_matrix(core), core.reshape(R * (I if printed else J), S)


def _layout_in_26(draw: Draw, printed: bool) -> tuple[Any, Any]:
    P, I, J, Q = 2, 3, 4, 5
    core = draw.array(P, I, J, Q)
    return ref.block_matrix(core), (core if printed else core.transpose(0, 1, 3, 2)).reshape(P * I, J * Q)


EQUATIONS = [
    Equation(
        label="21",
        section="VI",
        meaning="Matrix times vector, exact and recompressed",
        formula="A x = y",
        inputs=_matrix_and_vector,
        reference=_dense_product,
        fast=lambda A, X: (TTMatrix(A) @ TT(X), matmul(TTMatrix(A), TT(X))),
        uses=(ref.to_dense, TTMatrix.__matmul__, matmul),
    ),
    Equation(
        label="22",
        section="VI",
        meaning="Its operands as sums of outer products",
        formula=r"A = \sum_{p} A^{(1)}_{1, p_1} \circ \cdots \circ A^{(N)}_{p_{N-1}, 1}, \quad "
        r"X = \sum_{r} x^{(1)}_{1, r_1} \circ \cdots \circ x^{(N)}_{r_{N-1}, 1}",
        inputs=_matrix_and_vector,
        reference=lambda A, X: (ref.sum_of_outer_products(A), ref.sum_of_outer_products(X)),
        fast=lambda A, X: (interleaved(TTMatrix(A)), TT(X).to_dense()),
        uses=(ref.sum_of_outer_products, TTMatrix.as_tt, TT.to_dense),
    ),
    Equation(
        label="23",
        section="VI",
        meaning="Fibres of the product's cores",
        formula=r"y^{(n)}_{\overline{r_{n-1} p_{n-1}},\, \overline{r_n p_n}} = "
        r"A^{(n)}_{p_{n-1}, p_n}\, x^{(n)}_{r_{n-1}, r_n}, \quad Q_n = P_n R_n",
        inputs=_matrix_and_vector,
        reference=ref.matvec_by_fibres,
        fast=lambda A, X: TTMatrix(A) @ TT(X),
        uses=(ref.matvec_by_fibres, TTMatrix.__matmul__),
    ),
    Equation(
        label="24",
        section="VI",
        meaning="Its operands as strong Kronecker chains",
        formula=r"A = \tilde A^{(1)} \,|{\otimes}|\, \cdots \,|{\otimes}|\, \tilde A^{(N)}, \quad "
        r"x = \tilde X^{(1)} \,|{\otimes}|\, \cdots \,|{\otimes}|\, \tilde X^{(N)}",
        inputs=_matrix_and_vector,
        reference=lambda A, X: (ref.strong_kron_chain(A), ref.strong_kron_chain(X)),
        fast=lambda A, X: (reduce(strong_kron, A)[0, ..., 0], reduce(strong_kron, X)[0, ..., 0]),
        uses=(ref.strong_kron_chain, strong_kron),
        errata=(Erratum(r"$\tilde X^{(n)}$ has $R_{n-1} I_n$ rows", "it has $R_{n-1} J_n$", _rows_in_24),),
    ),
    Equation(
        label="25",
        section="VI",
        meaning="AC product: all products of two blocks",
        formula=r"\tilde Y^{(n)} = \tilde A^{(n)} \,|{\bullet}|\, \tilde X^{(n)}, \quad "
        r"(\tilde A \,|{\bullet}|\, \tilde B)_{\overline{p r},\, \overline{q s}} = A_{p, q}\, B_{r, s}",
        inputs=_three_cores,
        reference=lambda A, X, B: (ref.ac_product(A, X), ref.ac_product(A, B)),
        fast=lambda A, X, B: (ac_product(A, X), ac_product(A, B)),
        uses=(ref.ac_product, ac_product),
    ),
    Equation(
        label="26",
        section="VI",
        meaning="Matrix times matrix, core by core",
        formula=r"Y = A X, \quad \tilde Y^{(n)} = \tilde A^{(n)} \,|{\bullet}|\, \tilde X^{(n)}",
        inputs=_two_matrices,
        reference=lambda A, X: (ref.matmul(A, X), ref.to_dense(A) @ ref.to_dense(X)),
        fast=lambda A, X: (TTMatrix(A) @ TTMatrix(X), matmul(TTMatrix(A), TTMatrix(X))),
        uses=(ref.matmul, ref.ac_product, TTMatrix.__matmul__, matmul),
        errata=(
            Erratum(
                r"cores are $P_{n-1} \times I_n \times P_n \times J_n$, so that a reshape gives the block matrix",
                r"cores are $P_{n-1} \times I_n \times J_n \times P_n$ as in (17); swap the last two modes first",
                _layout_in_26,
            ),
        ),
    ),
]
