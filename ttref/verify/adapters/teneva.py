"""teneva. A train is a plain list of cores; operators are 2 x 2 QTT, with the fastest digit first."""

from functools import partial
from typing import Any

import numpy as np
import teneva

from ttref.verify.adapters import Train, decline_if, real_only

NOTES = """`from_dense` is `svd(array, 0)` and then `truncate`, since the tolerance of `svd` is not relative. `truncate`
uses Gram matrices by default; `teneva:svd` turns that off. Its opt-in `use_stab` would pass some hard cases."""


def to_library(cores: Train) -> Train:
    real_only(*cores)
    if cores[0].ndim == 3:
        return cores
    decline_if(any(core.shape[1:3] != (2, 2) for core in cores), "its operators have only 2 x 2 modes")
    return [core.T.reshape(core.shape[3], 4, -1) for core in cores[::-1]]


def from_library(train: Train, operator: bool = False) -> Train:
    return [core.reshape(len(core), 2, 2, -1).T for core in train[::-1]] if operator else list(train)


_in = to_library


def from_dense(array: np.ndarray, rtol: float, is_eigh: bool = True) -> Train:
    real_only(array)
    return teneva.truncate(teneva.svd(array, 0), rtol, is_eigh=is_eigh)


def to_dense(x: Train) -> np.ndarray:
    return teneva.full(_in(x))


def entries(x: Train, index: np.ndarray) -> np.ndarray:
    return teneva.get_many(_in(x), index)


def norm(x: Train) -> float:
    return teneva.norm(_in(x))


def vdot(x: Train, y: Train) -> float:
    return teneva.mul_scalar(_in(x), _in(y))


def add(x: Train, y: Train) -> Train:
    return teneva.add(_in(x), _in(y))


def hadamard(x: Train, y: Train) -> Train:
    return teneva.mul(_in(x), _in(y))


def orthogonalize(x: Train, center: int) -> Train:
    return teneva.orthogonalize(_in(x), center)


def round(x: Train, rtol: float, is_eigh: bool = True) -> Train:
    return teneva.truncate(_in(x), rtol, is_eigh=is_eigh)


def cross(f: Any, shape: tuple[int, ...], rtol: float) -> Train:
    real_only(f(np.zeros((1, len(shape)), int)))
    return teneva.cross(f, teneva.rand(shape, 2, seed=0), e=rtol, nswp=30, dr_min=1, dr_max=3)


VARIANTS = {"svd": {"round": partial(round, is_eigh=False)}}
