"""Every operation on trains beside its dense meaning, so that one awkward input can go through them all.

Each takes tensors `x` and `y` and a square matrix `A` on their modes: first as trains, then as arrays.
"""

import numpy as np
import pytest
from oracles import METHODS, assert_close, dense, frobenius

import ttref
from ttref import TT, TTMatrix
from ttref.verify.inputs import build, build_matrix

RTOL = 1e-14


def every_index(shape):
    return np.array(list(np.ndindex(*shape)))


def through_frame(x, y, A):
    n = x.ndim // 2
    return dense(ttref.frame(x, n).cores) @ x.cores[n].ravel()


def through_projection(x, y, A):
    n = x.ndim // 2
    return np.vdot(y.cores[n], ttref.project(A, x, n, left=y) @ x.cores[n].ravel())


def times(A, x):
    return (A @ x.ravel()).reshape(x.shape)


def compressions(method):
    options = {"rtol": RTOL, "method": method}
    return {
        "from_dense": (lambda x, y, A: TT.from_dense(dense(x.cores), **options), lambda x, y, A: x),
        "matrix from_dense": (
            lambda x, y, A: TTMatrix.from_dense(dense(A.cores), A.row_shape, A.col_shape, **options),
            lambda x, y, A: A,
        ),
        "round": (lambda x, y, A: x.round(**options), lambda x, y, A: x),
        "round a sum": (lambda x, y, A: (x + x).round(**options), lambda x, y, A: 2 * x),
        "matrix round": (lambda x, y, A: A.round(**options), lambda x, y, A: A),
        "hadamard": (lambda x, y, A: ttref.hadamard(x, y, **options), lambda x, y, A: x * y),
        "matmul": (lambda x, y, A: ttref.matmul(A, x, **options), lambda x, y, A: times(A, x)),
        "matrix matmul": (lambda x, y, A: ttref.matmul(A, TTMatrix.diag(y), **options), lambda x, y, A: A * y.ravel()),
    }


def same(expression):
    return expression, expression


COMPRESSIONS = {
    **{f"{name}, {method}": pair for method in METHODS for name, pair in compressions(method).items()},
    "transpose": (lambda x, y, A: x.transpose(list(range(x.ndim))[::-1]), lambda x, y, A: x.T),
}
OPERATIONS = {
    **COMPRESSIONS,
    "x + y": same(lambda x, y, A: x + y),
    "x - y": same(lambda x, y, A: x - y),
    "-x": same(lambda x, y, A: -x),
    "2j * x": same(lambda x, y, A: 2j * x),
    "x / 2": same(lambda x, y, A: x / 2),
    "x * y": same(lambda x, y, A: x * y),
    "conj": same(lambda x, y, A: x.conj()),
    "sum": same(lambda x, y, A: x.sum()),
    "mean": same(lambda x, y, A: x.mean()),
    "full slice": same(lambda x, y, A: x[(slice(None),) * x.ndim]),
    "last entry": same(lambda x, y, A: x[(-1,) * x.ndim]),
    "trace": same(lambda x, y, A: A.trace()),
    "A.T": same(lambda x, y, A: A.T),
    "A.H": (lambda x, y, A: A.H, lambda x, y, A: A.conj().T),
    "diagonal": (lambda x, y, A: A.diagonal(), lambda x, y, A: np.diag(A).reshape(x.shape)),
    "to_dense": (lambda x, y, A: x.to_dense(), lambda x, y, A: x),
    "matrix to_dense": (lambda x, y, A: A.to_dense(), lambda x, y, A: A),
    "entries": (lambda x, y, A: x.entries(every_index(x.shape)), lambda x, y, A: x.ravel()),
    "norm": (lambda x, y, A: x.norm(), lambda x, y, A: frobenius(x)),
    "matrix norm": (lambda x, y, A: A.norm(), lambda x, y, A: frobenius(A)),
    "orthogonalize left": (lambda x, y, A: x.orthogonalize(x.ndim - 1), lambda x, y, A: x),
    "orthogonalize right": (lambda x, y, A: x.orthogonalize(0, method="svd"), lambda x, y, A: x),
    "vdot": (lambda x, y, A: ttref.vdot(x, y), lambda x, y, A: np.vdot(x, y)),
    "A @ x": (lambda x, y, A: A @ x, lambda x, y, A: times(A, x)),
    "A @ B": (lambda x, y, A: A @ TTMatrix.diag(y), lambda x, y, A: A * y.ravel()),
    "kron": (lambda x, y, A: ttref.kron(x, y), lambda x, y, A: np.kron(x, y)),
    "outer": (lambda x, y, A: ttref.outer(x, y), lambda x, y, A: np.multiply.outer(x, y)),
    "frame": (through_frame, lambda x, y, A: x.ravel()),
    "project": (through_projection, lambda x, y, A: np.vdot(y, times(A, x))),
    "quantize": (lambda x, y, A: ttref.quantize(dense(x.cores), rtol=RTOL).to_dense(), lambda x, y, A: x),
}
each_operation = pytest.mark.parametrize("name", OPERATIONS)


def operands(shape=(3, 2, 4), rank=2, dtype=float, structure="generic"):
    return (
        build(structure, shape, rank, dtype),
        build(structure, shape, rank, dtype, seed=1),
        build_matrix(structure, shape, shape, rank, dtype, seed=2),
    )


def run(name, x, y, A):
    return OPERATIONS[name][0](TT(x), TT(y), TTMatrix(A))


def values(result):
    return dense(result.cores) if hasattr(result, "cores") else result


def check(name, x, y, A):
    """Run one operation on lists of cores, compare it with its dense meaning, and return its result."""
    arrays = [dense(cores) for cores in (x, y, A)]
    meaning = OPERATIONS[name][1]
    # Absolute values cannot cancel, except in the one operation that subtracts.
    size = frobenius((OPERATIONS["x + y"][1] if name == "x - y" else meaning)(*map(np.abs, arrays)))
    result = run(name, x, y, A)
    assert_close(values(result), meaning(*arrays), size, steps=2 * len(x))
    return result
