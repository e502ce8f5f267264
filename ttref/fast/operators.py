"""Operators as the solvers see them: stacks of TT-matrices that are never multiplied out, scaled to a gain near 1."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttref.fast.base import brief
from ttref.fast.checks import check_type
from ttref.fast.environments import Layers, Middle, adjoint_layers
from ttref.fast.packed import ldexp, to_number
from ttref.fast.trains import TT, TTMatrix
from ttref.kernels.rows import rescale

_HERMITIAN_RTOL = 1e-10


@dataclass(frozen=True)
class Congruence:
    """X A X^H (71), or X X^H without A, kept as its factors. `eigsh` takes it for either of its matrices.

    Making it costs nothing.

    >>> X = 2 * ttref.TTMatrix.eye([2, 3])
    >>> ttref.eigsh(ttref.Congruence(X)).values.round(9)
    array([4.])
    """

    X: TTMatrix
    A: TTMatrix | None = None

    def __post_init__(self) -> None:
        check_type(self.X, TTMatrix, "X")
        if self.A is not None:
            check_square(self.A, "A")
            self.X._check_operand(self.A, "A")


class Stack(NamedTuple):
    """2^exponent times the product of `layers`, the first of which acts first."""

    layers: Layers
    exponent: int = 0

    @property
    def H(self) -> Stack:
        return Stack(adjoint_layers(self.layers), self.exponent)

    @property
    def dtype(self) -> np.dtype:
        return np.result_type(*(layer[0] for layer in self.layers))

    @property
    def row_shape(self) -> tuple[int, ...]:
        return tuple(core.shape[1] for core in self.layers[-1])

    @property
    def col_shape(self) -> tuple[int, ...]:
        return tuple(core.shape[2] for core in self.layers[0])

    def then(self, later: Stack) -> Stack:
        return Stack([*self.layers, *later.layers], self.exponent + later.exponent)

    def at_least(self, size: float) -> Stack:
        """The same operator, with its power of two raised to that of `size`, which is to be added to it."""
        excess = math.frexp(size)[1] - self.exponent if size else 0
        return self.times(math.ldexp(1.0, -excess))._replace(exponent=self.exponent + excess) if excess > 0 else self

    def times(self, factor: float) -> Stack:
        (first, *cores), *layers = self.layers
        return Stack([[factor * first, *cores], *layers], self.exponent)


def _unit_gain(A: TTMatrix) -> Stack:
    """Move powers of two until every leading part of A has singular values of about 1, in the mean square."""
    # Columns are sized as if they were orthogonal, which is all that the environments' range needs.
    cores, exponent = A._scaled_cores()
    sizes2 = np.ones(1)
    for n, core in enumerate(cores):
        sizes2 = sizes2 @ np.einsum("pijq,pijq->pq", core, core.conj()).real / min(core.shape[1:3])
        power = math.frexp(sizes2.max())[1] // 2
        cores[n], sizes2, exponent = core * 2.0**-power, sizes2 * 4.0**-power, exponent + power
    return Stack([cores], exponent)


def as_stack(A: Any, name: str) -> Stack:
    if isinstance(A, Congruence):
        outer = _unit_gain(A.X)
        return (outer.H if A.A is None else outer.H.then(_unit_gain(A.A))).then(outer)
    check_type(A, TTMatrix, name)
    return _unit_gain(A)


def mean_gain(A: TTMatrix | Congruence, stack: Stack) -> float:
    """The root mean square of the singular values of the stack; for several layers, the product of theirs."""
    layers = [A.X, A.X, *filter(None, [A.A])] if isinstance(A, Congruence) else [A]
    logarithm = sum(layer.log_norm() - math.log(min(layer.shape)) / 2 for layer in layers)
    return math.exp(logarithm - stack.exponent * math.log(2))


def check_shape(x: Any, shape: tuple[int, ...], name: str) -> None:
    check_type(x, TT, name)
    if x.shape != shape:
        raise ValueError(f"shapes do not match: {name} has shape {brief(x.shape)}, but A needs {brief(shape)}")


def check_square(A: Any, name: str) -> None:
    check_type(A, TTMatrix, name)
    if A.row_shape != A.col_shape:
        raise ValueError(
            f"{name} must be square, but has row_shape {brief(A.row_shape)}, col_shape {brief(A.col_shape)}"
        )


def check_hermitian(A: Any, name: str) -> None:
    if isinstance(A, Congruence):
        if A.A is not None:
            check_hermitian(A.A, f"the middle factor of {name}")
        return
    check_square(A, name)
    if all(np.array_equal(core, core.conj().swapaxes(1, 2)) for core in A._scaled_cores()[0]):
        return
    skew = (A - A.H).log_norm() - A.log_norm()
    if skew > math.log(_HERMITIAN_RTOL):
        raise ValueError(
            f"{name} is not Hermitian: ||{name} - {name}.H|| / ||{name}|| is {math.exp(skew):.2g}; "
            f"if that is only noise, pass ({name} + {name}.H) / 2"
        )


def trace_product(*matrices: TTMatrix) -> Any:
    """The trace of a product of TT-matrices (Fig 33), such as tr(U^H A V), without forming the product.

    O(N I^3 P^4) for three.

    >>> A = ttref.gallery.qtt_laplacian(10)
    >>> round(ttref.trace_product(A, A))
    6142
    """
    if not matrices:
        raise ValueError("matrices is empty; give at least one")
    for n, matrix in enumerate(matrices):
        check_type(matrix, TTMatrix, f"matrices[{n}]")
    for n, matrix in enumerate(matrices):
        matrices[n - 1]._check_operand(matrix, f"matrices[{n}]")
    stacks = [_unit_gain(matrix) for matrix in reversed(matrices)]
    layers, shape = [stack.layers[0] for stack in stacks], matrices[0].row_shape
    dtype, exponent = np.result_type(*(matrix.dtype for matrix in matrices)), sum(stack.exponent for stack in stacks)
    e: NDArray = np.ones((1, 1), dtype)
    for n, size in enumerate(shape):
        t = Middle.at(layers, slice(n, n + 1), shape, dtype).half_apply(e, np.eye(size, dtype=dtype)[None])
        e = np.einsum("iqi->q", t.reshape(size, -1, size))[None]
        exponent += rescale(e)
    return to_number(e.item(), exponent, "the trace")


def unscaled(values: NDArray, exponent: int, what: str) -> NDArray:
    result = ldexp(values, exponent)
    if not np.isfinite(result).all():
        raise OverflowError(f"{what} are beyond float64; scale the matrix down")
    return result
