"""What the solvers return, and raise."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from ttref.fast.block import BlockTT
from ttref.fast.trains import TT


@dataclass(frozen=True)
class Sweep:
    """One pass along the train. Its `residual` is the true one if `measured`, else an estimate from the local steps.

    >>> ttref.eigsh(ttref.gallery.ising(12)).history[-1].measured
    True
    """

    number: int
    residual: float
    measured: bool
    rank: int
    seconds: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """`residual` is that of the whole problem, measured on the result itself."""

    residual: float
    converged: bool
    sweeps: int
    history: tuple[Sweep, ...] = field(repr=False)


@dataclass(frozen=True, eq=False)
class SolveResult(Result):
    """The solution `x` of `solve` or `lstsq`.

    >>> result = ttref.solve(ttref.gallery.laplacian([3, 4]), ttref.gallery.ones([3, 4]))
    >>> result.x.shape, result.converged, result.residual < 1e-8
    ((3, 4), True, True)
    """

    x: TT


@dataclass(frozen=True, eq=False)
class EigResult(Result):
    """`values` ascend, and `vectors` are orthonormal, in the inner product of M if there is one.

    >>> result = ttref.eigsh(ttref.gallery.laplacian([3, 4]), k=2)
    >>> result.values.shape, result.vectors[0].shape
    ((2,), (3, 4))
    """

    values: NDArray
    vectors: BlockTT


@dataclass(frozen=True, eq=False)
class SvdResult(Result):
    """`s` descends, and A v[k] = s[k] u[k].

    >>> A = ttref.gallery.hilbert(4)
    >>> result = ttref.svds(A)
    >>> (A @ result.v[0] - result.s[0] * result.u[0]).norm() < 1e-5
    True
    """

    s: NDArray
    u: BlockTT
    v: BlockTT


@dataclass(frozen=True, eq=False)
class CcaResult(Result):
    """`correlations` descend, and `wx[k]` and `wy[k]` are pair k.

    >>> K = ttref.gallery.mass([4, 4])
    >>> ttref.kernel_cca(K, K, ridge=0.1).wx[0].shape
    (4, 4)
    """

    correlations: NDArray
    wx: BlockTT
    wy: BlockTT


@dataclass(frozen=True, eq=False)
class CrossResult(Result):
    """`evaluations` counts the entries asked for. `residual` is only an estimate here.

    >>> result = ttref.cross(lambda index: index.sum(axis=1), [10] * 20)
    >>> result.evaluations < 10**6, result.error_estimate < 1e-8
    (True, True)
    """

    x: TT
    evaluations: int

    @property
    def error_estimate(self) -> float:
        """The relative Frobenius error on fresh samples; 1 if all samples were zero."""
        return self.residual


class ConvergenceError(RuntimeError):
    """A solver missed its `rtol`. `result` is the best that it found.

    >>> try:
    ...     ttref.eigsh(ttref.gallery.heisenberg(40), max_sweeps=1)
    ... except ttref.ConvergenceError as error:
    ...     print(error.result.converged)
    False
    """

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
