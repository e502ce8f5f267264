"""Products of trains and of cores: inner, outer, Kronecker, Hadamard, and (16), (21)-(26)."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ttref.fast import evaluation, zipup
from ttref.fast.base import Train
from ttref.fast.blocks import ac_blocks, kron_blocks, strong_blocks
from ttref.fast.checks import Accuracy, as_accuracy, as_finite, check_dense_size, check_type
from ttref.fast.packed import to_number
from ttref.fast.trains import TT, TTMatrix

# Up to this rank of the product, forming it and rounding in one kernel is faster than sketching.
_FORMED_RANK = 48


def vdot[SomeTrain: Train](x: SomeTrain, y: SomeTrain) -> Any:
    """The sum of conj(x) * y over all entries (Fig 7b). O(N I R^3).

    >>> x = ttref.gallery.sine(10, 3)
    >>> round(ttref.vdot(x, x), 9)
    512.0
    """
    if type(x) is not type(y) or not isinstance(x, Train) or x._modes != y._modes:
        check_type(x, Train, "x")
        x._check_like(y, "y")
    value, exponent = evaluation.inner(x._packed, y._packed)
    return to_number(value, exponent, "the inner product") if exponent else value


def _worth_zipping(a: Train, x: Train, accuracy: Accuracy) -> bool:
    return not accuracy.plain and (a._packed.layout[:, 3] * x._packed.layout[:, 3]).max() > _FORMED_RANK


def _zipped[SomeTrain: Train](a: Train, x: SomeTrain, modes: Any, accuracy: Accuracy, rng: Any) -> SomeTrain:
    dtype = np.result_type(a.dtype, x.dtype)
    packed, error = zipup.compress(
        a._shaped(a._packed.astype(dtype)), x._shaped(x._packed.astype(dtype)), accuracy, rng
    )
    return x._wrap(packed._replace(exponent=packed.exponent + a._packed.exponent + x._packed.exponent), modes, error)


def matmul[SomeTrain: Train](
    A: TTMatrix,
    x: SomeTrain,
    *,
    rtol: float | None = None,
    max_rank: int | None = None,
    method: str = "auto",
    rng: Any = None,
) -> SomeTrain:
    """A @ x, for a TT (21) or a TTMatrix (26), compressed without forming the product. O(N I P R^3) at rank near R.

    >>> ones = ttref.gallery.ones([2] * 20)
    >>> round(ttref.matmul(ttref.gallery.qtt_laplacian(20), ones, rtol=1e-10).sum(), 6)  # 1 at each end
    2.0
    """
    accuracy = as_accuracy(rtol, max_rank, method)
    check_type(A, TTMatrix, "A")
    A._check_operand(x, "x")
    if _worth_zipping(A, x, accuracy):
        return _zipped(A, x, (A.row_shape, *x._modes[1:]), accuracy, rng)
    return (A @ x).round(rtol=rtol, max_rank=max_rank, method=method)


def hadamard[SomeTrain: Train](
    x: SomeTrain,
    y: SomeTrain,
    *,
    rtol: float | None = None,
    max_rank: int | None = None,
    method: str = "auto",
    rng: Any = None,
) -> SomeTrain:
    """x * y, entry by entry, compressed without forming the product. O(N I R^4) at rank near R.

    >>> x = ttref.gallery.sine(20, 3)
    >>> max(ttref.hadamard(x, x, rtol=1e-10).ranks)
    3
    """
    accuracy = as_accuracy(rtol, max_rank, method)
    check_type(x, Train, "x")
    x._check_like(y, "y")
    if not _worth_zipping(x, y, accuracy):
        return (x * y).round(rtol=rtol, max_rank=max_rank, method=method)
    flat_x, flat_y = (train.as_tt() if isinstance(train, TTMatrix) else train for train in (x, y))
    result = _zipped(flat_x, flat_y, flat_x._modes, accuracy, rng)
    return x._wrap(result._packed, x._modes, result.error)


def _concatenated[SomeTrain: Train](x: SomeTrain, y: SomeTrain) -> SomeTrain:
    (left, a), (right, b) = x._scaled_cores(), y._scaled_cores()
    return x._from_scaled(left + right, a + b)


def outer(x: TT, y: TT) -> TT:
    """The outer product (Table I): the modes of x, then those of y. The cores are only put in a row. O(N I R^2).

    >>> ttref.outer(ttref.gallery.ones([2]), ttref.gallery.ones([3, 4])).shape
    (2, 3, 4)
    """
    check_type(x, TT, "x")
    check_type(y, TT, "y")
    return _concatenated(x, y)


def kron[SomeTrain: Train](x: SomeTrain, y: SomeTrain) -> SomeTrain:
    """The Kronecker product (Table I), equal to `np.kron` of the dense forms. The cost is that of writing the cores.

    Two matrices keep their cores, in a row. Two tensors must have one order; their mode sizes and ranks multiply.

    >>> ttref.kron(ttref.TTMatrix.eye([2]), ttref.TTMatrix.eye([3, 4])).row_shape
    (2, 3, 4)
    """
    check_type(x, Train, "x")
    check_type(y, type(x), "y")
    if isinstance(x, TTMatrix):
        return _concatenated(x, y)
    (left, a), (right, b) = x._scaled_cores(), y._scaled_cores()
    if len(left) != len(right):
        raise ValueError(f"x has order {len(left)} and y order {len(right)}; ttref.outer joins trains of any order")
    check_dense_size(sum(p.size * q.size for p, q in zip(left, right)), "the cores of the Kronecker product")
    return x._from_scaled(list(map(kron_blocks, left, right)), a + b)


def strong_kron(a: ArrayLike, b: ArrayLike) -> NDArray:
    """The strong Kronecker product (16) of cores (P, I, J, Q) and (Q, K, L, S), a core (P, IK, JL, S).

    Cores with one physical mode (15) or three (Fig 18) work alike. One matrix product.

    >>> ttref.strong_kron(np.ones((1, 2, 3, 4)), np.ones((4, 5, 6, 1))).shape
    (1, 10, 18, 1)
    """
    a, b = as_finite(a, "a"), as_finite(b, "b")
    if a.ndim != b.ndim or a.ndim < 3 or a.shape[-1] != len(b):
        raise ValueError(
            f"a and b must be cores (P, ..., Q) and (Q, ..., S) alike in order, not {a.shape} and {b.shape}"
        )
    check_dense_size(math.prod(a.shape[:-1] + b.shape[1:]), "the strong Kronecker product")
    return strong_blocks(a, b)


def ac_product(a: ArrayLike, b: ArrayLike) -> NDArray:
    """The AC product (25) of cores (P, I, J, Q) and (R, J, K, S), a core (PR, I, K, QS). K may be absent.

    O(P Q R S I J K).

    >>> ttref.ac_product(np.ones((2, 3, 4, 2)), np.ones((5, 4, 5))).shape
    (10, 3, 10)
    """
    a, b = as_finite(a, "a"), as_finite(b, "b")
    if a.ndim != 4 or b.ndim not in (3, 4) or a.shape[2] != b.shape[1] or 0 in a.shape + b.shape:
        raise ValueError(f"a and b must be cores (P, I, J, Q) and (R, J, K, S), not {a.shape} and {b.shape}")
    return ac_blocks(a, b)
