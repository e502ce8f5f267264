"""Ways to write an operator down as a TT-matrix, with no dense step."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ttref.fast.checks import as_finite, as_integer, check_dense_size, check_type
from ttref.fast.trains import TT, TTMatrix


def closed(left: ArrayLike, middle: Iterable[NDArray], right: ArrayLike) -> list[NDArray]:
    """The cores, with a row vector multiplied into the first and a column vector into the last."""
    cores = list(middle)
    cores[0] = np.tensordot(np.asarray(left), cores[0], 1)[None]
    cores[-1] = (cores[-1] @ np.asarray(right))[..., None]
    return cores


def _each(value: Any, count: int, name: str) -> list[NDArray]:
    """`count` square matrices, from one or from a list."""
    several = isinstance(value, Sequence | np.ndarray) and (len(value) == 0 or np.ndim(value[0]) == 2)
    matrices = [as_finite(matrix, name) for matrix in value] if several else [as_finite(value, name)] * count
    if len(matrices) != count or any(matrix.ndim != 2 or len(matrix) != matrix.shape[1] for matrix in matrices):
        raise ValueError(f"{name} must be one square matrix, or a list of {count}")
    return matrices


def local_sum(order: int, onsite: Any = None, neighbors: Sequence[tuple[Any, Any]] = ()) -> TTMatrix:
    """The sum of `onsite` on each mode, and of L ⊗ R on each two neighbouring modes, for each (L, R) in `neighbors`.

    Each matrix may instead be a list, with one for each mode (`onsite`) or each bond (L, R). The rank is
    len(neighbors) + 2. O(N I² P²).

    >>> X, Z = [[0, 1], [1, 0]], [[1, 0], [0, -1]]
    >>> ttref.gallery.local_sum(4, X, [(Z, Z)]).ranks
    (1, 3, 3, 3, 1)
    """
    order, last = as_integer(order, "order", 1), len(neighbors) + 1
    terms = [] if onsite is None else [(n, 0, last, matrix) for n, matrix in enumerate(_each(onsite, order, "onsite"))]
    for p, pair in enumerate(neighbors, 1):
        if len(pair) != 2:
            raise ValueError(f"neighbors[{p - 1}] must be a pair (L, R)")
        for n, (left, right) in enumerate(zip(*(_each(side, order - 1, f"neighbors[{p - 1}]") for side in pair))):
            terms += [(n, 0, p, left), (n + 1, p, last, right)]
    sizes = {n: len(matrix) for n, *_, matrix in terms}
    if not sizes:
        raise ValueError("there are no terms; give onsite, or neighbors and an order of at least 2")
    check_dense_size(sum((size * (last + 1)) ** 2 for size in sizes.values()), "the cores of the operator")
    # The bond says that no term has begun (0), that pair p is half done, or that a term is complete (the last).
    dtype = np.result_type(*{matrix.dtype for *_, matrix in terms})
    cores = [np.zeros((last + 1, sizes[n], sizes[n], last + 1), dtype) for n in range(order)]
    for n, before, after, matrix in terms:
        if len(matrix) != sizes[n]:
            raise ValueError(f"mode {n} is given matrices of sizes {len(matrix)} and {sizes[n]}")
        cores[n][before, :, :, after] = matrix
    for core in cores:
        core[0, :, :, 0] = core[last, :, :, last] = np.eye(core.shape[1])
    return TTMatrix(closed(np.eye(last + 1)[0], cores, np.eye(last + 1)[last]))


def kronecker_sum(*matrices: TTMatrix) -> TTMatrix:
    """A ⊗ I ⊗ ... + I ⊗ B ⊗ ... + ..., with the modes of each matrix in turn. Ranks grow by at most 2. O(N I² P²).

    >>> line = ttref.gallery.qtt_laplacian(5)
    >>> ttref.gallery.kronecker_sum(line, line).shape
    (1024, 1024)
    """
    if not matrices:
        raise ValueError("matrices is empty; give at least one")
    cores = []
    for n, matrix in enumerate(matrices):
        check_type(matrix, TTMatrix, f"matrices[{n}]")
        if matrix.row_shape != matrix.col_shape:
            raise ValueError(f"matrices[{n}] must have equal row_shape and col_shape")
        # The bond: no term has begun, this matrix's own bond, or a term is complete.
        run = [np.pad(core, [(1, 1), (0, 0), (0, 0), (1, 1)]) for core in matrix.cores]
        for core in run:
            core[0, :, :, 0] = core[-1, :, :, -1] = np.eye(core.shape[1])
        run[0] = np.stack([run[0][0] + run[0][1], run[0][2]])
        run[-1] = np.stack([run[-1][..., 0], run[-1][..., 1] + run[-1][..., 2]], axis=-1)
        if n == 0:  # no term is complete yet
            run[1:] = [core[:-1] for core in run[1:]]
            run[:-1] = [core[..., :-1] for core in run[:-1]]
        if n == len(matrices) - 1:  # no term can begin later
            run[1:] = [core[1:] for core in run[1:]]
            run[:-1] = [core[..., 1:] for core in run[:-1]]
        cores += run
    return TTMatrix(closed([1, 0], cores, [0, 1]))


def _carries(q: int, values: Sequence[int]) -> NDArray:
    """[out, i, j, in] -> what is left of the digits' difference i - j after the carries."""
    digits, carries = np.arange(q), np.array(values)
    return digits[:, None, None] - digits[:, None] - carries + q * carries[:, None, None, None]


def tridiagonal(levels: int, lower: complex, diagonal: complex, upper: complex, q: int = 2) -> TTMatrix:
    """The tridiagonal Toeplitz matrix of size q**levels, of rank 3. O(levels q²).

    >>> ttref.gallery.tridiagonal(1, 1, 2, 3).to_dense()
    array([[2., 3.],
           [1., 2.]])
    """
    core = _carries(as_integer(q, "q", 2), [0, 1, -1]) == 0
    bands = as_finite([diagonal, lower, upper], "lower, diagonal or upper")
    return TTMatrix(closed([1.0, 0, 0], [core] * as_integer(levels, "levels", 1), bands))


def toeplitz(generator: TT) -> TTMatrix:
    """T[i, j] = g[n + i - j] for a vector g of length 2n, held with modes (2, q_1, ..., q_L). Ranks double.

    g[0] is not used. O(L q² R²).

    >>> ttref.gallery.toeplitz(ttref.TT.from_dense([[0, 1], [2, 3]])).to_dense().round()
    array([[2., 1.],
           [3., 2.]])
    """
    check_type(generator, TT, "generator")
    if generator.ndim < 2 or generator.shape[0] != 2:
        raise ValueError("generator must have a first mode of size 2, and at least one more")
    (sign, *digits), cores = generator.cores, []
    for core in digits:
        q = core.shape[1]
        is_digit = _carries(q, [0, 1])[..., None] == np.arange(q)
        cores.append(np.einsum("bijcd,rds->brijcs", is_digit, core).reshape(2 * len(core), q, q, -1))
    return TTMatrix(closed(sign[0, ::-1].ravel(), cores, [1, 0]))
