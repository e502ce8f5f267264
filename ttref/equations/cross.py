"""Section VIII-F: cross approximation, which the paper describes in words."""

import numpy as np

from .. import reference as ref
from ..fast.cross import cross
from ..reference.trains import Cores
from .comparison import to_tolerance
from .entry import Equation
from .operands import RTOL
from .trains import shape_of


def _fast(G: Cores) -> object:
    X = ref.to_dense(G)
    return cross(lambda index: X[tuple(index.T)], shape_of(G), rtol=RTOL).x


EQUATIONS = [
    Equation(
        label="Cross",
        section="VIII-F",
        meaning="A train from a few of its fibres",
        formula=r"X_{[n]} \cong X_{[n]}(:, \mathcal J_n)\; X_{[n]}(\mathcal I_n, \mathcal J_n)^{-1}\; "
        r"X_{[n]}(\mathcal I_n, :)",
        # Large enough that the fast side has to sample, unless the case is one to follow by hand.
        inputs=lambda draw: {"G": draw.cores(draw.sizes() if draw.whole else np.add(draw.sizes(4), 9).tolist())},
        reference=lambda G: ref.cross(ref.to_dense(G)),
        fast=_fast,
        uses=(ref.skeleton, ref.cross, cross),
        compare=to_tolerance,
    )
]
