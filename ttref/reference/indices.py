"""Multi-indices, (1) and (2). Indices count from 0, so the paper's i - 1 is i here."""

from collections.abc import Sequence
from math import prod


def ravel_index(i: Sequence[int], I: Sequence[int], order: str = "C") -> int:
    """The flat index of one multi-index: (1) for order "F", (2) for "C". O(N^2)."""
    N = len(I)
    if order == "F":
        return sum(int(i[n]) * prod(I[:n]) for n in range(N))
    return sum(int(i[n]) * prod(I[n + 1 :]) for n in range(N))


def unravel_index(flat: int, I: Sequence[int], order: str = "C") -> tuple[int, ...]:
    """The inverse of (1) or (2). O(N^2)."""
    N = len(I)
    if order == "F":
        return tuple(flat // prod(I[:n]) % I[n] for n in range(N))
    return tuple(flat // prod(I[n + 1 :]) % I[n] for n in range(N))
