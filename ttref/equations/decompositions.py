"""Section IV: the other decompositions of a dense array that it names."""

import numpy as np

from .. import networks as fast
from .. import reference as ref
from ..networks.cp import Fit
from ..reference.networks import cp, cp_sweep, hosvd, kronecker_sum
from ..reference.trains import Cores
from .comparison import Inputs, to_tolerance
from .entry import Equation
from .inputs import Draw
from .operands import RTOL, generic_array


def _cp_inputs(draw: Draw) -> Inputs:
    shape = [size + 2 for size in draw.sizes()]
    B = [np.eye(I, 2) + 0.3 * generic_array(draw, I, 2) for I in shape]
    return {"X": cp(np.ones(2), B) + 0.05 * generic_array(draw, *shape), "B": B}


def _cp_fast(X: np.ndarray, B: Cores) -> np.ndarray:
    rows, _ = Fit(X).sweep([factor.T for factor in B])
    return fast.CP(np.ones(2), [row.T for row in rows]).to_dense()


def _tucker_summary(core: np.ndarray, factors: Cores) -> tuple:
    """The norms of the first mode's slices, which are singular values, and the array."""
    return np.linalg.norm(core.reshape(len(core), -1), axis=1), ref.multilinear_product(core, factors)


def _tucker_fast(X: np.ndarray) -> tuple:
    model = fast.hosvd(X, rtol=RTOL)
    return *_tucker_summary(model.core, model.factors), fast.hierarchical_svd(X, rtol=RTOL).to_dense()


def _kronecker_inputs(draw: Draw) -> Inputs:
    I, J = draw.sizes(2), draw.sizes(2)
    return {"X": sum(np.kron(generic_array(draw, *I), generic_array(draw, *J)) for _ in range(2)), "I": I, "J": J}


EQUATIONS = [
    Equation(
        label="Tucker",
        section="IV",
        meaning="Tucker and hierarchical Tucker forms by SVDs",
        formula=r"X \cong G \times_1 A^{(1)} \cdots \times_N A^{(N)}, \quad A^{(n)T} A^{(n)} = I",
        inputs=lambda draw: {"X": generic_array(draw, *draw.sizes(min(draw.order, 3)))},
        reference=lambda X: (*_tucker_summary(*hosvd(X, rtol=RTOL)), X),
        fast=_tucker_fast,
        uses=(hosvd, fast.hosvd, fast.hierarchical_svd),
        compare=to_tolerance,
    ),
    Equation(
        label="CP",
        section="IV",
        meaning="A sum of outer products, and one sweep of its fit",
        formula=r"X \cong \sum_{r=1}^{R} b_r^{(1)} \circ b_r^{(2)} \circ \cdots \circ b_r^{(N)}",
        inputs=_cp_inputs,
        reference=lambda X, B: cp(np.ones(2), cp_sweep(X, B)),
        fast=_cp_fast,
        uses=(cp, cp_sweep, Fit.sweep),
        compare=to_tolerance,
    ),
    Equation(
        label="Kronecker",
        section="IV",
        meaning="A sum of Kronecker products",
        formula=r"X \cong \sum_{r=1}^{R} B_r \otimes C_r",
        inputs=_kronecker_inputs,
        reference=lambda X, I, J: kronecker_sum(X, I, J, 2),
        fast=lambda X, I, J: fast.kronecker_sum(X, [I, J], rank=2).to_dense(),
        uses=(kronecker_sum, fast.kronecker_sum),
        compare=to_tolerance,
    ),
]
