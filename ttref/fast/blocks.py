"""Products of single cores, seen as block matrices. Callers check the shapes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ttref.fast.checks import check_dense_size


def identity_cores(sizes: Sequence[int]) -> list[NDArray]:
    check_dense_size(sum(size * size for size in sizes), "the cores of the identity")
    return [np.eye(size)[None, :, :, None] for size in sizes]


def ac_blocks(a: NDArray, b: NDArray) -> NDArray:
    """(25): a[p, i, j, q] b[r, j, (k,) s] -> c[(p r), i, (k,) (q s)]."""
    (p, i, j, q), r, s = a.shape, len(b), b.shape[-1]
    left = a.transpose(0, 1, 3, 2).reshape(p, 1, i, 1, q, j)
    right = b.reshape(r, j, -1, s).transpose(0, 2, 1, 3)[:, None]
    if right.shape[2] == 1:  # fewer and larger products
        left = left.reshape(p, 1, 1, 1, i * q, j)
    return np.matmul(left, right).reshape(p * r, i, *b.shape[2:-1], q * s)


def strong_blocks(a: NDArray, b: NDArray) -> NDArray:
    """(16): a[p, i, j, .., q] b[q, k, l, .., s] -> c[p, (i k), (j l), .., s]."""
    modes = a.ndim - 2
    pairs = [axis for n in range(1, modes + 1) for axis in (n, modes + n)]
    sizes = [i * k for i, k in zip(a.shape[1:-1], b.shape[1:-1])]
    return np.tensordot(a, b, 1).transpose(0, *pairs, -1).reshape(len(a), *sizes, b.shape[-1])


def kron_blocks(a: NDArray, b: NDArray) -> NDArray:
    """a[p, i, q] b[r, j, s] -> c[(p r), (i j), (q s)]."""
    return (a[:, None, :, None, :, None] * b[None, :, None, :, None, :]).reshape(np.multiply(a.shape, b.shape))
