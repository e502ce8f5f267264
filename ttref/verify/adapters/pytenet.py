"""PyTeNet, with all quantum numbers zero. Its in-place methods normalise, and return the factor."""

from typing import Any

import numpy as np
import pytenet

from ttref.verify.adapters import Train, decline_if, guess, squared_cutoff, two_site_ground_state

NOTES = """All modes must have one size. `orthogonalize` has only the two ends as centres. `eigsh` is `dmrg_twosite`,
from a real start."""


def _one_size(sizes: Any) -> int:
    decline_if(len(distinct := set(sizes)) > 1, "all modes must have one size")
    return distinct.pop()


def to_library(cores: Train) -> Any:
    site = np.zeros(_one_size(size for core in cores for size in core.shape[1:-1]), int)
    bonds = [np.zeros(rank, int) for rank in (*map(len, cores), 1)]
    train = (pytenet.MPS if cores[0].ndim == 3 else pytenet.MPO)(site, bonds, fill="postpone")
    train.a = list(cores)
    return train


def from_library(train: Any, factor: float = 1.0) -> Train:
    return [factor * train.a[0], *train.a[1:]]


_in, _out = to_library, from_library


def _copy(x: Train) -> Any:
    return _in([core.copy() for core in x])


def from_dense(array: np.ndarray, rtol: float) -> Train:
    cutoff = squared_cutoff(rtol, array.ndim)
    return _out(pytenet.MPS.from_vector(_one_size(array.shape), array.ndim, array.ravel(), cutoff))


def to_dense(x: Train) -> np.ndarray:
    return _in(x).to_vector().reshape([core.shape[1] for core in x])


def norm(x: Train) -> float:
    return pytenet.mps_norm(_in(x))


def vdot(x: Train, y: Train) -> complex:
    return pytenet.mps_vdot(_in(x), _in(y))


def add(x: Train, y: Train) -> Train:
    return _out(_in(x) + _in(y))


def matvec(A: Train, x: Train) -> Train:
    return _out(pytenet.apply_mpo(_in(A), _in(x)))


def matmat(A: Train, B: Train) -> Train:
    return _out(_in(A) @ _in(B))


def orthogonalize(x: Train, center: int) -> Train:
    decline_if(0 < center < len(x) - 1, "the centre must be an end")
    train = _copy(x)
    factor = train.orthonormalize("left" if center else "right")
    return [factor * core if n == center else core for n, core in enumerate(train.a)]


def round(x: Train, rtol: float) -> Train:
    train = _copy(x)
    size, kept = train.compress(squared_cutoff(rtol, len(x)))
    return _out(train, size * kept)


def eigsh(A: Train, k: int, rtol: float) -> tuple[list[float], list[Train]]:
    two_site_ground_state(A, k)
    H, psi = _in(A), _in(guess(A))
    energies = pytenet.dmrg_twosite(H, psi, 6, tol_split=squared_cutoff(rtol, len(A)))
    return [energies[-1]], [_out(psi)]
