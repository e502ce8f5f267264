"""What the solvers return, and raise."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from ttref.fast.block import BlockTT
from ttref.fast.trains import TT


@dataclass(frozen=True)
class Sweep:
    """One pass along the train. Its `residual` is the true one if `measured`, else an estimate from the local steps."""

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
    x: TT


@dataclass(frozen=True, eq=False)
class EigResult(Result):
    """`values` ascend, and `vectors` are orthonormal, in the inner product of M if there is one."""

    values: NDArray
    vectors: BlockTT


@dataclass(frozen=True, eq=False)
class SvdResult(Result):
    """`s` descends, and A v[k] = s[k] u[k]."""

    s: NDArray
    u: BlockTT
    v: BlockTT


@dataclass(frozen=True, eq=False)
class CcaResult(Result):
    """`correlations` descend, and `wx[k]` and `wy[k]` are pair k."""

    correlations: NDArray
    wx: BlockTT
    wy: BlockTT


@dataclass(frozen=True, eq=False)
class CrossResult(Result):
    """`evaluations` counts the entries asked for. `residual` is only an estimate here."""

    x: TT
    evaluations: int

    @property
    def error_estimate(self) -> float:
        """The relative Frobenius error on fresh samples; 1 if all samples were zero."""
        return self.residual


class ConvergenceError(RuntimeError):
    """A solver missed its `rtol`. `result` is the best that it found."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
