"""ttref itself, with default settings."""

from typing import Any

import numpy as np

import ttref
from ttref.verify.adapters import Train

NOTES = "Its `cross` reads all of a tensor as small as `cross/spike`; in a large one it would miss the spike too."


def to_library(cores: Train) -> Any:
    return (ttref.TT if cores[0].ndim == 3 else ttref.TTMatrix)(cores)


def from_library(train: Any) -> Train:
    return list(train.cores)


_in, _out = to_library, from_library


def from_dense(array: np.ndarray, rtol: float) -> Train:
    return _out(ttref.TT.from_dense(array, rtol=rtol))


def to_dense(x: Train) -> np.ndarray:
    return _in(x).to_dense()


def entries(x: Train, index: np.ndarray) -> np.ndarray:
    return _in(x).entries(index)


def norm(x: Train) -> float:
    return _in(x).norm()


def vdot(x: Train, y: Train) -> complex:
    return ttref.vdot(_in(x), _in(y))


def add(x: Train, y: Train) -> Train:
    return _out(_in(x) + _in(y))


def hadamard(x: Train, y: Train) -> Train:
    return _out(_in(x) * _in(y))


def matvec(A: Train, x: Train) -> Train:
    return _out(_in(A) @ _in(x))


matmat = matvec


def orthogonalize(x: Train, center: int) -> Train:
    return _out(_in(x).orthogonalize(center))


def round(x: Train, rtol: float) -> Train:
    return _out(_in(x).round(rtol=rtol))


def cross(f: Any, shape: tuple[int, ...], rtol: float) -> Train:
    return _out(ttref.cross(f, shape, rtol=rtol).x)


def solve(A: Train, b: Train, rtol: float) -> Train:
    return _out(ttref.solve(_in(A), _in(b), rtol=rtol).x)


def lstsq(A: Train, b: Train, rtol: float) -> Train:
    return _out(ttref.lstsq(_in(A), _in(b), rtol=rtol).x)


def eigsh(A: Train, k: int, rtol: float) -> tuple[np.ndarray, list[Train]]:
    result = ttref.eigsh(_in(A), k, rtol=rtol)
    return result.values, list(map(_out, result.vectors))


def svds(A: Train, k: int, rtol: float) -> tuple[np.ndarray, list[Train], list[Train]]:
    result = ttref.svds(_in(A), k, rtol=rtol)
    return result.s, list(map(_out, result.u)), list(map(_out, result.v))
