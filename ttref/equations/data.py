"""A user's array as the operand of the equations that take one tensor.

The literal references cannot cover a large array, so each equation states how many entries it can afford. It gets an
evenly strided sample of that size, as a train of bounded rank, and the report says which.
"""

from math import prod

import numpy as np

from ..fast.checks import as_numeric
from ..fast.trains import TT
from .inputs import Draw

MAX_RANK = 8


class Data:
    """An array, seen as a tensor of two or three modes, with its samples cached by size."""

    def __init__(self, array: np.ndarray, name: str = "array") -> None:
        self.array = as_numeric(array, name)
        if self.array.size == 0:
            raise ValueError(f"{name} is empty: its shape is {self.array.shape}")
        if not np.isfinite(self.array).all():
            raise ValueError(f"{name} holds NaN or infinity")
        self.tensor = _as_tensor(self.array)
        self._trains: dict[tuple[int, ...], TT] = {}

    def sample(self, limit: int) -> np.ndarray:
        """At most `limit` entries: every k-th along each mode, with the longest modes thinned first."""
        steps = [1] * self.tensor.ndim
        while (sample := self.tensor[tuple(slice(None, None, k) for k in steps)]).size > limit:
            n = int(np.argmax(sample.shape))
            steps[n] += 1 + steps[n] // 16
        return _near_one(sample)

    def train(self, limit: int) -> TT:
        """The sample as a train of rank at most `MAX_RANK`."""
        sample = self.sample(limit)
        if sample.shape not in self._trains:
            self._trains[sample.shape] = TT.from_dense(sample, max_rank=MAX_RANK)
        return self._trains[sample.shape]


class DataDraw(Draw):
    """Gives the data where an equation draws its one tensor or vector; other operands stay random.

    Positions are `turn`, so one draw per mode of the data visits every core. `note` says what was drawn.
    """

    def __init__(self, data: Data, limit: int, turn: int) -> None:
        super().__init__(turn)
        self.data, self.limit, self.turn, self.note = data, limit, turn, ""

    def position(self, count: int) -> int:
        return self.turn % count

    def train(self) -> list[np.ndarray]:
        x = self.data.train(self.limit)
        self.note = f"{self._share(prod(x.shape))} as {'x'.join(map(str, x.shape))}, rank {max(x.ranks)}"
        return list(x.cores)

    def vector(self) -> np.ndarray:
        sample = self.data.sample(self.limit).ravel()
        self.note = f"{self._share(sample.size)} as a vector of {sample.size}"
        return sample

    def _share(self, count: int) -> str:
        return "all" if count == self.data.array.size else "sample"


def _as_tensor(array: np.ndarray) -> np.ndarray:
    """Modes past the third are merged. A vector is folded into three modes, less a tail that does not fill a slice."""
    array = array.squeeze()
    if array.ndim > 3:
        return array.reshape(*array.shape[:2], -1)
    if array.ndim > 1:
        return array
    side = 2 ** ((array.size.bit_length() - 1) // 3)
    return array.reshape(-1)[: array.size - array.size % side**2].reshape(-1, side, side)


def _near_one(sample: np.ndarray) -> np.ndarray:
    """Scaled by a power of two, which changes no digit, so that the references' products stay within float64."""
    sample = np.ascontiguousarray(sample, complex if sample.dtype.kind == "c" else float)
    parts = sample.view(float)
    return np.ldexp(parts, -np.frexp(np.abs(parts).max())[1]).view(sample.dtype)
