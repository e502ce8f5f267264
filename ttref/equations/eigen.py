"""Section VIII-A: (41)-(54). Eigenvectors are not unique, so they are compared by X^H A X and X^H X."""

from functools import partial
from typing import Any

import numpy as np

from .. import reference as ref
from ..fast.block import BlockTT
from ..fast.eigen import eigsh, trace_penalty_minimizer
from ..fast.frames import frame, project
from ..fast.operators import trace_product
from ..fast.products import vdot
from ..fast.trains import TT, TTMatrix
from ..reference.trains import Cores
from .comparison import Inputs, to_tolerance
from .entry import Equation, Erratum
from .inputs import Draw
from .operands import RTOL, count_for, full, hermitian, lean, on_arrays, on_trains
from .trains import shape_of

_Entry = partial(Equation, section="VIII-A", compare=to_tolerance)
ALPHA = 3.0


def _problem(draw: Draw) -> Inputs:
    shape = draw.sizes()
    return {"A": hermitian(draw, shape), "k": count_for(shape)}


def _operands(draw: Draw) -> Inputs:
    shape = draw.sizes()
    return {"A": hermitian(draw, shape), "x": lean(draw, shape)}


def _at_a_core(draw: Draw) -> Inputs:
    A, G = _operands(draw).values()
    return {"A": A, "G": G, "n": draw.position(len(G))}


def _from_full_rank(draw: Draw) -> Inputs:
    inputs = _problem(draw)
    return inputs | {"G": full(shape_of(inputs["A"]))}


def _block(draw: Draw) -> Inputs:
    G = draw.cores(draw.sizes())
    n = draw.position(len(G))
    G[n] = draw.array(*G[n].shape[:2], 2, G[n].shape[2])
    return {"G": G, "n": n}


def _block_and_matrix(draw: Draw) -> Inputs:
    inputs = _block(draw)
    return {"A": hermitian(draw, shape_of(inputs["G"]))} | inputs


def sandwich(X: Any, *matrices: Any) -> tuple:
    """X^H A X for each matrix, dense or in TT form."""
    if isinstance(X, BlockTT):
        return tuple((X.as_matrix().H @ (A @ X.as_matrix())).to_dense() for A in matrices)
    return tuple(X.conj().T @ A @ X for A in matrices)


def _pairs_reference(A: np.ndarray, pairs: tuple) -> tuple:
    return pairs[0], *sandwich(pairs[1], A, np.eye(len(A)))


def _pairs_fast(A: TTMatrix, k: int, **options: Any) -> tuple:
    result = eigsh(A, k, rtol=RTOL, **options)
    return result.values, *sandwich(result.vectors, A, TTMatrix.eye(A.col_shape))


def _residual_reference(A: np.ndarray, k: int) -> tuple:
    values, X = ref.eigsh(A, k)
    return np.linalg.norm(A @ X - X * values), values


def _residual_fast(A: TTMatrix, k: int) -> tuple:
    result = eigsh(A, k, rtol=RTOL)
    residuals = [(A @ x - value * x).norm() for value, x in zip(result.values, result.vectors)]
    return np.linalg.norm(residuals), result.values


def _local_quotient_reference(A: np.ndarray, G: Cores, n: int) -> tuple:
    G = ref.orthogonalize(G, n)
    return ref.rayleigh_quotient(A, ref.to_dense(G).ravel()), ref.rayleigh_quotient(ref.project(A, G, n), G[n].ravel())


def _local_quotient_fast(A: TTMatrix, G: Cores, n: int) -> tuple:
    x = TT(G).orthogonalize(n)
    core = x.cores[n].ravel()
    return ((np.vdot(core, project(A, x, n) @ core) / np.vdot(core, core)).real,) * 2


def _one_vector(G: Cores, n: int) -> tuple[list[np.ndarray], np.ndarray]:
    """A block train's first vector, which has its frame; and its block core as a matrix."""
    return [*G[:n], G[n][:, :, 0], *G[n + 1 :]], G[n].transpose(0, 1, 3, 2).reshape(-1, G[n].shape[2])


def _local_trace_reference(A: np.ndarray, G: Cores, n: int) -> tuple:
    (x, core), X = _one_vector(G, n), ref.block_to_dense(G)
    return np.trace(X.conj().T @ A @ X), np.trace(core.conj().T @ ref.project(A, x, n) @ core)


def _local_trace_fast(A: TTMatrix, G: Cores, n: int) -> tuple:
    (x, core), X = _one_vector(G, n), BlockTT(G).as_matrix()
    return trace_product(X.H, A, X), np.vdot(core, project(A, TT(x), n) @ core)


