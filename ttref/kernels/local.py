"""Contractions with an environment, operator cores and a ket (Figs 25, 26).

Operator cores are matrices (I Q, P J) in one buffer. A row of `steps` is (start, rows, columns, inner, from, to):
that matrix multiplies the middle axis of the tensor in hand, seen as (any, columns, inner * the ket's right rank).
If it is sparse, rows `from` to `to` of `nonzeros` list the places of its entries.
"""

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.jit import kernel, leaf
from ttref.kernels.multiply import ADJOINT, PLAIN, TRANSPOSED, gemm, times_row
from ttref.kernels.views import keep_alive, window


@leaf
def _sparse_times(core: NDArray, places: NDArray, t: NDArray, inner: int, out: NDArray) -> None:
    rows, columns = core.shape
    for m in range(len(t) // (columns * inner)):
        source, target = (
            window(t, m * columns * inner, columns, inner, inner),
            window(out, m * rows * inner, rows, inner, inner),
        )
        flat = window(target, 0, 1, rows * inner, 0)
        for at in range(rows * inner):
            flat[0, at] = 0
        for entry in range(len(places)):
            i, j = np.uint64(places[entry, 0]), np.uint64(places[entry, 1])
            times_row(window(core[i], j, 1, 1, 0), source[j : j + 1], True, target[i : i + 1])


@kernel
def half_apply(left: NDArray, weights: NDArray, steps: NDArray, nonzeros: NDArray, ket: NDArray, rank: int) -> NDArray:
    """left[(a p), b] and a flat ket[b, j, s] through the operator cores: a flat t[a, i, q, s]."""
    width = len(ket) // left.shape[1]
    t = np.empty(len(left) * width, ket.dtype)
    gemm(
        PLAIN,
        PLAIN,
        1.0,
        left,
        window(ket, 0, left.shape[1], width, width),
        False,
        window(t, 0, len(left), width, width),
    )
    for n in range(len(steps)):
        start, rows, columns, inner = steps[n, 0], steps[n, 1], steps[n, 2], steps[n, 3] * rank
        count = len(t) // (columns * inner)
        out, core = np.empty(count * rows * inner, ket.dtype), window(weights, start, rows, columns, columns)
        if steps[n, 4] < steps[n, 5]:
            _sparse_times(core, nonzeros[steps[n, 4] : steps[n, 5]], t, inner, out)
        elif inner == 1:
            a, c = window(t, 0, count, columns, columns), window(out, 0, count, rows, rows)
            gemm(PLAIN, TRANSPOSED, 1.0, a, core, False, c)
        else:
            for m in range(count):
                b = window(t, m * columns * inner, columns, inner, inner)
                gemm(PLAIN, PLAIN, 1.0, core, b, False, window(out, m * rows * inner, rows, inner, inner))
        keep_alive(t)
        t = out
    return t


@kernel
def apply(
    left: NDArray,
    weights: NDArray,
    steps: NDArray,
    nonzeros: NDArray,
    right: NDArray,
    rank: int,
    x: NDArray,
    out: NDArray,
) -> None:
    """Each row of `out` is the local operator times that row of x. `right` is [(q s), a]."""
    depth, width = right.shape
    for k in range(len(x)):
        t = half_apply(left, weights, steps, nonzeros, x[k], rank)
        rows = len(t) // depth
        gemm(PLAIN, PLAIN, 1.0, window(t, 0, rows, depth, depth), right, False, window(out[k], 0, rows, width, width))
        keep_alive(t)


@kernel
def advance(
    left: NDArray, weights: NDArray, steps: NDArray, nonzeros: NDArray, ket: NDArray, rank: int, bra: NDArray
) -> NDArray:
    """The next environment, as [a, (q s)], from bra[(a i), a']."""
    t = half_apply(left, weights, steps, nonzeros, ket, rank)
    width = len(t) // len(bra)
    out = np.empty((bra.shape[1], width), ket.dtype)
    gemm(ADJOINT, PLAIN, 1.0, bra, window(t, 0, len(bra), width, width), False, out)
    keep_alive(t)
    return out


@kernel
def scale_in_basis(matrices: NDArray, sizes: NDArray, factors: NDArray, x: NDArray) -> NDArray:
    """Multiply each row of x by the matrix that has these diagonal factors in the basis of `rotate`."""
    turned = rotate(matrices, sizes, False, x) if len(sizes) else x.copy()
    for k in range(len(x)):
        for j in range(x.shape[1]):
            turned[k, j] *= factors[j]
    return rotate(matrices, sizes, True, turned)


@kernel
def rotate(matrices: NDArray, sizes: NDArray, adjoint: bool, x: NDArray) -> NDArray:
    """Multiply each axis of each row of x by a square matrix, or its adjoint. The matrices lie in one buffer."""
    start, inner, how = 0, x.shape[1], ADJOINT if adjoint else PLAIN
    for size in sizes:
        matrix, out, inner = window(matrices, start, size, size, size), np.empty(x.shape, x.dtype), inner // size
        count, start = x.size // (size * inner), start + size * size
        if inner == 1:
            turned = np.empty((size, size), x.dtype)
            for i in range(size):
                for j in range(size):
                    turned[i, j] = np.conj(matrix[i, j]) if adjoint else matrix[j, i]
            gemm(PLAIN, PLAIN, 1.0, window(x, 0, count, size, size), turned, False, window(out, 0, count, size, size))
        else:
            for m in range(count):
                at = m * size * inner
                gemm(
                    how,
                    PLAIN,
                    1.0,
                    matrix,
                    window(x, at, size, inner, inner),
                    False,
                    window(out, at, size, inner, inner),
                )
        keep_alive(x)
        x = out
    return x
