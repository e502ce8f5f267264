"""Section VIII-D: (76)-(82). Weights are compared by their three Gram matrices."""

from functools import partial
from typing import Any

import numpy as np

from .. import reference as ref
from ..fast.cca import cca, kernel_cca, sparse_cca
from ..fast.embedding import centered
from ..fast.products import vdot
from ..fast.trains import TT, TTMatrix
from .comparison import Inputs, to_tolerance
from .entry import Equation, Erratum
from .inputs import Draw
from .operands import RTOL, full, generic_array, lean, matrix_cores, on_arrays, on_trains, short_shape
from .pca import rank_one
from .trains import shape_of

_Entry = partial(Equation, section="VIII-D", compare=to_tolerance)


def _data(draw: Draw, same_shape: bool = False) -> Inputs:
    """Two sets of variables that share one strong signal."""
    rows = short_shape(draw)[:2]
    samples, signal, inputs = (5, 6), generic_array(draw, 30), {}
    for name, shape in (("X", rows), ("Y", rows if same_shape else short_shape(draw)[:2])):
        loadings = draw.rng.permutation(0.6 ** np.arange(np.prod(shape)))
        inputs[name] = matrix_cores(
            np.outer(loadings, signal) + 0.2 * generic_array(draw, len(loadings), 30), shape, samples
        )
    return inputs


def _with_weights(draw: Draw) -> Inputs:
    X, Y = _data(draw).values()
    return {"X": X, "Y": Y, "w_x": lean(draw, shape_of(X)), "w_y": lean(draw, shape_of(Y))}


def _from_full_rank(draw: Draw) -> Inputs:
    inputs = _data(draw, same_shape=True)
    return inputs | {"G": full(shape_of(inputs["X"]))}


def _kernels(draw: Draw) -> Inputs:
    shape = short_shape(draw)
    factors = generic_array(draw, 2, int(np.prod(shape)), 3)
    return {name: matrix_cores(F @ F.conj().T / 9, shape, shape) for name, F in zip(("K_x", "K_y"), factors)}


def _correlation_fast(X: TTMatrix, Y: TTMatrix, w_x: TT, w_y: TT) -> Any:
    t, u = centered(X).H @ w_x, centered(Y).H @ w_y
    return vdot(t, u) / (t.norm() * u.norm())


def _grams_reference(X: np.ndarray, Y: np.ndarray, triple: Any) -> tuple:
    (rho, W_x, W_y), (C, B_x, B_y) = triple, ref.covariances(X, Y)
    return W_x.conj().T @ B_x @ W_x, W_y.conj().T @ B_y @ W_y, W_x.conj().T @ C @ W_y, rho


def _grams_fast(X: TTMatrix, Y: TTMatrix, k: int, **options: Any) -> tuple:
    result = cca(X, Y, k, rtol=RTOL, **options)
    T, U = centered(X).H @ result.wx.as_matrix(), centered(Y).H @ result.wy.as_matrix()
    return (T.H @ T).to_dense(), (U.H @ U).to_dense(), (T.H @ U).to_dense(), result.correlations


def _sizes_in_77(draw: Draw, printed: bool) -> tuple[Any, Any]:
    X = draw.array(3, 5)
    K = X if printed else X.conj().T @ X
    return K @ K, K.conj().T @ K


def _ridge_in_77(draw: Draw, printed: bool) -> tuple[Any, Any]:
    """Whether independent data gets a correlation that is clearly below 1."""
    K_x, K_y = (np.exp(-np.square(Z[:, None] - Z).sum(axis=2)) for Z in draw.rng.standard_normal((2, 40, 4)))
    return 1.0, float(ref.kernel_cca(K_x, K_y, ridge=1e-6 if printed else 1.0)[0][0] < 0.9)


def _transpose_in_79(draw: Draw, printed: bool) -> tuple[Any, Any]:
    X, Y = (ref.centered(draw.array(size, 9)) for size in (2, 3))
    w_y = ref.cca(X, Y)[2][:, 0]
    return 1.0, np.vdot(w_y, (Y.conj().T @ Y if printed else Y @ Y.conj().T) @ w_y)


