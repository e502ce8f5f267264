"""Products of single cores, seen as block matrices. Callers check the shapes."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ttref.fast.checks import check_dense_size
from ttref.fast.packed import Packed, make_layout, pack
from ttref.kernels.exact import multiply_blocks


def identity_cores(sizes: Sequence[int]) -> list[NDArray]:
    check_dense_size(sum(size * size for size in sizes), "the cores of the identity")
    return [np.eye(size)[None, :, :, None] for size in sizes]


def ac_cores(x: Packed, y: Packed, inner: Sequence[int], name: str) -> Packed:
    """The AC product (25) of each pair of cores, whose shared mode has the size in `inner`."""
    pairs = zip(x.layout.tolist(), y.layout.tolist(), inner)
    shapes = [(p * r, ij * jk // j**2, q * s) for (_, p, ij, q), (_, r, jk, s), j in pairs]
    check_dense_size(size := sum(map(math.prod, shapes)), name)
    dtype = np.result_type(x.data, y.data)
    x, y, out = x.astype(dtype), y.astype(dtype), Packed(np.empty(size, dtype), make_layout(shapes))
    multiply_blocks(x.data, x.layout, y.data, y.layout, np.array(inner, np.int64), out.data, out.layout)
    return out._replace(exponent=x.exponent + y.exponent)


def ac_blocks(a: NDArray, b: NDArray) -> NDArray:
    """(25): a[p, i, j, q] b[r, j, (k,) s] -> c[(p r), i, (k,) (q s)]."""
    (core,) = ac_cores(pack([a]), pack([b]), [a.shape[2]], "the AC product").cores()
    return core.reshape(len(core), a.shape[1], *b.shape[2:-1], -1)


def strong_blocks(a: NDArray, b: NDArray) -> NDArray:
    """(16): a[p, i, j, .., q] b[q, k, l, .., s] -> c[p, (i k), (j l), .., s]."""
    modes = a.ndim - 2
    pairs = [axis for n in range(1, modes + 1) for axis in (n, modes + n)]
    sizes = [i * k for i, k in zip(a.shape[1:-1], b.shape[1:-1])]
    return np.tensordot(a, b, 1).transpose(0, *pairs, -1).reshape(len(a), *sizes, b.shape[-1])


def kron_blocks(a: NDArray, b: NDArray) -> NDArray:
    """a[p, i, q] b[r, j, s] -> c[(p r), (i j), (q s)]."""
    return (a[:, None, :, None, :, None] * b[None, :, None, :, None, :]).reshape(np.multiply(a.shape, b.shape))
