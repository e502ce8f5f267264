"""(1), (2): multi-indices."""

from typing import Any

import numpy as np

from .. import reference as ref
from ..fast.indices import ravel_index, unravel_index
from .comparison import Inputs, exactly
from .entry import Equation, Erratum
from .inputs import Draw


def _inputs(draw: Draw) -> Inputs:
    shape = draw.sizes()
    return {"index": draw.index(shape), "shape": shape}


def _entry(label: str, order: str, meaning: str, formula: str, errata: tuple[Erratum, ...] = ()) -> Equation:
    def reference(index: np.ndarray, shape: tuple[int, ...]) -> tuple:
        flat = [ref.ravel_index(i, shape, order) for i in index]
        return np.array(flat), np.array([ref.unravel_index(k, shape, order) for k in flat])

    def fast(index: np.ndarray, shape: tuple[int, ...]) -> tuple:
        flat = ravel_index(index, shape, order)
        return flat, unravel_index(flat, shape, order)

    uses = (ref.ravel_index, ravel_index)
    return Equation(label, "II", meaning, formula, _inputs, reference, fast, uses, errata, exactly)


def _name_of_the_order(draw: Draw, printed: bool) -> tuple[Any, Any]:
    shape = draw.sizes()
    indices = list(np.ndindex(shape))
    by_formula = sorted(indices, key=lambda i: ref.ravel_index(i, shape))
    return by_formula, sorted(indices, key=lambda i: i[::-1] if printed else i)


EQUATIONS = [
    _entry(
        "1",
        "F",
        "Flat index, first index fastest",
        r"\overline{i_1 \dots i_N} = i_1 + (i_2 - 1) I_1 + \dots + (i_N - 1) I_1 \cdots I_{N-1}",
    ),
    _entry(
        "2",
        "C",
        "Flat index, last index fastest",
        r"\overline{i_1 \dots i_N} = i_N + (i_{N-1} - 1) I_N + \dots + (i_1 - 1) I_2 \cdots I_N",
        (Erratum("this order is called colexicographic", "it is lexicographic", _name_of_the_order),),
    ),
]