EQUATIONS = [
    _Entry(
        label="76",
        meaning="The correlation of two projections",
        formula=r"\rho = \frac{w_x^T X Y^T w_y}{\sqrt{(w_x^T X X^T w_x)(w_y^T Y Y^T w_y)}}",
        inputs=_with_weights,
        reference=on_arrays(lambda X, Y, w_x, w_y: ref.correlation(ref.centered(X), ref.centered(Y), w_x, w_y)),
        fast=on_trains(_correlation_fast),
        uses=(ref.correlation, centered),
    ),
    _Entry(
        label="77",
        meaning="Kernel CCA",
        formula=r"\rho = \max_{\alpha_x, \alpha_y} \frac{\alpha_x^T K_x K_y \alpha_y}"
        r"{\sqrt{\alpha_x^T (K_x + \kappa I)^2 \alpha_x \ \alpha_y^T (K_y + \kappa I)^2 \alpha_y}}",
        inputs=_kernels,
        reference=on_arrays(lambda K_x, K_y: ref.kernel_cca(K_x, K_y, ridge=0.5)[0]),
        fast=on_trains(lambda K_x, K_y: kernel_cca(K_x, K_y, ridge=0.5, rtol=RTOL).correlations),
        uses=(ref.kernel_cca, kernel_cca),
        errata=(
            Erratum(r"$K_x$ is $I \times J$ and $K_y$ is $J \times L$", r"both are $J \times J$", _sizes_in_77),
            Erratum(r"$\kappa = 0$, which finds correlation 1 in any data", r"$\kappa \gt 0$", _ridge_in_77),
        ),
    ),
    _Entry(
        label="78",
        meaning="CCA as a constrained maximum",
        formula=r"\max_{w_x, w_y}\, w_x^T X Y^T w_y",
        inputs=_data,
        reference=on_arrays(lambda X, Y: ref.cca(X, Y, ridge=2.0)[0]),
        fast=on_trains(lambda X, Y: cca(X, Y, ridge=2.0, rtol=RTOL).correlations),
        uses=(ref.canonical_pairs, ref.covariances, cca),
    ),
    _Entry(
        label="79",
        meaning="Its constraints: unit variances",
        formula=r"w_x^T X X^T w_x = w_y^T Y Y^T w_y = 1",
        inputs=_data,
        reference=on_arrays(lambda X, Y: _grams_reference(X, Y, ref.cca(X, Y))),
        fast=on_trains(partial(_grams_fast, k=1)),
        uses=(ref.cca, cca),
        errata=(Erratum("the second has $Y^T Y$", "it has $Y Y^T$", _transpose_in_79),),
    ),
    _Entry(
        label="80",
        meaning="Sparse CCA",
        formula=r"\max_{w_x, w_y}\, w_x^T X Y^T w_y \quad \text{s.t.} \quad "
        r"\lVert w_x \rVert_2, \lVert w_y \rVert_2 \le 1, "
        r"\quad P_1(w_x) \le c_1, \quad P_2(w_y) \le c_2",
        inputs=_data,
        reference=on_arrays(lambda X, Y: rank_one(ref.sparse_cca(X, Y, 1.2, 1.3))),
        fast=on_trains(lambda X, Y: rank_one(sparse_cca(X, Y, 1.2, 1.3, rtol=RTOL))),
        uses=(ref.sparse_cca, sparse_cca),
    ),
    _Entry(
        label="81",
        meaning="K canonical pairs",
        formula=r"\max_{W_x, W_y} \mathrm{tr}(W_x^T X Y^T W_y) \quad \text{s.t.} \quad "
        r"W_x^T X X^T W_x = W_y^T Y Y^T W_y = I_K",
        inputs=_data,
        reference=on_arrays(lambda X, Y: _grams_reference(X, Y, ref.cca(X, Y, 2))),
        fast=on_trains(partial(_grams_fast, k=2)),
        uses=(ref.canonical_pairs, cca),
    ),
    _Entry(
        label="82",
        meaning="Their local problems in a sweep",
        formula=r"\max \mathrm{tr}(W_x^{(n)T}\, W_{x, \ne n}^T X Y^T W_{y, \ne n}\, W_y^{(n)}) \quad \text{s.t.} \quad "
        r"W_x^{(n)T}\, W_{x, \ne n}^T X X^T W_{x, \ne n}\, W_x^{(n)} = I_K, \ \text{and so for } y",
        inputs=_from_full_rank,
        reference=on_arrays(lambda X, Y, G: _grams_reference(X, Y, ref.cca_by_sweeps(X, Y, G, G, sweeps=2))),
        fast=on_trains(lambda X, Y, G: _grams_fast(X, Y, 1, x0=(TT(G), TT(G)), method="als")),
        uses=(ref.cca_by_sweeps, cca),
    ),
]
