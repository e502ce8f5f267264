"""Cases for the exact operations."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ttref import reference as ref
from ttref.verify.case import Case, Size
from ttref.verify.catalogue.kinds import EVEN, KINDS, UNEVEN, Kind, ones, train
from ttref.verify.inputs import Train, as_matrix, rotated, scaled


def _index(size: Size, count: int = 40) -> np.ndarray:
    """Random indices, with the first and the last entry, and a repeat."""
    random = np.random.default_rng(0).integers(0, size.shape, (count, len(size.shape)))
    return np.vstack([random, np.subtract(size.shape, 1), 0 * random[0], random[0]])


def _partner(kind: Kind, size: Size) -> Train:
    """A second operand of another rank. Two long random trains would be orthogonal, so there it is a near copy."""
    if len(size.shape) > 20:
        return [a + 1e-3 * b for a, b in zip(kind.make(size, 0), kind.make(size, 1))]
    if kind.level == "hard":
        return scaled(train(size, seed=1), 1 / kind.scale)
    return kind.make(size._replace(rank=size.rank - 1 if 1 < size.rank < 10 else min(size.rank, 2)), 1)


def _operator(kind: Kind, size: Size, rows: Any, seed: int = 2) -> Train:
    return as_matrix(kind.make(Size(tuple(np.multiply(rows, size.shape)), min(size.rank + 1, 3)), seed), rows)


def _other_sizes(size: Size, turn: int) -> tuple[int, ...]:
    return tuple(np.roll(np.minimum(size.shape, 8), turn).tolist())


def _operand_of_a_product(kind: Kind, size: Size) -> Train:
    return _operator(KINDS["even"] if kind.level == "hard" else kind, size, _other_sizes(size, 1))


def _matrices(kind: Kind, size: Size) -> tuple:
    B = _operator(kind, size._replace(shape=_other_sizes(size, 2)), size.shape, 3)
    return _operand_of_a_product(kind, size), B


_ARGUMENTS: dict[str, Callable[[Kind, Size], tuple]] = {
    "to_dense": lambda kind, size: (kind.make(size, 0),),
    "entries": lambda kind, size: (kind.make(size, 0), _index(size)),
    "norm": lambda kind, size: (kind.make(size, 0),),
    "vdot": lambda kind, size: (kind.make(size, 0), _partner(kind, size)),
    "add": lambda kind, size: (kind.make(size, 0), _partner(kind._replace(level="basic"), size)),
    "hadamard": lambda kind, size: (kind.make(size, 0), _partner(kind, size)),
    "matvec": lambda kind, size: (_operand_of_a_product(kind, size), kind.make(size, 0)),
    "matmat": _matrices,
    "orthogonalize": lambda kind, size: (kind.make(size, 0), len(size.shape) // 2),
}


def _mixed(function: str, complex_at: int, size: Size) -> tuple:
    real, imaginary = (_ARGUMENTS[function](KINDS[name], size) for name in ("even", "complex"))
    return (imaginary[0], real[1]) if complex_at == 0 else (real[0], imaginary[1])


def _difference(gap: float, seed: int, size: Size) -> tuple:
    """x minus a near copy in another gauge."""
    x = train(size, seed=seed)
    return (ref.add(x, scaled(rotated(np.random.default_rng(seed), x), -1 - gap)),)


def _spoiled(entry: float, size: Size) -> tuple:
    x = train(size)
    x[len(x) // 2][0, 0, 0] = entry
    return (x,)


def _late_complex(size: Size) -> Train:
    return [*train(size)[:-1], train(size, dtype=complex)[-1]]


def _bad_input() -> Iterator[Case]:
    yield Case("norm", "nan", partial(_spoiled, np.nan), EVEN, expects="a refusal")
    refusal = partial(Case, level="hard", expects="a refusal")
    yield refusal("norm", "infinity", partial(_spoiled, np.inf), EVEN)
    indices = {
        "too-large": [3, 0, 0, 0],
        "too-negative": [0, -4, 0, 0],
        "fraction": [1.7, 0, 0, 0],
        "too-many": [0] * 5,
    }
    for label, index in indices.items():
        yield refusal("entries", f"index-{label}", partial(lambda at, _: (train(EVEN), np.array([at])), index))
    for function in ("add", "vdot", "hadamard"):
        yield refusal(function, "mismatched-shapes", lambda _: (train(EVEN), train(Size((3, 3, 2, 3), 3))))


def cases() -> Iterator[Case]:
    for function, arguments in _ARGUMENTS.items():
        for label, kind in KINDS.items():
            if function != "to_dense" or kind.is_small:
                case = Case(function, label, partial(arguments, kind), kind.size, kind.level)
                yield case if kind.shrinks else replace(case, build=partial(_fixed, case), size=None)
    for function in ("vdot", "add", "hadamard", "matvec", "matmat"):
        yield Case(function, "complex-with-real", partial(_mixed, function, 0), EVEN)
        yield Case(function, "real-with-complex", partial(_mixed, function, 1), EVEN)
    for function in ("vdot", "add", "hadamard"):
        yield Case(function, "with-itself", lambda size: (train(size, dtype=float),) * 2, EVEN)
    yield Case("vdot", "negative", lambda size: (train(size), scaled(train(size), -2)), EVEN)
    yield Case("add", "zero-and-x", lambda size: (train(size, "zero"), train(size)), EVEN)
    yield Case("add", "small-term", lambda size: (train(size), scaled(train(size, seed=1), 1e-11)), EVEN)
    yield Case("to_dense", "last-core-complex", lambda size: (_late_complex(size),), EVEN)
    yield Case("entries", "one-index", lambda size: (train(size), _index(size)[:1]), EVEN)
    yield Case("entries", "many-indices", lambda size: (train(size), _index(size, 5000)), EVEN)
    yield Case("entries", "int32", lambda size: (train(size), _index(size).astype(np.int32)), UNEVEN)
    for seed in range(3):
        yield Case("norm", f"near-cancellation-{seed}", partial(_difference, 1e-10, seed), Size((3,) * 6, 3))
        yield Case("norm", f"cancellation-{seed}", partial(_difference, 0.0, seed), Size((3,) * 6, 3))
    yield Case("norm", "66-integer-cores", lambda size: (ones(size, 1),), Size((2,) * 66, 1), "hard")
    yield Case("norm", "2000-ones", lambda size: (ones(size),), Size((2,) * 2000, 1), "hard")
    yield Case("orthogonalize", "integer-ones", lambda size: (ones(size, 1), 0), Size((2, 2, 2), 1))
    for label in ("even", "complex", "redundant"):
        for place, center in (("first", 0), ("last", -1)):
            yield Case("orthogonalize", f"{label}-{place}", partial(_centred, KINDS[label], center), KINDS[label].size)
    for center in (0, -1):
        kind = Kind(Size((4,) * 5, 4), lambda size, seed: train(size, "graded, rotated"))
        yield Case("orthogonalize", f"ill-conditioned-{-center}", partial(_centred, kind, center), kind.size)
    yield from _bad_input()


def _fixed(case: Case, _: None) -> tuple:
    return case.build(case.size)


def _centred(kind: Kind, center: int, size: Size) -> tuple:
    return kind.make(size, 0), center % len(size.shape)
