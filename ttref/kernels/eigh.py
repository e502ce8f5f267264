"""The Hermitian eigenproblem through LAPACK, with a second driver for when the fast one fails."""

import numpy as np
from numpy.typing import NDArray

from ttref.kernels.fortran import fortran
from ttref.kernels.jit import kernel
from ttref.kernels.rows import copy_row

_VECTORS, _LOWER = ord("V"), ord("L")


@kernel
def eigh(g: NDArray) -> tuple[NDArray, NDArray]:
    """Ascending eigenvalues w and rows V, with G = V^H diag(w) V."""
    n = len(g)
    size = 2 * n * n + 70 * n + 1
    v, values, work = np.empty((n, n), g.dtype), np.empty(n), np.empty(size, g.dtype)
    reals, integers, info = np.empty(size), np.empty(5 * n + 3, np.int64), np.zeros(1, np.int64)
    for divide_and_conquer in (True, False):
        for i in range(n):
            copy_row(g, i, 1.0, v, i)
        if divide_and_conquer and g.itemsize == 8:
            fortran("dsyevd", "dsyevd", (_VECTORS, _LOWER, n, v, n, values, work, size, integers, 5 * n + 3, info))
        elif divide_and_conquer:
            spaces = (work, size, reals, size, integers, 5 * n + 3, info)
            fortran("zheevd", "zheevd", (_VECTORS, _LOWER, n, v, n, values) + spaces)  # noqa: RUF005
        elif g.itemsize == 8:
            fortran("dsyev", "dsyev", (_VECTORS, _LOWER, n, v, n, values, work, size, info))
        else:
            fortran("zheev", "zheev", (_VECTORS, _LOWER, n, v, n, values, work, size, reals, info))
        if info[0] == 0:
            return values, v
    raise np.linalg.LinAlgError("neither LAPACK driver found the eigenvalues")
