"""The dimension reductions of Table IV, each a trace minimum (71). Data matrices are variables by samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.linalg
from numpy.typing import ArrayLike, NDArray

from ttref.fast.base import brief
from ttref.fast.block import BlockTT
from ttref.fast.checks import as_integer, as_scalar, as_shape, check_dense_size, check_type
from ttref.fast.correlation import SINGULAR
from ttref.fast.eigen import eigsh
from ttref.fast.operators import check_hermitian, check_square
from ttref.fast.products import matmul
from ttref.fast.results import ConvergenceError, EigResult
from ttref.fast.trains import TT, TTMatrix

# What each method needs.
NEEDS = {"pca": "X", "lda": "X labels", "ratio_cut": "W", "normalized_cut": "W"}
NEEDS |= dict.fromkeys(["lpp", "olpp", "npp", "onpp"], "X W")


def _unit_ones(shape: Sequence[int]) -> TTMatrix:
    """One column of equal entries and norm 1."""
    return TTMatrix([np.full((1, size, 1, 1), size**-0.5) for size in as_shape(shape, "shape")])


def centering_matrix(shape: Sequence[int]) -> TTMatrix:
    """I - 1 1^T / J, of rank 2 (Table IV). O(N J_n^2).

    >>> ttref.centering_matrix([2]).to_dense().round(9)
    array([[ 0.5, -0.5],
           [-0.5,  0.5]])
    """
    return TTMatrix.eye(shape) - _unit_ones(shape) @ _unit_ones(shape).T


def centered(X: TTMatrix) -> TTMatrix:
    """X less the mean of each row."""
    ones = _unit_ones(X.col_shape)
    return (X - X @ ones @ ones.T).round()


def _row_sums(W: TTMatrix) -> TT:
    return TT([core.sum(axis=2) for core in W.cores]).round()


def degree_matrix(W: TTMatrix) -> TTMatrix:
    """D = diag(W 1), at no more than W's ranks (Table IV). O(N I^2 P^2).

    >>> ttref.degree_matrix(ttref.gallery.grid_graph(2)).diagonal().to_dense().ravel().round()
    array([1., 2., 2., 1.])
    """
    check_square(W, "W")
    return TTMatrix.diag(_row_sums(W))


def _indicators(shape: tuple[int, ...], labels: Any) -> TTMatrix:
    """One column of norm 1 for each class."""
    if np.ndim(labels) == 0:
        if not 0 < (leading := as_integer(labels, "labels")) <= len(shape):
            raise ValueError(f"labels as a number counts leading modes, from 1 to {len(shape)}; it is {labels}")
        return TTMatrix([*TTMatrix.eye(shape[:leading]).cores, *_unit_ones(shape).cores[leading:]])
    if np.size(labels) != math.prod(shape):
        raise ValueError(f"there are {np.size(labels)} labels for {math.prod(shape)} samples; give one for each")
    _, classes, counts = np.unique(np.ravel(labels), return_inverse=True, return_counts=True)
    check_dense_size(len(classes) * len(counts), "the indicators of the classes")
    columns = (classes[:, None] == np.arange(len(counts))) / np.sqrt(counts)
    return TTMatrix.from_dense(columns, shape, [len(counts), *[1] * (len(shape) - 1)])


def class_matrix(shape: Sequence[int], labels: ArrayLike) -> TTMatrix:
    """H, which averages within classes (Table IV). `labels` has one for each sample.

    A number m instead says that the first m modes are the class; then H has rank 1, and costs O(N J_n^2).

    >>> ttref.class_matrix([3], ["a", "b", "a"]).to_dense().round(9)[0]
    array([0.5, 0. , 0.5])
    """
    columns = _indicators(as_shape(shape, "shape"), labels)
    return matmul(columns, columns.T)


@dataclass(frozen=True, eq=False)
class Embedding(EigResult):
    """The minimiser V of a row of Table IV, as `vectors`, and the eigenvalues of its cost, ascending.

    >>> result = ttref.embed("ratio_cut", 1, W=ttref.gallery.grid_graph(3))
    >>> result.method, result.vectors.shape
    ('ratio_cut', (2, 2, 2))
    """

    method: str
    mean: TTMatrix | None = field(default=None, repr=False)

    def transform(self, new: TTMatrix) -> BlockTT:
        """The coordinates of new samples, as k vectors. `new` is variables by samples, and X's mean is taken off.

        For the cuts, `new` holds the weights from the old samples to the new ones, and the result is formed densely.

        >>> X = ttref.TTMatrix.from_dense(np.random.default_rng(0).normal(size=(4, 9)), (2, 2), (3, 3))
        >>> ttref.embed("pca", 2, X=X).transform(X).to_dense().shape
        (9, 2)
        """
        check_type(new, TTMatrix, "new")
        V, ones = self.vectors.as_matrix(), TTMatrix([np.ones((1, size, 1, 1)) for size in new.col_shape])
        V.H._check_operand(new, "new")
        scores = matmul(new.T, V.conj())
        if self.mean is not None:
            scores = (scores - ones @ (self.mean.T @ V.conj())).round()
        if self.method.endswith("cut"):  # each new value solves its own row of the eigenproblem
            degrees = _row_sums(new.T).to_dense().reshape(-1, 1)
            divisors = degrees - self.values * (degrees if self.method == "normalized_cut" else 1)
            if not divisors.all():
                raise ValueError("a new sample has no weight to any old one")
            scores = TTMatrix.from_dense(scores.to_dense() / divisors, scores.row_shape, scores.col_shape)
        return BlockTT.from_matrix(scores, self.vectors.position)


def _sandwich(X: TTMatrix, middle: TTMatrix | None = None) -> TTMatrix:
    return matmul(X if middle is None else matmul(X, middle), X.H)


def _pencil(method: str, X: Any, W: Any, labels: Any) -> tuple[TTMatrix, TTMatrix | None]:
    if method == "pca":
        return -_sandwich(X), None
    if method == "lda":
        return (total := _sandwich(X)) - _sandwich(matmul(X, _indicators(X.col_shape, labels))), total
    if method.endswith("npp"):
        return _sandwich(X - matmul(X, W.H)), _sandwich(X) if method == "npp" else None
    check_hermitian(W, "W")
    D = degree_matrix(W)
    if method.endswith("lpp"):
        return _sandwich(X, D - W), _sandwich(X, D) if method == "lpp" else None
    return D - W, D if method == "normalized_cut" else None


def _check_definite(B: TTMatrix, advice: str) -> None:
    try:
        least = eigsh(B, rtol=1e-2, max_sweeps=8, max_rank=16, method="mals").values[0]
    except ConvergenceError as failure:
        least = failure.result.values[0]
    largest = eigsh(B, which="LA", rtol=None, max_sweeps=3, max_rank=8).values[0]
    if not least > SINGULAR * largest:
        raise ValueError(f"the constraint matrix is singular, to rounding; {advice}")


def _without_constant(result: EigResult, B: TTMatrix | None) -> tuple[NDArray, BlockTT]:
    """One pair fewer, orthogonal to the constant. If the graph falls apart, that need not be the first vector."""
    V, ones = result.vectors.as_matrix(), _unit_ones(result.vectors.shape)
    others = scipy.linalg.null_space((ones.T @ (V if B is None else B @ V)).to_dense())[:, : V.shape[1] - 1]
    values, rotation = np.linalg.eigh(others.conj().T * result.values @ others)
    mix = others @ rotation
    return values, BlockTT([np.einsum("aikb,kl->ailb", c, mix) if c.ndim == 4 else c for c in result.vectors.cores])


def embed(
    method: str,
    k: int = 2,
    *,
    X: TTMatrix | None = None,
    W: TTMatrix | None = None,
    labels: ArrayLike | None = None,
    ridge: float = 0.0,
    **options: Any,
) -> Embedding:
    """k directions by a row of Table IV: "pca", "lpp", "olpp", "npp", "onpp", "lda", "ratio_cut" or "normalized_cut".

    X is variables by samples, and is centred for "pca" and "lda". W holds weights between samples, and `labels` is as
    for `class_matrix`. `ridge` I is added to the constraint matrix. The cuts leave out the constant vector. The two
    matrices are formed as trains and rounded, in O(N I^2 P^6) at most; `options` go to `eigsh`.

    >>> fiedler = ttref.embed("ratio_cut", 1, W=ttref.gallery.grid_graph(6))
    >>> np.allclose(fiedler.values, 2 - 2 * np.cos(np.pi / 64))
    True
    """
    if method not in NEEDS:
        raise ValueError(f"method must be one of {', '.join(NEEDS)}, not {method!r}")
    given = {name: value for name, value in (("X", X), ("W", W), ("labels", labels)) if value is not None}
    if list(given) != NEEDS[method].split():
        raise ValueError(
            f"{method} takes {' and '.join(NEEDS[method].split())}, but was given {' and '.join(given) or 'none'}"
        )
    if (ridge := as_scalar(ridge, "ridge", real=True)) < 0:
        raise ValueError(f"ridge must not be negative, but is {ridge}")
    mean, is_cut = None, X is None
    if W is not None:
        check_square(W, "W")
    if X is not None:
        check_type(X, TTMatrix, "X")
        if W is not None and W.row_shape != X.col_shape:
            raise ValueError(f"X has samples of shape {brief(X.col_shape)}, but W joins {brief(W.row_shape)}")
        if method in ("pca", "lda"):
            mean, X = X @ TTMatrix([np.full((1, size, 1, 1), 1 / size) for size in X.col_shape]), centered(X)
    A, B = _pencil(method, X, W, labels)
    if B is not None:
        B = ((B + B.H) / 2 + ridge * TTMatrix.eye(B.row_shape)).round()
        _check_definite(
            B, "each sample needs an edge" if is_cut else "give a larger ridge, or drop dependent variables"
        )
    result = eigsh(((A + A.H) / 2).round(), as_integer(k, "k", 1) + is_cut, B, **options)
    values, vectors = _without_constant(result, B) if is_cut else (result.values, result.vectors)
    fields: dict[str, Any] = vars(result) | {"values": values, "vectors": vectors}
    return Embedding(**fields, method=method, mean=mean)
