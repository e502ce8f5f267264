"""The work for each adapter function at order N, rank R and mode size q; its dense counterpart; and its true error.

Inputs are plain lists of cores, and errors come from `ttref.reference`, so any adapter is treated alike.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.linalg

from ttref import reference as ref
from ttref.verify.adapter import sampler

from .common import cores, multi_indices

RTOL = 1e-6


class Operation(NamedTuple):
    arguments: Callable  # (N, R, q) -> the adapter function's arguments
    dense: Callable  # those arguments -> the same job on full arrays, as a function and its arguments
    error: Callable | None = None  # (answer, *arguments) -> the relative error


def train(N, R, q, seed=0):
    return cores(N, R, (q,), seed)


def graded(N, R, q):
    """About half of each rank lies below RTOL."""
    return cores(N, R, (q,), decay=1e-8 ** (1 / R))


def operator(N, q):
    """One tridiagonal matrix on each mode, summed and shifted. It is definite, with a condition number below 3."""
    core = np.zeros((2, q, q, 2))
    core[0, :, :, 0] = core[1, :, :, 1] = np.eye(q)
    core[0, :, :, 1] = (np.diag(1 + np.linspace(0, 1, q) ** 0.1) + 0.1 * (np.eye(q, k=1) + np.eye(q, k=-1))) / N
    return [core[:1].copy(), *(core.copy() for _ in range(N - 2)), core[..., 1:].copy()]


def system(N, R, q):
    A = operator(N, q)
    return A, ref.matmul(A, train(N, R, q)), RTOL


def distance(got, exact):
    return 2.0 ** (ref.log2_distance(got, exact) - ref.log2_norm(exact))


def residual(x, A, b, rtol):
    return distance(ref.matmul(A, x), b)


def spectral_error(values, A, pick):
    """The operator's extreme eigenvalue is N times that of its one-mode term."""
    return abs(values[0] / (len(A) * np.linalg.eigvalsh(A[0][0, :, :, 1])[pick]) - 1)


def full(x):
    return ref.to_dense(x) if x[0].ndim == 4 else ref.to_dense(x).ravel()


def on_full(function):
    return lambda *arguments: (function, *(full(x) for x in arguments if isinstance(x, list)))


def all_indices(shape):
    return np.indices(shape).reshape(len(shape), -1).T


OPERATIONS = {
    "from_dense": Operation(
        lambda N, R, q: (ref.to_dense(train(N, R, q)), RTOL),
        lambda array, rtol: (lambda: ref.from_dense(array, rtol=rtol),),
        lambda x, array, rtol: np.linalg.norm(ref.to_dense(x) - array) / np.linalg.norm(array),
    ),
    "to_dense": Operation(lambda N, R, q: (train(N, R, q),), lambda x: (ref.to_dense, x)),
    "entries": Operation(
        lambda N, R, q: (train(N, R, q), multi_indices(N, q, 1000)),
        lambda x, index: (lambda: ref.to_dense(x)[tuple(index.T)],),
    ),
    "norm": Operation(
        lambda N, R, q: (train(N, R, q),),
        on_full(np.linalg.norm),
        lambda norm, x: abs(norm / 2 ** ref.log2_norm(x) - 1),
    ),
    "vdot": Operation(lambda N, R, q: (train(N, R, q), train(N, R, q, 1)), on_full(np.vdot)),
    "add": Operation(lambda N, R, q: (train(N, R, q), train(N, R, q, 1)), on_full(np.add)),
    "hadamard": Operation(lambda N, R, q: (train(N, R, q), train(N, 2, q, 1)), on_full(np.multiply)),
    "matvec": Operation(lambda N, R, q: (operator(N, q), train(N, R, q)), on_full(np.matmul)),
    "matmat": Operation(lambda N, R, q: (operator(N, q), cores(N, R, (q, q))), on_full(np.matmul)),
    "orthogonalize": Operation(
        lambda N, R, q: (train(N, R, q), N - 1),
        lambda x, center: (ref.from_dense, ref.to_dense(x)),
        lambda y, x, center: distance(y, x),
    ),
    "round": Operation(
        lambda N, R, q: (graded(N, R, q), RTOL),
        lambda x, rtol: (lambda array: ref.from_dense(array, rtol=rtol), ref.to_dense(x)),
        lambda y, x, rtol: distance(y, x),
    ),
    "cross": Operation(
        lambda N, R, q: (cosines(N, R, q), (q,) * N, RTOL),
        lambda f, shape, rtol: (lambda: f(all_indices(shape)),),
        lambda x, f, shape, rtol: sampled_error(sampler(x), f, multi_indices(len(shape), shape[0], 1000)),
    ),
    "solve": Operation(system, on_full(np.linalg.solve), residual),
    "lstsq": Operation(system, on_full(lambda A, b: scipy.linalg.lstsq(A, b, lapack_driver="gelsy")), residual),
    "eigsh": Operation(
        lambda N, R, q: (operator(N, q), 1, RTOL),
        on_full(lambda A: scipy.linalg.eigh(A, subset_by_index=(0, 0))),
        lambda found, A, k, rtol: spectral_error(found[0], A, 0),
    ),
    "svds": Operation(
        lambda N, R, q: (operator(N, q), 1, RTOL),
        on_full(np.linalg.svd),
        lambda found, A, k, rtol: spectral_error(found[0], A, -1),
    ),
}


def cosines(N, R, q):
    """A function of rank R: a sum of R / 2 plane waves."""
    frequencies = np.random.default_rng(0).uniform(0, 3, (N, R // 2))
    return lambda index: np.cos(np.asarray(index) @ frequencies).sum(axis=1)


def sampled_error(got, exact, index):
    return np.linalg.norm(got(index) - exact(index)) / np.linalg.norm(exact(index))
