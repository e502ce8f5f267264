"""How two results are compared: by error / (size * scale * eps) against one threshold, as LAPACK's tests do."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import reference
from ..fast.trains import Train

THRESHOLD = 30.0
TOLERANCE = 1e-10
Inputs = dict[str, Any]


def dense(result: Any) -> list[np.ndarray]:
    """A result as arrays. A tuple holds several results. Trains are expanded by the reference, never by themselves."""
    if isinstance(result, tuple):
        return [array for part in result for array in dense(part)]
    if isinstance(result, Train):
        result = list(result.cores)
    return [reference.to_dense(result) if isinstance(result, list) else np.asarray(result)]


def scaled_error(expected: np.ndarray, got: np.ndarray, scale: float, size: float) -> float:
    """||got - expected|| / (size * scale * eps); infinite for a wrong shape, a NaN, or any error at scale 0."""
    if expected.shape != got.shape or not np.isfinite(got).all():
        return np.inf
    error = float(np.linalg.norm(got - expected))
    if scale == 0:
        return np.inf if error else 0.0
    return float(error / scale / (size * np.finfo(float).eps))


def to_rounding(inputs: Inputs, expected: Any, got: Any, run_reference: Callable[..., Any]) -> float:
    """The worst scaled error of the results, for formulas that are sums of products.

    The scale is the norm of the reference on absolute values, where nothing cancels. The size is the square root of
    the count of input numbers, since rounding errors add like a random walk.
    """
    bounds = dense(run_reference(**{name: _absolute(value) for name, value in inputs.items()}))
    size = np.sqrt(sum(_count(value) for value in inputs.values()))
    parts = zip(dense(expected), dense(got), bounds, strict=True)
    return float(np.max([scaled_error(e, g, float(np.linalg.norm(bound)), size) for e, g, bound in parts]))


def to_tolerance(inputs: Inputs, expected: Any, got: Any, run_reference: Callable[..., Any]) -> float:
    """The worst error of an iteration, scaled so that the threshold is `TOLERANCE` times a result's norm, or 1."""
    size = TOLERANCE / THRESHOLD / float(np.finfo(float).eps)
    parts = zip(dense(expected), dense(got), strict=True)
    return float(np.max([scaled_error(e, g, max(float(np.linalg.norm(e)), 1.0), size) for e, g in parts]))


def exactly(inputs: Inputs, expected: Any, got: Any, run_reference: Callable[..., Any]) -> float:
    """0 if the results are equal, else infinite: for integers."""
    return 0.0 if all(np.array_equal(e, g) for e, g in zip(dense(expected), dense(got), strict=True)) else np.inf


def _absolute(value: Any) -> Any:
    if isinstance(value, list):
        return [_absolute(item) for item in value]
    return np.abs(value) if isinstance(value, np.ndarray) else value


def _count(value: Any) -> int:
    if isinstance(value, list):
        return sum(_count(item) for item in value)
    return value.size if isinstance(value, np.ndarray) and value.dtype.kind in "fc" else 0
