"""Table IV."""

from typing import Any

import numpy as np

from .. import reference as ref
from ..fast.embedding import NEEDS, embed
from .comparison import Inputs, to_tolerance
from .entry import Equation, Erratum
from .inputs import Draw
from .operands import RTOL, generic_array, matrix_cores, on_arrays, on_trains, short_shape


def _data(draw: Draw) -> Inputs:
    rows, samples, W = short_shape(draw)[:2], (4, 5), draw.rng.random((20, 20)) ** 4 / 4
    X = generic_array(draw, int(np.prod(rows)), 20) / 4 + 0.1
    return {
        "X": matrix_cores(X, rows, samples),
        "W": matrix_cores(W + W.T, samples, samples),
        "labels": np.arange(20) % 3,
    }


def _each_row(run: Any, **data: Any) -> tuple:
    return tuple(run(method, **{name: data[name] for name in names.split()}) for method, names in NEEDS.items())


def _count_in_table_iv(draw: Draw, printed: bool) -> tuple[Any, Any]:
    N, J = 3, 8
    X = draw.array(2, J)
    return (J - 1) * np.cov(X), X @ (np.eye(J) - 1 / (N if printed else J)) @ X.conj().T


EQUATIONS = [
    Equation(
        label="Table IV",
        section="VIII-C",
        meaning="Eight dimension reductions as trace minima",
        formula=r"\begin{array}{lll} \text{PCA} & -X (I - \tfrac1J 1 1^T) X^T & I \\ "
        r"\text{LPP, OLPP} & X (D - W) X^T & X D X^T, \ I \\ \text{NPP, ONPP} & X (I - W^T)(I - W) X^T & X X^T, \ I \\ "
        r"\text{LDA} & X (I - H) X^T & X X^T \\ \text{ratio cut, normalised cut} & D - W & I, \ D \end{array}",
        inputs=_data,
        reference=on_arrays(lambda **data: _each_row(lambda method, **given: ref.embed(method, **given)[0], **data)),
        fast=on_trains(
            lambda **data: _each_row(lambda method, **given: embed(method, rtol=RTOL, **given).values, **data)
        ),
        uses=(ref.embedding_pencil, ref.embed, embed),
        errata=(Erratum("the mean is taken with $1/N$", "it is $1/J$, for $J$ samples", _count_in_table_iv),),
        compare=to_tolerance,
    )
]
