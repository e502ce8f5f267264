"""SeeMPS. Its constructors normalise by default, which is turned off here."""

from typing import Any

import numpy as np
from seemps import state
from seemps.operators import MPO
from seemps.optimization import dmrg

from ttref.verify.adapters import Train, guess, promoted, squared_cutoff, two_site_ground_state

NOTES = """`round` is `simplify`, and `eigsh` is `dmrg`. `orthogonalize` uses `NO_TRUNCATION`; `seemps:default` uses the
default strategy, which also cuts. Integers are given as floats."""


def to_library(cores: Train) -> Any:
    return (state.MPS if cores[0].ndim == 3 else MPO)(*promoted(cores))


def from_library(train: Any) -> Train:
    return [np.asarray(core) for core in train]


_in, _out = to_library, from_library


def _strategy(rtol: float, order: int) -> Any:
    return state.DEFAULT_STRATEGY.replace(tolerance=squared_cutoff(rtol, order), normalize=False)


def from_dense(array: np.ndarray, rtol: float) -> Train:
    return _out(state.MPS.from_tensor(array * 1.0, _strategy(rtol, array.ndim), normalize=False))


def to_dense(x: Train) -> np.ndarray:
    return _in(x).to_vector().reshape([core.shape[1] for core in x])


def norm(x: Train) -> float:
    return _in(x).norm()


def vdot(x: Train, y: Train) -> complex:
    return state.scprod(_in(x), _in(y))


def add(x: Train, y: Train) -> Train:
    return _out((_in(x) + _in(y)).join())


def hadamard(x: Train, y: Train) -> Train:
    return _out(_in(x) * _in(y))


def matvec(A: Train, x: Train) -> Train:
    return _out(_in(A).apply(_in(x), simplify=False))


def orthogonalize(x: Train, center: int) -> Train:
    return _out(state.CanonicalMPS(_in(x), center, normalize=False, strategy=state.NO_TRUNCATION))


def round(x: Train, rtol: float) -> Train:
    return _out(state.simplify(_in(x), _strategy(rtol, len(x))))


def eigsh(A: Train, k: int, rtol: float) -> tuple[list[float], list[Train]]:
    two_site_ground_state(A, k)
    start = state.CanonicalMPS(_in(guess(A)), 0, normalize=True)
    result = dmrg(_in(A), start, tol=rtol**2, strategy=_strategy(rtol, len(A)).replace(normalize=True))
    return [result.energy], [_out(result.state)]


VARIANTS = {"default": {"orthogonalize": lambda x, center: _out(state.CanonicalMPS(_in(x), center, normalize=False))}}
