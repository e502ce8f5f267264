"""Seeded inputs for the ledger. A `Draw` is a few plain numbers, so Hypothesis can choose and shrink one."""

from collections.abc import Sequence

import numpy as np


class Draw:
    """Random operands with `order` modes, whose sizes and ranks lie in smallest..largest and mostly differ.

    With `whole`, values are small whole numbers, which a reader can follow by hand.
    """

    def __init__(
        self,
        seed: int = 0,
        *,
        is_complex: bool = False,
        order: int = 3,
        smallest: int = 2,
        largest: int = 4,
        whole: bool = False,
    ) -> None:
        self.rng = np.random.default_rng(seed)
        self.is_complex, self.order, self.whole = is_complex, order, whole
        self.choices = np.arange(smallest, largest + 1)

    def sizes(self, count: int | None = None) -> tuple[int, ...]:
        """`count` sizes (by default `order`); none repeats until all have been used."""
        return tuple(np.resize(self.rng.permutation(self.choices), self.order if count is None else count).tolist())

    def position(self, count: int) -> int:
        """One of 0..count - 1."""
        return int(self.rng.integers(count))

    def index(self, shape: Sequence[int]) -> np.ndarray:
        """A batch of multi-indices."""
        return self.rng.integers(shape, size=(2 if self.whole else 50, len(shape)))

    def array(self, *shape: int) -> np.ndarray:
        """A dense array."""
        parts = self.rng.integers(-2, 4, (2, *shape)) * 1.0 if self.whole else self.rng.standard_normal((2, *shape))
        return parts[0] + 1j * parts[1] if self.is_complex else parts[0]

    def cores(self, *shapes: Sequence[int], ranks: Sequence[int] | None = None) -> list[np.ndarray]:
        """A train with one physical mode per shape given: one for a tensor, two for a matrix."""
        R = [1, *(self.sizes(len(shapes[0]) - 1) if ranks is None else ranks), 1]
        return [self.array(R[n], *modes, R[n + 1]) for n, modes in enumerate(zip(*shapes))]

    def train(self) -> list[np.ndarray]:
        """The one tensor of an equation that takes one, as cores. A user's data can stand in for it."""
        return self.cores(self.sizes())

    def vector(self) -> np.ndarray:
        """The one long vector of an equation that takes one. A user's data can stand in for it."""
        return self.array(int(np.prod(self.sizes())) + self.position(2))

    def matrix(self) -> list[np.ndarray]:
        """The cores of a rectangular TT matrix."""
        return self.cores(self.sizes(), self.sizes())
