"""Whether an answer has the form that its function should return."""

from collections.abc import Sequence
from typing import Any

import numpy as np


class Wrong(AssertionError):
    """A failed check: its name, what was expected, and what came. `error` and `allowed` are relative.

    >>> ttref.verify.Wrong("rank", "at most 2", "3").check
    'rank'
    """

    def __init__(self, check: str, expected: str, got: str, error: float = np.nan, allowed: float = np.nan) -> None:
        super().__init__(f"{check}: expected {expected}, got {got}")
        self.check, self.expected, self.got, self.error, self.allowed = check, expected, got, error, allowed


def _described(value: Any) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return value if isinstance(value, str) else f"an array of shape {value.shape}"


def as_list(value: Any, count: int, what: str) -> list[Any]:
    if not isinstance(value, list) or len(value) != count:
        raise Wrong("structure", f"a list of {count} {what}", _described(value))
    return value


def as_array(value: Any, shape: Sequence[int], what: str = "the result") -> np.ndarray:
    """Finite numbers of this shape. A list of numbers counts as a vector."""
    if isinstance(value, list) and all(isinstance(item, np.ndarray) and item.ndim == 0 for item in value):
        value = np.array(value)
    if not isinstance(value, np.ndarray) or value.shape != tuple(shape):
        raise Wrong(
            "structure", f"{what} to be {f'of shape {tuple(shape)}' if shape else 'a number'}", _described(value)
        )
    if not np.isfinite(value).all():
        raise Wrong("finite", f"finite numbers in {what}", "NaN or infinity")
    return value.astype(np.result_type(value, float))


def as_train(value: Any, *shapes: Sequence[int]) -> list[np.ndarray]:
    """Cores that chain, with one physical mode for each of `shapes`."""
    cores, left = [], 1
    for n, (core, *modes) in enumerate(zip(as_list(value, len(shapes[0]), "cores"), *shapes)):
        has_bond = n + 1 < len(value) and isinstance(core, np.ndarray) and core.ndim > 1
        right = max(core.shape[-1], 1) if has_bond else 1
        cores.append(as_array(core, (left, *modes, right), f"core {n}"))
        left = right
    return cores
