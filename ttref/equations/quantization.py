"""Section IV: Figs 17 and 18."""

from functools import reduce

import numpy as np

from .. import reference as ref
from ..fast.products import strong_kron
from ..fast.quantization import quantize
from .entry import Equation


def _whole_digits(x: np.ndarray, q: int) -> np.ndarray:
    """x repeated up to a power of q, where the layout of the digits does not depend on how one pads."""
    length = q
    while length < len(x):
        length *= q
    return np.resize(x, length)


def _quantize_reference(x: np.ndarray, q: int) -> tuple:
    return ref.tensorize(_whole_digits(x, q), q), ref.to_dense(ref.quantize(x, q)).ravel()[: len(x)]


def _quantize_fast(x: np.ndarray, q: int) -> tuple:
    return quantize(_whole_digits(x, q), q).train, quantize(x, q).to_dense()


EQUATIONS = [
    Equation(
        label="Fig 17",
        section="IV",
        meaning="A long vector as a train of short modes, and back",
        formula=r"x_{\overline{i_1 \dots i_N}} = G^{(1)}(i_1) \cdots G^{(N)}(i_N), \quad i_n = 1, \dots, q",
        inputs=lambda draw: {"x": draw.vector(), "q": 2 + draw.position(2)},
        reference=_quantize_reference,
        fast=_quantize_fast,
        uses=(ref.tensorize, ref.quantize, ref.from_dense, quantize),
        data_limit=2**15,
    ),
    Equation(
        label="Fig 18",
        section="IV",
        meaning="A train with three physical indices per core",
        formula=r"X = \tilde G^{(1)} \,|{\otimes}|\, \cdots \,|{\otimes}|\, \tilde G^{(N)}, \quad "
        r"G^{(n)}_{r_{n-1}, r_n} \in \mathbb{R}^{I_n \times J_n \times K_n}",
        inputs=lambda draw: {"G": draw.cores(*(draw.sizes(min(draw.order, 3)) for _ in "IJK"))},
        reference=lambda G: ref.strong_kron_chain(G),
        fast=lambda G: reduce(strong_kron, G)[0, ..., 0],
        uses=(ref.strong_kron_chain, ref.strong_kron, strong_kron),
    ),
]
