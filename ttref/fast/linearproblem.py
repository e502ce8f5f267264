"""The local problem (89): a projected system F^H A F, or the projected normal equations (90)."""

import math

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from ttref.fast.engine import Options, Problem, State
from ttref.fast.environments import LocalOperator
from ttref.fast.krylov import norm
from ttref.fast.operators import Stack
from ttref.fast.packed import mirror
from ttref.fast.preconditioning import Bases, is_affordable
from ttref.fast.residuals import Term, norm_of_sum
from ttref.fast.sweeping import Form, Local, Solved
from ttref.kernels.krylov import conjugate_gradients, conjugate_residuals

_EPS = 2.0**-52
# For each effort: the reduction of the residual that ends a local solve, its most steps, and the largest dense one.
_LIMITS = [(1e-2, 20, 64), (1e-8, 200, 1000)]


class LinearProblem(Problem):
    """A x = b for a unit b. `kind` is "pos", "gen" or "lstsq".

    A general system starts with Galerkin steps, which usually work but can fail; it then turns to the normal
    equations, whose steps never raise the residual. The paper's sweeps use those from the start.
    """

    def __init__(self, A: Stack, b: list[NDArray], kind: str, damp2: float, gain: float, options: Options) -> None:
        self.A, self.b, self.kind, self.damp2, self.gain = A, b, kind, damp2, gain
        self._rtol = options.rtol or 0.0
        self.effort, self.normal, self._bases = 0 if options.method == "auto" else 1, False, Bases()
        self.shapes, self.forms = [A.col_shape], [Form(0, A.layers, 0), Form(0, [], b)]
        self.reference = float(b[-1].any())  # the norm that the true residual is relative to
        if kind == "lstsq" or (kind == "gen" and options.method != "auto"):
            self._use_normal_equations()
        if kind == "lstsq":
            self.reference = self.scale if self.scale > 16 * _EPS * gain else 0.0

    def _use_normal_equations(self) -> None:
        self.normal, self.gain = True, self.gain**2 + self.damp2
        self.forms = [Form(0, self.A.then(self.A.H).layers, 0), Form(0, self.A.H.layers, self.b)]
        self.scale = norm_of_sum([Term(self.A.H.layers, self.b)]) or 1e-100

    def try_harder(self) -> bool:
        if self.noise > 1e-3 * self.scale and self.kind != "gen":
            return False  # float64 cannot resolve this system, however it is solved
        if self.kind == "gen" and not self.normal:
            self._use_normal_equations()
            return True
        self.effort += 1
        return self.effort < len(_LIMITS)

    def _dense(self, A: LocalOperator, residual: NDArray) -> NDArray:
        matrix = A.to_dense() + self.damp2 * np.eye(A.shape[0])
        self.gain = max(self.gain, abs(matrix).max())
        if self.kind == "pos" or self.normal:
            factor, failed = scipy.linalg.get_lapack_funcs("potrf", [matrix])(matrix)
            if not failed and abs(factor.diagonal()).min() ** 2 > 4 * _EPS * abs(matrix).max():
                return scipy.linalg.cho_solve((factor, False), residual[0], check_finite=False)[None]
            self._check_definite(np.linalg.eigvalsh(matrix)[0])
        return scipy.linalg.lstsq(matrix, residual[0], cond=16 * _EPS, lapack_driver="gelsy", check_finite=False)[0][
            None
        ]

    def _check_definite(self, quotient: float) -> None:
        if self.kind == "pos" and quotient < -1e-8 * self.gain:
            raise ValueError("A is not positive definite: some x has x^H A x < 0; use assume_a='gen'")

    def _preconditioner(self, A: LocalOperator) -> tuple[NDArray, NDArray, NDArray]:
        if not is_affordable(A):
            return np.empty(0, A.left.dtype), np.empty(0, np.int64), np.ones(A.shape[0], A.left.dtype)
        basis = self._bases.of(A)
        diagonal = basis.diagonal(A) + self.damp2
        largest = abs(diagonal).max()
        self.gain = max(self.gain, largest)
        if self.kind == "pos" or self.normal:
            self._check_definite(diagonal.real.min())
            diagonal = diagonal.real
        elif diagonal.real.min() < 0 < diagonal.real.max():  # indefinite: a small entry may be small by chance
            diagonal = np.where(abs(diagonal) < 1e-3 * largest, 1e-3 * largest, diagonal)
        factors = 1 / np.where(abs(diagonal) > 16 * _EPS * largest, diagonal, largest or 1.0)
        return basis.with_diagonal(factors)

    def solve(self, local: Local, blocks: list[NDArray], tolerance: float) -> Solved:
        A, b = local
        x, (residual,) = blocks[0], self.residuals(local, blocks)
        incoming, (reduction, steps, dense) = norm(residual), _LIMITS[min(self.effort, len(_LIMITS) - 1)]
        # Far from the solution the frames may see almost none of b, and that little must still be followed.
        tolerance = min(0.3 * tolerance, 0.01 * norm(b))
        if incoming > tolerance:
            if A.shape[0] <= dense:
                x = x + self._dense(A, residual)
                residual = self.residuals(local, [x])[0]
            else:
                method = conjugate_gradients if self.kind == "pos" or self.normal else conjugate_residuals
                limits = max(tolerance, reduction * incoming), steps
                correction, quotient = method(
                    A.arguments, float(self.damp2), self._preconditioner(A), residual, *limits
                )
                self._check_definite(quotient)
                x, residual = (x + correction, residual) if quotient > 0 else (x, self.residuals(local, blocks)[0])
        self.noise = 2 * _EPS * math.sqrt(len(self.b)) * self.gain * norm(x)
        if self.kind == "gen" and self.normal and not self.effort:  # a fallback that rounding dooms
            self.hopeless = self.noise > 100 * self._rtol * self.scale
        return Solved([x], [residual], incoming)

    def residuals(self, local: Local, blocks: list[NDArray]) -> list[NDArray]:
        A, b = local
        residual = b - A.apply(blocks[0])
        if self.damp2:
            residual[:, : A.shape[1]] -= self.damp2 * blocks[0]
        return [residual]

    def measure(self, state: State, expected: float) -> tuple[float, float]:
        (x,), mirrored, _ = state
        cores = [*x.cores, -x.block[0]]
        cores = mirror(cores) if mirrored else cores
        if self.kind != "lstsq":
            return norm_of_sum([Term([], self.b), Term(self.A.layers, cores)]), 0.0
        terms = [Term(self.A.H.layers, self.b), Term(self.A.then(self.A.H).layers, cores)]
        if self.damp2:
            terms.append(Term([], [self.damp2 * cores[0], *cores[1:]]))
        return norm_of_sum(terms) / self.reference, 0.0
