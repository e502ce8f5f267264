"""Section II on trains. Nothing here forms the dense tensor or truncates; a result with no mode left is a scalar."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .checks import as_finite, as_position, check_dense_size, check_type
from .trains import TT, TTMatrix


def mode_product(x: TT, factor: ArrayLike, n: int) -> Any:
    """Table I: apply a (J, I_n) matrix to mode n, or sum that mode against a vector. O(J I R^2); ranks are kept.

    >>> ttref.mode_product(ttref.gallery.ones([2, 3]), np.ones((5, 3)), 1).shape
    (2, 5)
    """
    check_type(x, TT, "x")
    n = as_position(n, x.ndim, "n")
    return _join([*x.cores[:n], _apply(x.cores[n], factor, "factor"), *x.cores[n + 1 :]])


def multilinear_product(x: TT, factors: Sequence[ArrayLike | None]) -> Any:
    """(3), Fig 8: `mode_product` in every mode; None leaves a mode alone. O(N J I R^2).

    >>> ttref.multilinear_product(ttref.gallery.ones([2, 3]), [None, np.ones(3)]).to_dense()
    array([3., 3.])
    """
    check_type(x, TT, "x")
    if len(factors) != x.ndim:
        raise ValueError(f"factors must have one item for each of the {x.ndim} modes of x, not {len(factors)}")
    pairs = enumerate(zip(x.cores, factors))
    return _join([core if B is None else _apply(core, B, f"factors[{n}]") for n, (core, B) in pairs])


def contract(x: TT, y: TT, axes: tuple[int | Sequence[int], int | Sequence[int]]) -> Any:
    """(4), (5), Fig 7: sum over mode axes[0][k] of x paired with mode axes[1][k] of y, as `np.tensordot` does.

    O(I R^3) a pair if the last modes of x meet the first of y from the inside out, or if all modes meet in order.
    Other modes are moved there first, which can multiply ranks by their sizes.

    >>> ttref.contract(ttref.gallery.ones([2, 3]), ttref.gallery.ones([3, 4]), (1, 0)).shape
    (2, 4)
    """
    check_type(x, TT, "x")
    check_type(y, TT, "y")
    if not isinstance(axes, tuple | list) or len(axes) != 2:
        raise TypeError(f"axes must be a pair (modes of x, modes of y), not {axes!r}")
    of_x, of_y = _modes(axes[0], x, "axes[0]"), _modes(axes[1], y, "axes[1]")
    sizes_x, sizes_y = [x.shape[n] for n in of_x], [y.shape[m] for m in of_y]
    if sizes_x != sizes_y:
        raise ValueError(f"axes pairs modes of x of sizes {sizes_x} with modes of y of sizes {sizes_y}")
    pairs = sorted(zip(of_x, of_y))
    left = _permuted(x, _others(of_x, x) + [n for n, _ in pairs])
    right = _permuted(y, [m for _, m in reversed(pairs)] + _others(of_y, y))
    bond, exponent = np.ones((1, 1)), 0
    for _ in pairs:
        half = np.tensordot(left.pop(), bond, axes=1)  # (x's bond, i, y's bond)
        bond, exponent = _rescaled(np.tensordot(half, right.pop(0), axes=([2, 1], [0, 1])), exponent)
    return _join([*left, bond, *right], exponent)


def partial_trace(x: TT, m: int, n: int) -> Any:
    """Fig 9: the sum over i_m = i_n. The bonds between the two modes carry that index, so they grow I-fold.

    >>> ttref.partial_trace(ttref.gallery.ones([3, 2, 3]), 0, 2).to_dense().round(9)
    array([3., 3.])
    """
    check_type(x, TT, "x")
    m, n = sorted(_modes([m, n], x, "(m, n)"))
    I = x.shape[m]
    if x.shape[n] != I:
        raise ValueError(f"modes m and n must have one size, not {I} and {x.shape[n]}")
    cores = x.cores
    check_dense_size(I * I * sum(core.size for core in cores[m + 1 : n]), "the cores of the partial trace")
    opening = cores[m].reshape(x.ranks[m], -1)  # (r, i r')
    between = [np.kron(np.eye(I)[:, None, :], core) for core in cores[m + 1 : n]]
    closing = cores[n].transpose(1, 0, 2).reshape(-1, x.ranks[n + 1])  # (i r, r')
    return _join([*cores[:m], opening, *between, closing, *cores[n + 1 :]])


def unfold(x: TT, rows: int | Sequence[int], cols: int | Sequence[int] | None = None) -> TTMatrix:
    """Fig 5: the matrix whose rows are the modes `rows` and whose columns are `cols` (by default the others).

    If both lists ascend it is made of x's own cores, O(N I R^2); otherwise modes are moved first.

    >>> ttref.unfold(ttref.gallery.ones([2, 3, 4]), [1]).shape
    (3, 8)
    """
    check_type(x, TT, "x")
    rows = _modes(rows, x, "rows")
    cols = _others(rows, x) if cols is None else _modes(cols, x, "cols")
    if sorted(rows + cols) != list(range(x.ndim)):
        raise ValueError(f"rows {rows} and cols {cols} must together name each of the {x.ndim} modes once")
    mode_at = dict(zip(sorted(rows) + sorted(cols), rows + cols))
    cores = _permuted(x, [mode_at[n] for n in range(x.ndim)])
    return TTMatrix([np.expand_dims(core, 2 if n in rows else 1) for n, core in enumerate(cores)])


def khatri_rao(A: TTMatrix, B: TTMatrix) -> TTMatrix:
    """Table I: each column is `kron` of the two columns as tensors. O(N I K J P^2 R^2); ranks multiply.

    Rows therefore run over (i_1, k_1, i_2, k_2, ...), which keeps the ranks low. With one core that is the usual order.

    >>> A = ttref.TTMatrix.eye([2, 3])
    >>> ttref.khatri_rao(A, A).shape
    (36, 6)
    """
    check_type(A, TTMatrix, "A")
    check_type(B, TTMatrix, "B")
    if A.col_shape != B.col_shape:
        raise ValueError(f"A and B must have one col_shape, not {A.col_shape} and {B.col_shape}")
    pairs = list(zip(A.cores, B.cores))
    check_dense_size(sum(a.size * b.size // a.shape[2] for a, b in pairs), "the cores of the Khatri-Rao product")
    return TTMatrix(
        [
            np.einsum("pijq,rkjs->prikjqs", a, b).reshape(len(a) * len(b), a.shape[1] * b.shape[1], a.shape[2], -1)
            for a, b in pairs
        ]
    )


def _modes(given: Any, x: TT, name: str) -> list[int]:
    modes = [as_position(n, x.ndim, name) for n in (given if np.iterable(given) else [given])]
    if len(set(modes)) != len(modes):
        raise ValueError(f"{name} names a mode twice: {modes}")
    return modes


def _others(modes: list[int], x: TT) -> list[int]:
    return [n for n in range(x.ndim) if n not in modes]


def _apply(core: np.ndarray, factor: ArrayLike, name: str) -> np.ndarray:
    B, I = as_finite(factor, name), core.shape[1]
    if B.ndim not in (1, 2) or B.shape[-1] != I or B.size == 0:
        raise ValueError(f"{name} must have shape ({I},) or (J, {I}) to match its mode, not {B.shape}")
    return B @ core


def _permuted(x: TT, axes: list[int]) -> list[np.ndarray]:
    """The cores of x.transpose(axes). Reading a train backwards is free, so do that if it saves swaps."""
    swaps = sum(a > b for a, b in combinations(axes, 2))
    if 4 * swaps > x.ndim * (x.ndim - 1):
        x, axes = TT([core.T for core in reversed(x.cores)]), [x.ndim - 1 - n for n in axes]
    return list((x if axes == sorted(axes) else x.transpose(axes)).cores)


def _times_power_of_two(array: np.ndarray, exponent: int) -> np.ndarray:
    return np.ldexp(np.ascontiguousarray(array).view(float), exponent).view(array.dtype)


def _rescaled(matrix: np.ndarray, exponent: int) -> tuple[np.ndarray, int]:
    """Move the matrix's scale into the exponent, so that long products neither overflow nor vanish."""
    shift = int(np.frexp(np.abs(matrix).max())[1])
    return _times_power_of_two(matrix, -shift), exponent + shift


def _join(pieces: Sequence[np.ndarray], exponent: int = 0) -> Any:
    """2**exponent times a chain of cores and matrices, each matrix multiplied into a neighbouring core."""
    cores, carried = [], None
    for piece in pieces:
        if carried is not None:
            piece, carried = np.tensordot(carried, piece, axes=1), None
        if piece.ndim == 2:
            carried, exponent = _rescaled(piece, exponent)
        else:
            cores.append(piece)
    if carried is not None:
        cores[-1:] = [cores[-1] @ carried if cores else carried]
    if exponent:
        share, extra = divmod(exponent, len(cores))
        with np.errstate(over="ignore"):
            cores = [_times_power_of_two(core, share + (n < extra)) for n, core in enumerate(cores)]
    if not all(np.isfinite(core).all() for core in cores):
        raise OverflowError("the result of the contraction is beyond float64")
    return TT(cores) if cores[0].ndim == 3 else cores[0].item()
