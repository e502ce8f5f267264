"""Plain QR/SVD algorithms as a user would write them, with nothing from ttref. The mutation test edits this text."""

import numpy as np


def _rank(s, delta):
    tails = np.sqrt(np.cumsum(s[::-1] ** 2))
    return max(1, int(np.sum(tails > delta)))


def _svd(matrix):
    return np.linalg.svd(matrix, full_matrices=False)


def from_dense(array, rtol):
    delta = rtol * np.linalg.norm(array) / np.sqrt(max(array.ndim - 1, 1))
    cores, rest = [], array.reshape(1, -1) * 1.0
    for size in array.shape[:-1]:
        u, s, vh = _svd(rest.reshape(len(rest) * size, -1))
        rank = _rank(s, delta)
        cores.append(u[:, :rank].reshape(-1, size, rank))
        rest = s[:rank, None] * vh[:rank]
    return [*cores, rest[..., None]]


def to_dense(x):
    full = np.ones(1)
    for core in x:
        full = np.tensordot(full, core, 1)
    return full[..., 0]


def entries(x, index):
    rows = np.ones((len(index), 1))
    for core, i in zip(x, index.T):
        rows = np.einsum("mr,rms->ms", rows, core[:, i])
    return rows[:, 0]


def orthogonalize(x, center):
    x = list(x)
    for n in range(center):
        q, r = np.linalg.qr(x[n].reshape(-1, x[n].shape[2]))
        x[n], x[n + 1] = q.reshape(*x[n].shape[:2], -1), np.tensordot(r, x[n + 1], 1)
    for n in range(len(x) - 1, center, -1):
        q, r = np.linalg.qr(x[n].reshape(len(x[n]), -1).T)
        x[n - 1], x[n] = x[n - 1] @ r.T, q.T.reshape(-1, *x[n].shape[1:])
    return x


def norm(x):
    return np.linalg.norm(orthogonalize(x, 0)[0])


def vdot(x, y):
    e = np.ones((1, 1))
    for a, b in zip(x, y):
        e = np.tensordot(a.conj(), np.tensordot(e, b, 1), ([0, 1], [0, 1]))
    return e.item()


def add(x, y):
    if len(x) == 1:
        return [x[0] + y[0]]
    cores = []
    for a, b in zip(x, y):
        core = np.zeros((len(a) + len(b), a.shape[1], a.shape[2] + b.shape[2]), np.result_type(a, b))
        core[: len(a), :, : a.shape[2]], core[len(a) :, :, a.shape[2] :] = a, b
        cores.append(core)
    return [cores[0].sum(0, keepdims=True), *cores[1:-1], cores[-1].sum(2, keepdims=True)]


def _corewise(subscripts, x, y):
    cores = [np.einsum(subscripts, a, b) for a, b in zip(x, y)]
    return [core.reshape(core.shape[0] * core.shape[1], *core.shape[2:-2], -1) for core in cores]


def hadamard(x, y):
    return _corewise("piq,ris->priqs", x, y)


def matvec(A, x):
    return _corewise("pijq,rjs->priqs", A, x)


def matmat(A, B):
    return _corewise("pijq,rjks->prikqs", A, B)


def round(x, rtol):
    x = orthogonalize(x, 0)
    delta = rtol * np.linalg.norm(x[0]) / np.sqrt(max(len(x) - 1, 1))
    for n in range(len(x) - 1):
        u, s, vh = _svd(x[n].reshape(-1, x[n].shape[2]))
        keep = _rank(s, delta)
        x[n] = u[:, :keep].reshape(*x[n].shape[:2], keep)
        x[n + 1] = np.tensordot(s[:keep, None] * vh[:keep], x[n + 1], 1)
    return x


def cross(f, shape, rtol):
    return from_dense(f(np.indices(shape).reshape(len(shape), -1).T).reshape(shape), rtol)


def _matrix(A):
    full = to_dense(A).transpose(*range(0, 2 * len(A), 2), *range(1, 2 * len(A), 2))
    return full.reshape(np.prod([core.shape[1] for core in A]), -1)


def _train(vector, A, axis=2, rtol=1e-15):
    return from_dense(vector.reshape([core.shape[axis] for core in A]), rtol)


def solve(A, b, rtol):
    return _train(np.linalg.solve(_matrix(A), to_dense(b).ravel()), A)


def lstsq(A, b, rtol):
    a, y = _matrix(A), to_dense(b).ravel()
    return _train(np.linalg.solve(a.conj().T @ a, a.conj().T @ y), A)


def eigsh(A, k, rtol):
    values, vectors = np.linalg.eigh(_matrix(A))
    return values[:k], [_train(vector, A) for vector in vectors.T[:k]]


def svds(A, k, rtol):
    left, values, right = np.linalg.svd(_matrix(A))
    return values[:k], [_train(u, A, 1) for u in left.T[:k]], [_train(v.conj(), A) for v in right[:k]]
