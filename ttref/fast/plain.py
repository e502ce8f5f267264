"""The plain route, `method="svd"`: LAPACK's QR and SVD, one bond after another."""

import math

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from ttref.fast.checks import Accuracy
from ttref.fast.packed import Packed, ldexp, magnitude, mirror, pack
from ttref.fast.threads import serial_blas
from ttref.kernels.reveal import NOISE


def svd(matrix: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    try:
        return scipy.linalg.svd(matrix, full_matrices=False, check_finite=False)
    except np.linalg.LinAlgError:  # divide and conquer does not always converge
        return scipy.linalg.svd(matrix, full_matrices=False, check_finite=False, lapack_driver="gesvd")


def truncate(matrix: NDArray, tolerance2: float, max_rank: int) -> tuple[NDArray, NDArray, float]:
    """matrix ~ L Q with orthonormal rows in Q, and the squared error."""
    u, s, vh = svd(matrix)
    tails = np.append(np.cumsum(s[::-1] ** 2)[::-1], 0.0)
    rank = min(max(int((tails > tolerance2).sum()), 1), max_rank)
    return u[:, :rank] * s[:rank], vh[:rank], float(tails[rank])


def _left_orthogonalize(cores: list[NDArray], count: int) -> int:
    """Make the first `count` cores left-orthogonal, in place. Returns the power of two taken out."""
    exponent = 0
    for n in range(count):
        q, r = np.linalg.qr(cores[n].reshape(-1, cores[n].shape[2]))
        power = math.frexp(magnitude(r).max())[1]
        cores[n], cores[n + 1] = q.reshape(*cores[n].shape[:2], -1), np.tensordot(ldexp(r, -power), cores[n + 1], 1)
        exponent += power
    return exponent


@serial_blas()  # NumPy and SciPy each bring a thread pool, and the two fight
def orthogonalize(x: Packed, center: int) -> Packed:
    cores = x.cores()
    exponent = x.exponent + _left_orthogonalize(cores, center)
    cores = mirror(cores)
    exponent += _left_orthogonalize(cores, len(cores) - 1 - center)
    return pack(mirror(cores), exponent)


@serial_blas()
def round_packed(x: Packed, accuracy: Accuracy) -> tuple[Packed, float]:
    x = orthogonalize(x, len(x.layout) - 1)
    cores = x.cores()
    norm2, error2 = float(np.linalg.norm(cores[-1])) ** 2, 0.0
    for n in range(len(cores) - 1, 0, -1):
        share2 = max((accuracy.rtol**2 * norm2 - error2) / n, NOISE**2 * norm2)
        lower, q, dropped2 = truncate(cores[n].reshape(len(cores[n]), -1), share2, accuracy.max_rank)
        cores[n - 1], cores[n] = cores[n - 1] @ lower, q.reshape(-1, *cores[n].shape[1:])
        error2 += dropped2
    return (pack(cores, x.exponent), math.sqrt(error2 / norm2)) if norm2 else (zeros_like(x), 0.0)


def zeros_like(x: Packed) -> Packed:
    return pack([np.zeros((1, size, 1), x.data.dtype) for size in x.layout[:, 2]])
