"""Well-posed inputs for the solvers' entries, and their conversion for each version."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import reference as ref
from ..fast.frames import frame
from ..fast.trains import TT, TTMatrix
from ..reference.trains import Cores
from .inputs import Draw

RTOL = 1e-12  # what iterative solvers are asked for


def modest(A: Cores) -> list[np.ndarray]:
    """A, scaled by a power of two to a norm of at most 16."""
    return [A[0] / 2.0 ** max(int(np.frexp(ref.norm(A))[1]) - 4, 0), *A[1:]]


def hermitian(draw: Draw, shape: Sequence[int]) -> list[np.ndarray]:
    return modest([core + core.conj().swapaxes(1, 2) for core in draw.cores(shape, shape)])


def dominant(A: Cores) -> list[np.ndarray]:
    """A + c I, with c large enough to make it well conditioned, and definite if A is Hermitian."""
    first, *others = (np.eye(*core.shape[1:3])[None, :, :, None] for core in A)
    return ref.add(A, [(np.ceil(ref.norm(A)) + 4) * first, *others])


def definite(draw: Draw, shape: Sequence[int]) -> list[np.ndarray]:
    return dominant(hermitian(draw, shape))


def tall(draw: Draw) -> list[np.ndarray]:
    """A matrix of full column rank."""
    columns = draw.sizes()
    return dominant(modest(draw.cores([columns[0] + 1, *columns[1:]], columns)))


def lean(draw: Draw, shape: Sequence[int]) -> list[np.ndarray]:
    """A nonzero train with no redundant rank, so that both versions' orthogonal frames span one space."""
    G = draw.cores(shape)
    return modest(ref.round(G, rtol=1e-3)) if ref.norm(G) else lean(draw, shape)


def full(shape: Sequence[int]) -> list[np.ndarray]:
    """A start whose frames span all that they can."""
    return ref.from_dense(np.random.default_rng(0).standard_normal(shape))


def short_shape(draw: Draw) -> tuple[int, ...]:
    """At most 27 entries and at least 2, for the references that iterate."""
    first, *others = (min(size, 3) for size in draw.sizes(min(draw.order, 3)))
    return max(first, 2), *others


def generic_array(draw: Draw, *shape: int, real: bool = False) -> np.ndarray:
    """Never whole numbers, whose ties would leave a problem with several answers."""
    parts = draw.rng.standard_normal((2, *shape))
    return parts[0] + 1j * parts[1] if draw.is_complex and not real else parts[0]


def matrix_cores(matrix: np.ndarray, rows: Sequence[int], columns: Sequence[int]) -> list[np.ndarray]:
    paired = matrix.reshape(*rows, *columns).transpose(np.arange(2 * len(rows)).reshape(2, -1).T.ravel())
    cores = ref.from_dense(paired.reshape(np.multiply(rows, columns)))
    return [core.reshape(len(core), i, j, -1) for core, i, j in zip(cores, rows, columns)]


def count_for(*shapes: Sequence[int]) -> int:
    """Two vectors, if there is room for them."""
    return min(2, *map(math.prod, shapes))


def local_vector(x: TT, n: int, y: TT) -> np.ndarray:
    """F^H y, for the frame of x at core n."""
    return (frame(x, n).H @ y).to_dense().ravel()


def _converting(function: Callable[..., Any], convert: Callable[[Cores], Any]) -> Callable[..., Any]:
    return lambda **inputs: function(
        **{
            name: convert(value) if isinstance(value, list) and name[0] != "G" else value
            for name, value in inputs.items()
        }
    )


def on_arrays(function: Callable[..., Any]) -> Callable[..., Any]:
    """Pass trains as dense matrices and flat vectors. Those whose name starts with G stay cores."""
    return _converting(function, lambda G: ref.to_dense(G) if G[0].ndim == 4 else ref.to_dense(G).ravel())


def on_trains(function: Callable[..., Any]) -> Callable[..., Any]:
    """Pass trains as `TTMatrix` and `TT`. Those whose name starts with G stay cores."""
    return _converting(function, lambda G: TTMatrix(G) if G[0].ndim == 4 else TT(G))