def _local_gram_fast(G: Cores, n: int) -> np.ndarray:
    core = BlockTT(G).as_matrix().orthogonalize(n).cores[n]
    return np.einsum("aikb,ailb->kl", core.conj(), core)


def penalized_reference(A: np.ndarray, k: int, M: np.ndarray | None = None) -> tuple:
    V, minimum = ref.trace_penalty_minimizer(A, k, ALPHA, M)
    return minimum, *sandwich(V, A, np.eye(len(A)) if M is None else M)


def not_equivalent(generalised: bool) -> Erratum:
    def sides(draw: Draw, printed: bool) -> tuple[Any, Any]:
        A, M = np.diag([-1.0, 1.0, 3.0, 7.0]), np.diag([1.0, 2.0, 2.0, 1.0]) if generalised else np.eye(4)
        V, values = ref.trace_penalty_minimizer(A, 3, 5.0, M)[0], ref.eigsh(A, 3, M)[0]
        return V.T @ M @ V, np.eye(3) if printed else np.diag(1 - values / (2 * 5.0))

    return Erratum(
        "this is equivalent to the constrained problem, so that its minimiser is orthonormal",
        r"eigenvector $k$ comes out with squared length $\max(0, 1 - \lambda_k / 2\alpha)$",
        sides,
    )


def _penalized_fast(A: TTMatrix, k: int) -> tuple:
    V, minimum = trace_penalty_minimizer(A, k, ALPHA, rtol=RTOL)
    return minimum, *sandwich(V, A, TTMatrix.eye(A.col_shape))


def _sweeps_reference(A: np.ndarray, k: int, G: Cores) -> tuple:
    return tuple(_pairs_reference(A, ref.eigsh_by_sweeps(A, G, k, sweeps=1, width=width)) for width in (1, 2))


