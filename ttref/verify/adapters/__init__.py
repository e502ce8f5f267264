"""Adapters for known libraries. Each also has `to_library` and `from_library`, for vectors and operators.

They call a library as its documentation advises, and decline what it does not claim. `VARIANTS` holds functions that
use another of its algorithms, and `NOTES` says what a reader of its results should know.
"""

from collections.abc import Sequence

import numpy as np

Train = list[np.ndarray]


def decline_if(condition: object, reason: str) -> None:
    if condition:
        raise NotImplementedError(reason)


def real_only(*arrays: np.ndarray) -> None:
    decline_if(any(map(np.iscomplexobj, arrays)), "complex numbers are not claimed")


def promoted(*trains: Sequence[np.ndarray]) -> list[Train]:
    """The trains in one floating type, as PyTorch requires. Cores that have it already are not copied."""
    dtype = np.result_type(float, *(core.dtype for train in trains for core in train))
    return [[np.asarray(core, dtype) for core in train] for train in trains]


def squared_cutoff(rtol: float, order: int) -> float:
    """For libraries that bound the relative squared weight dropped at each bond."""
    return rtol**2 / max(order - 1, 1)


def guess(A: Train, rank: int = 8) -> Train:
    """A real random start for an eigensolver, at ranks that the modes allow."""
    sizes, rng = [core.shape[2] for core in A], np.random.default_rng(0)
    ranks = [int(min(rank, np.prod(sizes[:n]), np.prod(sizes[n:]))) for n in range(len(A) + 1)]
    return [rng.standard_normal(shape) for shape in zip(ranks, sizes, ranks[1:])]


def two_site_ground_state(A: Train, k: int) -> None:
    decline_if(k > 1, "only the ground state is claimed")
    decline_if(len(A) < 3, "its two-site sweeps need three sites")
