"""Canonical correlation analysis, (76)-(82). Data matrices are variables by samples; X Y^H is never formed."""

from typing import Any

from ttref.fast import engine
from ttref.fast.alternating import Components, Side, components
from ttref.fast.base import brief
from ttref.fast.checks import as_scalar, check_type
from ttref.fast.correlation import Metric, correlate
from ttref.fast.embedding import centered
from ttref.fast.operators import Congruence, as_stack, check_hermitian
from ttref.fast.pca import MAX_SUPPORT
from ttref.fast.results import CcaResult
from ttref.fast.shrinkage import Penalty
from ttref.fast.trains import TTMatrix


def _check_samples(X: TTMatrix, Y: TTMatrix, names: tuple[str, str] = ("X", "Y")) -> None:
    for matrix, name in zip((X, Y), names):
        check_type(matrix, TTMatrix, name)
    if X.col_shape != Y.col_shape:
        raise ValueError(
            f"{names[0]} has {X.shape[1]} samples as {brief(X.col_shape)} and {names[1]} has {Y.shape[1]} as "
            f"{brief(Y.col_shape)}; both need the same samples as their columns, with the same col_shape"
        )


def cca(
    X: TTMatrix,
    Y: TTMatrix,
    k: int = 1,
    *,
    ridge: float = 0.0,
    rtol: float | None = 1e-6,
    x0: Any = None,
    **options: Any,
) -> CcaResult:
    """The k pairs of projections with the largest correlations (76), (78)-(82). X and Y are centred first.

    W^H (X X^H + ridge I) W = I on each side. `rtol` bounds the relative residual of each half of the pencil, and so of
    the whole. `x0` is a pair of guesses, and `options` are those of `eigsh`. O(N k I P^2 R^3) for each sweep.

    >>> data = np.random.default_rng(0).standard_normal((8, 64))
    >>> X, Y = (ttref.TTMatrix.from_dense(rows, (2, 2), (8, 8)) for rows in (data[:4], data[3:7]))
    >>> ttref.cca(X, Y).correlations.round(9)  # they share a variable
    array([1.])
    """
    _check_samples(X, Y)
    if (ridge := as_scalar(ridge, "ridge", real=True)) < 0:
        raise ValueError(f"ridge must not be negative, but is {ridge}")
    if not ridge and max(X.shape[0], Y.shape[0]) >= X.shape[1]:
        raise ValueError("with no more samples than variables, a covariance is singular; give ridge > 0")
    X, Y = centered(X), centered(Y)
    B_x, B_y = (Metric(as_stack(Congruence(data), "X"), ridge) for data in (X, Y))
    return correlate([X, Y.H], B_x, B_y, k, x0, engine.Options.of(rtol, **options), "cca")


def kernel_cca(
    Kx: TTMatrix, Ky: TTMatrix, k: int = 1, *, ridge: float, rtol: float | None = 1e-6, x0: Any = None, **options: Any
) -> CcaResult:
    """CCA (77) on two kernel matrices over the samples, which it centres, with W^H (K + ridge I)^2 W = I.

    `ridge` must be positive: without it, any two full-rank kernels have correlation 1. Otherwise as `cca`.

    >>> K = ttref.gallery.mass([4, 4])
    >>> ttref.kernel_cca(K, K, ridge=0.1).correlations < 1
    array([ True])
    """
    _check_samples(Kx, Ky, ("Kx", "Ky"))
    check_hermitian(Kx, "Kx")
    check_hermitian(Ky, "Ky")
    if not (ridge := as_scalar(ridge, "ridge", real=True)) > 0:
        raise ValueError(
            f"ridge must be positive, not {ridge}: without one, kernel CCA finds correlation 1 in any data"
        )
    kernels = [centered(centered(K).H) for K in (Kx, Ky)]
    B_x, B_y = (Metric(as_stack(Congruence(K + ridge * TTMatrix.eye(K.row_shape)), "K")) for K in kernels)
    return correlate(kernels, B_x, B_y, k, x0, engine.Options.of(rtol, **options), "kernel_cca")


def sparse_cca(
    X: TTMatrix,
    Y: TTMatrix,
    budget_x: float,
    budget_y: float,
    k: int = 1,
    *,
    penalty: str = "l1",
    fusion: float = 1.0,
    max_support: int = MAX_SUPPORT,
    **options: Any,
) -> Components:
    """`sparse_pca` of X Y^H with a budget on each side (80): `u` is w_x, `v` is w_y and `s` their covariance.

    X and Y are centred, but not scaled. This maximises covariance, so give the variables equal variances first.

    >>> data = np.random.default_rng(0).standard_normal((8, 256))
    >>> X, Y = (ttref.TTMatrix.from_dense(rows, (2, 2), (16, 16)) for rows in (data[:4], data[3:7]))
    >>> ttref.sparse_cca(X, Y, 1, 1).u[0].index
    array([[1, 1]])
    """
    _check_samples(X, Y)
    sides = [
        Side(Penalty.of(data.shape[0], penalty, 0.0, budget, fusion, max_support, suffix))
        for data, budget, suffix in ((X, budget_x, "_x"), (Y, budget_y, "_y"))
    ]
    return components([centered(X), centered(Y).H], sides, k, **options)