EQUATIONS = [
    _Entry(
        label="41",
        meaning="The symmetric eigenvalue problem",
        formula=r"A x_k = \lambda_k x_k, \quad k = 1, \dots, K",
        inputs=_problem,
        reference=on_arrays(_residual_reference),
        fast=on_trains(_residual_fast),
        uses=(ref.eigsh, eigsh),
    ),
    _Entry(
        label="42",
        meaning="K eigenpairs in matrix form",
        formula=r"X^T A X = \Lambda_K",
        inputs=_problem,
        reference=on_arrays(lambda A, k: _pairs_reference(A, ref.eigsh(A, k, which="LA"))),
        fast=on_trains(partial(_pairs_fast, which="LA")),
        uses=(ref.eigsh, eigsh),
    ),
    _Entry(
        label="43",
        meaning="The Rayleigh quotient",
        formula=r"R(x, A) = \frac{x^T A x}{x^T x}",
        inputs=_operands,
        reference=on_arrays(ref.rayleigh_quotient),
        fast=on_trains(lambda A, x: (vdot(x, A @ x) / vdot(x, x)).real),
        uses=(ref.rayleigh_quotient, vdot),
    ),
    _Entry(
        label="44",
        meaning="Its extremes are the end eigenvalues",
        formula=r"\lambda_{\min} = \min_x R(x, A), \quad \lambda_{\max} = \max_x R(x, A)",
        inputs=lambda draw: {"A": hermitian(draw, draw.sizes())},
        reference=on_arrays(
            lambda A: np.array([ref.rayleigh_quotient(A, ref.eigsh(A, 1, None, w)[1]) for w in ("SA", "LA")])
        ),
        fast=on_trains(lambda A: np.array([eigsh(A, which=w, rtol=RTOL).values[0] for w in ("SA", "LA")])),
        uses=(ref.rayleigh_quotient, eigsh),
    ),
    Equation(
        label="45",
        section="VIII-A",
        meaning="The operands as trains",
        formula=r"A = [\![A^{(1)}, \dots, A^{(N)}]\!], \quad X = [\![X^{(1)}, \dots, X^{(N)}]\!]",
        inputs=_operands,
        reference=on_arrays(lambda A, x: (A, x)),
        fast=on_trains(lambda A, x: (A.to_dense(), x.to_dense().ravel())),
        uses=(ref.to_dense, TTMatrix.to_dense, TT.to_dense),
    ),
    _Entry(
        label="46",
        meaning="The quotient as a function of one core",
        formula=r"R(X_{\ne n}\, x^{(n)}, A) = \frac{x^{(n)T} \bar A^{(n)} x^{(n)}}{x^{(n)T} x^{(n)}}",
        inputs=_at_a_core,
        reference=on_arrays(_local_quotient_reference),
        fast=on_trains(_local_quotient_fast),
        uses=(ref.rayleigh_quotient, ref.project, project),
    ),
    Equation(
        label="47",
        section="VIII-A",
        meaning="The projected matrix",
        formula=r"\bar A^{(n)} = X_{\ne n}^T\, A\, X_{\ne n}",
        inputs=_at_a_core,
        reference=on_arrays(ref.project),
        fast=on_trains(lambda A, G, n: project(A, TT(G), n).to_dense()),
        uses=(ref.project, project),
    ),
    _Entry(
        label="48",
        meaning="Local eigenproblems in a sweep",
        formula=r"\bar A^{(n)} x^{(n)} = \lambda\, x^{(n)}, \quad n = 1, \dots, N",
        inputs=_from_full_rank,
        reference=on_arrays(lambda A, k, G: _pairs_reference(A, ref.eigsh_by_sweeps(A, G, sweeps=1))),
        fast=on_trains(lambda A, k, G: _pairs_fast(A, 1, x0=TT(G), method="als")),
        uses=(ref.eigsh_by_sweeps, ref.sweep, eigsh),
    ),
    _Entry(
        label="49",
        meaning="K eigenvectors as a trace minimum",
        formula=r"\min_X \mathrm{tr}(X^T A X) \quad \text{s.t.} \quad X^T X = I_K",
        inputs=_problem,
        reference=on_arrays(lambda A, k: _pairs_reference(A, ref.eigsh(A, k))),
        fast=on_trains(_pairs_fast),
        uses=(ref.eigsh, eigsh),
    ),
    _Entry(
        label="50",
        meaning="The trace with a penalty for the constraint",
        formula=r"\min_X \mathrm{tr}(X^T A X) + \alpha \lVert X^T X - I_K \rVert_F^2",
        inputs=_problem,
        reference=on_arrays(penalized_reference),
        fast=on_trains(_penalized_fast),
        uses=(ref.trace_penalty, ref.trace_penalty_minimizer, trace_penalty_minimizer),
        errata=(not_equivalent(False),),
    ),
    Equation(
        label="51",
        section="VIII-A",
        meaning="Block TT: one core carries the column index",
        formula=r"X = X_{\ne n}\, X^{(n)}, \quad X^{(n)} \in \mathbb{R}^{R_{n-1} I_n R_n \times K}",
        inputs=_block,
        reference=lambda G, n: (ref.block_to_dense(G),) * 2,
        fast=lambda G, n: (BlockTT(G).to_dense(), frame(TT(_one_vector(G, n)[0]), n).to_dense() @ _one_vector(G, n)[1]),
        uses=(ref.block_to_dense, BlockTT.to_dense),
    ),
    Equation(
        label="Fig 27",
        section="VIII-A",
        meaning="Moving the column index along the train",
        formula=r"X = X_{\ne n}\, X^{(n)} = X_{\ne m}\, X^{(m)}",
        inputs=_block,
        reference=lambda G, n: (ref.block_to_dense(G),) * 2,
        fast=lambda G, n: (BlockTT(G).move(0).to_dense(), BlockTT(G).move(-1).to_dense()),
        uses=(ref.shift, BlockTT.move),
    ),
    Equation(
        label="52",
        section="VIII-A",
        meaning="The whole trace is a local one",
        formula=r"\mathrm{tr}(X^T A X) = \mathrm{tr}(X^{(n)T} \bar A^{(n)} X^{(n)})",
        inputs=_block_and_matrix,
        reference=on_arrays(_local_trace_reference),
        fast=on_trains(_local_trace_fast),
        uses=(ref.block_to_dense, ref.project, trace_product),
    ),
    _Entry(
        label="53",
        meaning="Local trace minima in a sweep",
        formula=r"\min_{X^{(n)}} \mathrm{tr}(X^{(n)T} \bar A^{(n)} X^{(n)}) \quad "
        r"\text{s.t.} \quad X^{(n)T} X^{(n)} = I_K",
        inputs=_from_full_rank,
        reference=on_arrays(_sweeps_reference),
        fast=on_trains(lambda A, k, G: tuple(_pairs_fast(A, k, x0=TT(G), method=m) for m in ("als", "mals"))),
        uses=(ref.eigsh_by_sweeps, ref.sweep, ref.shift, eigsh),
    ),
    Equation(
        label="54",
        section="VIII-A",
        meaning="With orthonormal frames, so is the Gram matrix",
        formula=r"X^T X = X^{(n)T} X^{(n)}",
        inputs=_block,
        reference=lambda G, n: ref.block_to_dense(G).conj().T @ ref.block_to_dense(G),
        fast=_local_gram_fast,
        uses=(ref.block_to_dense, TTMatrix.orthogonalize),
    ),
]
