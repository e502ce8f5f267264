"""One grader for each adapter function. Each raises `Wrong`, and none depends on the gauge of the answer."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ttref import reference as ref
from ttref.reference.trains import Cores
from ttref.verify.structure import Wrong, as_array, as_list, as_train

__all__ = ["GRADERS", "Wrong"]

# Iterations and samples only estimate their error, so they may exceed rtol by this factor.
ITERATIVE_SLACK = 10


def rounding(order: int) -> float:
    """The relative error that rounding may cause."""
    return 1e-13 * (1 + order / 10)


def _modes(G: Cores, axis: int = 1) -> list[int]:
    return [core.shape[axis] for core in G]


def _ranks(G: Cores) -> list[int]:
    return [len(core) for core in G[1:]]


def _norm(array: Any) -> float:
    return float(np.hypot.reduce(np.abs(array), axis=None))


def _power(exponent: float) -> float:
    return 2.0 ** min(exponent, 1000)


def _bound(check: str, what: str, error: float, size: float, allowed: float, got: str = "") -> None:
    """Require error <= allowed * size, in a way that NaN fails."""
    if not error <= allowed * size:
        relative = error / size if size else math.inf
        expected = f"{what} of at most {allowed:.3g}" if size else "exactly zero"
        raise Wrong(check, expected, (f"{relative:.3g}" if size else f"{error:.3g}") + got, relative, allowed)


def _same_values(got: Any, exact: Any, size: float, allowed: float, check: str = "value") -> None:
    got = as_array(got, np.shape(exact))
    worst = np.unravel_index(np.argmax(np.abs(got - exact)), got.shape)
    place = f" at {list(map(int, worst))}" if worst else ""
    shown = f" ({got[worst]:.12g} where {np.asarray(exact)[worst]:.12g} is right{place})"
    _bound(check, "a relative error", _norm(got - exact), size, allowed, shown)


def _same_train(got: Any, exact: Cores, rtol: float = 0.0) -> list[np.ndarray]:
    got = as_train(got, *zip(*(core.shape[1:-1] for core in exact)))
    error, norm, size = ref.log2_distance(got, exact), ref.log2_norm(exact), ref.log2_magnitude(exact)
    if size == -math.inf:
        _bound("value", "", _power(error), 0.0, 0.0)
    else:
        unit = norm if norm > size - 40 else size  # if all but noise cancels, only the parts have a size
        allowed = rtol * _power(norm - unit) * (1 + 1e-6) + rounding(len(exact)) * _power(size - unit)
        _bound("error bound" if rtol else "value", "a relative error", _power(error - unit), 1.0, allowed)
    return got


def _compressed(got: Cores, tight: Cores) -> None:
    if any(made > needed for made, needed in zip(_ranks(got), _ranks(tight))):
        shown = [", ".join(map(str, _ranks(G)[:12])) + ", ..." * (len(G) > 13) for G in (tight, got)]
        raise Wrong("ranks", f"ranks of at most {shown[0]}", shown[1])


def _tighter(rtol: float, order: int) -> float:
    """A tolerance that no reasonable sharing of rtol among the bonds falls below."""
    return rtol / (4 * math.sqrt(order))


def grade_from_dense(answer: Any, array: np.ndarray, rtol: float) -> None:
    got, allowed = as_train(answer, array.shape), rtol * (1 + 1e-6) + rounding(array.ndim)
    _bound("error bound", "a relative error", _norm(ref.to_dense(got) - array), _norm(array), allowed)
    _compressed(got, ref.from_dense(array, rtol=_tighter(rtol, array.ndim)))


def grade_round(answer: Any, x: Cores, rtol: float) -> None:
    got, cancelled = _same_train(answer, x, rtol), ref.log2_magnitude(x) - ref.log2_norm(x)
    if not rounding(len(x)) * _power(cancelled) > 2 * rtol:  # else noise cannot be told from rank
        _compressed(got, ref.round(ref.normalized(x)[0], rtol=_tighter(rtol, len(x))))


def grade_to_dense(answer: Any, x: Cores) -> None:
    _same_values(answer, ref.to_dense([1.0 * core for core in x]), _power(ref.log2_magnitude(x)), rounding(len(x)))


def grade_entries(answer: Any, x: Cores, index: np.ndarray) -> None:
    exact = ref.entries_by_slices(x, index)
    _same_values(answer, exact, _norm(exact), 10 * rounding(len(x)))


def grade_norm(answer: Any, x: Cores) -> None:
    _same_values(answer, 2.0 ** ref.log2_norm(x), 2.0 ** ref.log2_magnitude(x), rounding(len(x)) + 2e-13)


def grade_vdot(answer: Any, x: Cores, y: Cores) -> None:
    value, exponent = ref.scaled_vdot(x, y)
    size = _power(ref.log2_magnitude(x) + ref.log2_magnitude(y))
    _same_values(answer, value * 2.0**exponent, size, rounding(len(x)))


def _exact(operation: Callable[[Cores, Cores], Cores]) -> Callable[..., Any]:
    return lambda answer, *operands: _same_train(answer, operation(*([1.0 * core for core in G] for G in operands)))


def _orthonormal(columns: np.ndarray, what: str, allowed: float) -> None:
    error = _norm(columns.conj().T @ columns - np.eye(columns.shape[1]))
    _bound("orthogonality", f"{what}, with an error", error, 1.0, allowed)


def grade_orthogonalize(answer: Any, x: Cores, center: int) -> None:
    got = _same_train(answer, x)
    for n, core in enumerate(got):
        if n < center:
            _orthonormal(core.reshape(-1, core.shape[-1]), f"a left-orthogonal core {n}", 1e-12)
        if n > center:
            _orthonormal(core.reshape(len(core), -1).T, f"a right-orthogonal core {n}", 1e-12)


def grade_cross(answer: Any, f: Cores, shape: tuple[int, ...], rtol: float) -> None:
    _same_train(answer, f, ITERATIVE_SLACK * rtol)


def _columns(trains: Any, k: int, shape: list[int]) -> np.ndarray:
    return np.stack([ref.to_dense(as_train(x, shape)).ravel() for x in as_list(trains, k, "trains")], axis=1)


def grade_solve(answer: Any, A: Cores, b: Cores, rtol: float) -> None:
    x, y = _columns([answer], 1, _modes(A, 2))[:, 0], ref.to_dense(b).ravel()
    _bound("residual", "||b - Ax|| / ||b||", _norm(y - ref.to_dense(A) @ x), _norm(y), ITERATIVE_SLACK * rtol)


def grade_lstsq(answer: Any, A: Cores, b: Cores, rtol: float) -> None:
    x, y, M = _columns([answer], 1, _modes(A, 2))[:, 0], ref.to_dense(b).ravel(), ref.to_dense(A)
    adjoint = M.conj().T / _norm(M)
    what = "||A^H (b - Ax)|| / ||A^H b||"
    _bound("residual", what, _norm(adjoint @ (y - M @ x)), _norm(adjoint @ y), ITERATIVE_SLACK * rtol)


def _spectral_size(M: np.ndarray, values: np.ndarray, allowed: float) -> float:
    """What a residual is relative to. One at the rounding level of the matrix always passes."""
    return _norm(values) + rounding(0) * float(np.abs(M).sum(axis=1).max()) / allowed


def grade_eigsh(answer: Any, A: Cores, k: int, rtol: float) -> None:
    values, vectors = as_list(answer, 2, "items: values and vectors")
    values, X, M = as_array(values, (k,), "the values"), _columns(vectors, k, _modes(A)), ref.to_dense(A)
    allowed = ITERATIVE_SLACK * rtol
    size = _spectral_size(M, values, allowed)
    _orthonormal(X, "orthonormal eigenvectors", allowed)
    _bound("residual", "||AX - XΛ|| / ||Λ||", _norm(M @ X - X * values), size, allowed)
    _same_values(np.sort(values), np.linalg.eigvalsh(M)[:k], size, allowed, "extreme values")


def grade_svds(answer: Any, A: Cores, k: int, rtol: float) -> None:
    s, left, right = as_list(answer, 3, "items: values, left and right vectors")
    s, U, V = as_array(s, (k,), "the values"), _columns(left, k, _modes(A)), _columns(right, k, _modes(A, 2))
    M, allowed = ref.to_dense(A), ITERATIVE_SLACK * rtol
    size = _spectral_size(M, s, allowed)
    _orthonormal(U, "orthonormal left vectors", allowed)
    _orthonormal(V, "orthonormal right vectors", allowed)
    _bound("residual", "||AV - UΣ|| / ||Σ||", _norm(M @ V - U * s), size, allowed)
    _bound("residual", "||A^H U - VΣ|| / ||Σ||", _norm(M.conj().T @ U - V * s), size, allowed)
    _same_values(np.sort(s)[::-1], ref.svds(M, k)[0], size, allowed, "extreme values")


GRADERS: dict[str, Callable[..., Any]] = {
    "from_dense": grade_from_dense,
    "to_dense": grade_to_dense,
    "entries": grade_entries,
    "norm": grade_norm,
    "vdot": grade_vdot,
    "add": _exact(ref.add),
    "hadamard": _exact(ref.hadamard),
    "matvec": _exact(ref.matmul),
    "matmat": _exact(ref.matmul),
    "orthogonalize": grade_orthogonalize,
    "round": grade_round,
    "cross": grade_cross,
    "solve": grade_solve,
    "lstsq": grade_lstsq,
    "eigsh": grade_eigsh,
    "svds": grade_svds,
}
