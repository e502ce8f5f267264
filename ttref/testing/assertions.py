"""Comparing trains without forming them."""

import math
from typing import Any

import numpy as np

from ttref import reference as ref
from ttref.verify.structure import as_train


def _cores(train: Any, name: str) -> list[np.ndarray]:
    cores = getattr(train, "cores", train)
    if not isinstance(cores, list | tuple) or not cores or any(np.ndim(core) not in (3, 4) for core in cores):
        raise TypeError(f"{name} must be a train, or a list of cores (R, I, R') or (P, I, J, P')")
    return [np.asarray(core) for core in cores]


def assert_allclose(actual: Any, desired: Any, *, rtol: float = 1e-12, atol: float = 0.0) -> None:
    """Raise AssertionError unless ||actual - desired|| <= atol + rtol ||desired||, in the Frobenius norm.

    Each is a train or a list of cores, of any length, scale and gauge. The distance comes from a QR sweep, so it is
    right down to about 1e-15 √N of the norms. NaN fails. O(N I R^3).

    >>> x = ttref.gallery.ones([2] * 3000)
    >>> ttref.testing.assert_allclose(x + x, 2 * x)
    >>> ttref.testing.assert_allclose((1 + 1e-10) * x, x)
    Traceback (most recent call last):
    AssertionError: the trains differ by 1e-10 of the desired norm; rtol is 1e-12 and atol 0
    """
    if not (rtol >= 0 and atol >= 0):
        raise ValueError(f"rtol and atol must not be negative, but are {rtol} and {atol}")
    y = _cores(desired, "desired")
    x, y = (as_train(cores, *zip(*(core.shape[1:-1] for core in y))) for cores in (_cores(actual, "actual"), y))
    distance, norm = ref.log2_distance(x, y), ref.log2_norm(y)
    with np.errstate(divide="ignore", over="ignore"):
        if not distance <= np.logaddexp2(np.log2(atol), np.log2(rtol) + norm):
            found = (
                f"{np.exp2(distance - norm):.3g} of the desired norm"
                if norm > -math.inf
                else f"{np.exp2(distance):.3g}"
            )
            raise AssertionError(f"the trains differ by {found}; rtol is {rtol:g} and atol {atol:g}")
