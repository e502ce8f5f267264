"""Cases for the solvers. They are small enough for a dense solver, which grades them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from ttref import reference as ref
from ttref.verify.case import Case, Size
from ttref.verify.catalogue.kinds import EVEN, UNEVEN, ones, train
from ttref.verify.inputs import Train, as_matrix, build_matrix, scaled

_X, _Y, _Z = np.array([[0.0, 1], [1, 0]]), np.array([[0, -1j], [1j, 0]]), np.diag([1.0, -1])
_UP = np.array([[0.0, 1], [0, 0]])


def _product(matrices: Sequence[np.ndarray]) -> Train:
    return [matrix[None, :, :, None].copy() for matrix in matrices]


def _chain(order: int, *terms: Sequence[np.ndarray]) -> Train:
    """The sum of each term, a run of 2 x 2 matrices, at every place where it fits."""
    placed = [[*[np.eye(2)] * n, *term, *[np.eye(2)] * (order - n - len(term))] for term in terms for n in range(order)]
    return ref.round(reduce(ref.add, [_product(row) for row in placed if len(row) == order]))


def _heisenberg(order: int, shift: float = 0.0) -> Train:
    return _chain(order, (_UP / 2, _UP.T), (_UP.T / 2, _UP), (_Z / 4, _Z), (shift / order * np.eye(2),))


def _laplacian(levels: int) -> Train:
    size = 2**levels
    matrix = (2 * np.eye(size) - np.eye(size, k=1) - np.eye(size, k=-1)).reshape([2] * 2 * levels)
    paired = matrix.transpose(np.arange(2 * levels).reshape(2, -1).T.ravel()).reshape([4] * levels)
    return as_matrix(ref.from_dense(paired, rtol=1e-13), [2] * levels)


def _random(rows: Sequence[int], size: Size, dtype: Any) -> Train:
    """A matrix whose largest singular value is 1."""
    A = build_matrix("generic", rows, size.shape, 2, dtype, 3)
    return scaled(A, 1 / np.linalg.norm(ref.to_dense(A), 2))


def _hermitian(size: Size, dtype: Any = float) -> Train:
    A = scaled(_random(size.shape, size, dtype), 0.5)
    return ref.add(A, [core.conj().swapaxes(1, 2) for core in A])


def _shifted(A: Train) -> Train:
    """A + 1.5 I, whose condition number is at most 5."""
    return ref.add(A, scaled(_product([np.eye(*core.shape[1:3]) for core in A]), 1.5))


def _rows(size: Size, more: int = 1) -> tuple[int, ...]:
    return tuple(mode + more * (mode > 1 and n < 4) for n, mode in enumerate(size.shape))


_MATRICES: dict[str, Callable[[Size, Any], Train]] = {
    "solve": lambda size, dtype: _shifted(_hermitian(size, dtype)),
    "lstsq": lambda size, dtype: _shifted(_random(_rows(size), size, dtype)),
    "eigsh": _hermitian,
    "svds": lambda size, dtype: _random(_rows(size), size, dtype),
}


def _problem(function: str, make: Callable[[Size], Train], size: Size, **given: Any) -> tuple:
    A, rtol = make(size), given.get("rtol", 1e-8 if function in ("solve", "lstsq") else 1e-6)
    if function in ("eigsh", "svds"):
        return A, int(min(given.get("k", 1), *ref.to_dense(A).shape)), rtol
    b = train(Size(tuple(core.shape[1] for core in A), 2), dtype=given.get("b_dtype", float), seed=4)
    return A, scaled(b, given.get("b_scale", 1.0)), rtol


def _generic(function: str) -> Iterator[Case]:
    def case(label: str, size: Size = EVEN, dtype: Any = float, scale: float = 1.0, **given: Any) -> Case:
        matrix, scales = given.pop("matrix", _MATRICES[function]), (scale, given.get("b_scale", 1.0))
        build = partial(_problem, function, lambda size: scaled(matrix(size, dtype), scale), **given)
        return Case(function, label, build, size, "hard" if any(0 < s < 1e-99 or s > 1e99 for s in scales) else "basic")

    yield from (case("even"), case("uneven", UNEVEN), case("binary", Size((2,) * 8, 2)))
    yield from (case("order-1", Size((5,), 1)), case("order-2", Size((4, 4), 2)))
    yield from (case("size-1-modes", Size((1, 3, 1, 4), 2)), case("complex", dtype=complex))
    yield case("tight", Size((2,) * 8, 2), rtol=1e-11 if function in ("solve", "lstsq") else 1e-9)
    yield from (case(f"A-times-{scale:.0e}", scale=scale) for scale in (1e-200, 1e-30, 1e-12, 1e30, 1e200))
    if function in ("eigsh", "svds"):
        yield from (case("three", k=3), case("complex-three", dtype=complex, k=3), case("zero", scale=0.0))
    else:
        yield from (case("complex-b", b_dtype=complex), case("all-complex", dtype=complex, b_dtype=complex))
        yield from (case(f"b-times-{scale:.0e}", b_scale=scale) for scale in (0.0, 1e-200, 1e-30, 1e30))
        for label, dtype in (("non-symmetric", float), ("complex-non-symmetric", complex)):
            yield case(label, dtype=dtype, matrix=lambda size, dtype: _shifted(_random(size.shape, size, dtype)))
    if function == "svds":
        yield case("wide", k=2, matrix=lambda size, dtype: _random(_rows(size, -1), size, dtype))


def _bits(order: int, entry: float = 1.0) -> Train:
    return scaled(ones(Size((2,) * order, 1)), entry)


def cases() -> Iterator[Case]:
    for function in _MATRICES:
        yield from _generic(function)
    first = [np.eye(2)[None, 0, :, None]] * 6
    yield Case("solve", "identity", lambda _: (_product([np.eye(3)] * 4), train(EVEN), 1e-8))
    yield Case("solve", "identity-zero-b", lambda _: (_product([np.eye(2)] * 4), _bits(4, 0.0), 1e-8))
    yield Case("solve", "i-times-identity", lambda _: (scaled(_product([np.eye(3)] * 4), 1j), train(EVEN), 1e-8))
    yield Case("solve", "laplacian-64", lambda _: (_laplacian(6), _bits(6), 1e-8))
    yield Case("solve", "laplacian-64-tiny-b", lambda _: (_laplacian(6), _bits(6, 1e-200), 1e-8), level="hard")
    yield Case("solve", "laplacian-1024", lambda _: (_laplacian(10), _bits(10), 1e-8))
    yield Case("solve", "indefinite", lambda _: (_product([_X] * 6), first, 1e-8), expects="either")
    singular = _product([np.diag([1.0, 0])] * 6), _bits(6), 1e-8
    yield Case("solve", "singular", lambda _: singular, level="hard", expects="a refusal")
    yield Case("eigsh", "heisenberg", lambda _: (_heisenberg(8), 1, 1e-6))
    for label, shift in (("triplet", 0.0), ("triplet-at-zero", 0.25 + 0.5**0.5), ("triplet-shifted", 10.0)):
        yield Case("eigsh", label, partial(lambda shift, _: (_heisenberg(4, shift), 4, 1e-6), shift))
    yield Case("eigsh", "positive", lambda _: (_laplacian(5), 2, 1e-6))
    yield Case("eigsh", "complex-chain", lambda _: (_chain(6, (_Z / 4, _Z), (_Y / 2,)), 1, 1e-6))
    yield Case("eigsh", "ising-trap", lambda _: (_chain(8, (-_Z, _Z), (-0.1 * _Z,)), 1, 1e-6), level="advisory")
    hops = (_UP, np.eye(2), _UP.T), (_UP.T, np.eye(2), _UP)
    yield Case("eigsh", "hopping", lambda _: (_chain(8, *hops), 1, 1e-6), level="advisory")
    yield Case("svds", "repeated", lambda _: (_product([np.diag([1.0, -0.5]) @ _X] * 4), 5, 1e-6))
