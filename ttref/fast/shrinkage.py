"""The steps of sparse PCA: from a train z, the best vector under a penalty of (65) or a budget for it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import norm  # unlike NumPy's, it does not overflow

from ttref.fast.checks import as_integer, as_scalar
from ttref.fast.products import matmul
from ttref.fast.sparse import Sparse, widening
from ttref.fast.trains import TT, TTMatrix
from ttref.kernels.fused import total_variation

MAX_FUSED_LENGTH, MAX_WEIGHTED_SUPPORT = 2**22, 2**12
_TIE = 1e-11  # entries this close are equal but for rounding


def _soft(values: NDArray, t: float) -> NDArray:
    return np.sign(values) * np.maximum(abs(values) - t, 0)


def _meeting(
    budget: float, shrunk: Callable[[float], NDArray], cost: Callable[[NDArray], float], top: float
) -> NDArray:
    """`shrunk` at the least multiplier in 0..top at which its direction is within the budget, scaled to fit."""
    low, high, v = 0.0, top, shrunk(0.0)
    least = 1e-6 * norm(v)
    for _ in range(55 if cost(v) > budget * norm(v) else 0):
        middle = (low + high) / 2
        size = norm(trial := shrunk(middle))
        low, high, v = (middle, high, trial) if size > least and cost(trial) > budget * size else (low, middle, v)
    return v / (max(float(norm(v)), cost(v) / budget) or 1.0)


@dataclass(frozen=True)
class Penalty:
    """P of (65), either subtracted with weight `alpha` or held within `budget`."""

    kind: str
    alpha: float
    budget: float | None
    fusion: float
    cap: int

    @classmethod
    def of(cls, size: int, kind: str, alpha: Any, budget: Any, fusion: Any, cap: Any, suffix: str = "") -> Penalty:
        if kind not in ("l1", "l0", "fused"):
            raise ValueError(f"penalty must be 'l1', 'l0' or 'fused', not {kind!r}")
        if kind == "fused" and size > MAX_FUSED_LENGTH:
            raise ValueError(
                f"the fused penalty forms the vector, so its length is limited to {MAX_FUSED_LENGTH:,}; use 'l1'"
            )
        for name, value in (("alpha" + suffix, alpha), ("fusion", fusion)):
            if as_scalar(value, name, real=True) < 0:
                raise ValueError(f"{name} must not be negative, but is {value}; 0 means no penalty")
        if budget is not None:
            low, high = {"l1": (1, math.exp(math.log(size) / 2)), "l0": (1, size), "fused": (1e-300, math.inf)}[kind]
            if not low <= as_scalar(budget, "budget" + suffix, real=True) <= high * (1 + 1e-12):
                span = "positive" if kind == "fused" else f"from 1 (one nonzero) to {high:.6g} (no sparsity)"
                raise ValueError(f"budget{suffix} must be {span} for {kind}, not {budget}")
            budget = None if budget >= high * (1 - 1e-12) else budget
        return cls(kind, float(alpha), budget, float(fusion), as_integer(cap, "max_support", 1))

    def _of_values(self, v: NDArray) -> float:
        jumps = self.fusion * abs(np.diff(v)).sum() if self.kind == "fused" else 0.0
        return float(np.count_nonzero(v) if self.kind == "l0" else abs(v).sum() + jumps)

    def cost(self, v: TT | Sparse) -> float:
        """alpha P(v)."""
        if not self.alpha or isinstance(v, TT):
            return 0.0
        return self.alpha * self._of_values(v.to_dense().ravel() if self.kind == "fused" else v.values)

    def _lists(self, z: TT, threshold: float = 0.0) -> Iterator[tuple[Sparse, float]]:
        return widening(z, threshold, self.cap, "raise max_support or alpha, or lower the budget")

    def above(self, z: TT, t: float) -> Sparse:
        return next(found for found, level in self._lists(z, t) if level <= t)

    def shrink(self, z: TT) -> TT | Sparse:
        """The v that maximises Re <z, v> - alpha P(v) with ||v|| <= 1 and within the budget, up to its length."""
        if not self.alpha and self.budget is None:
            return z
        if self.kind == "fused":
            return self._fused(z)
        if self.kind == "l0":
            return self._largest(z)
        if self.budget is None:
            return (found := self.above(z, self.alpha)).with_values(_soft(found.values, self.alpha))
        return self._within_l1_budget(z, self.budget)

    def _within_l1_budget(self, z: TT, budget: float) -> Sparse:
        for found, level in self._lists(z):
            v = _soft(found.values, level)
            if level == 0 or abs(v).sum() >= budget * norm(v) > level * _TIE * len(v):
                break
        top = float(abs(found.values).max(initial=0.0))
        tied = abs(found.values) >= top * (1 - _TIE)
        if tied.sum() >= budget**2:  # no threshold separates them, so they share the budget
            return found.with_values(np.sign(found.values) * tied * budget / tied.sum())
        return found.with_values(_meeting(budget, lambda t: _soft(found.values, level + t), self._of_values, top))

    def _largest(self, z: TT) -> Sparse:
        for found, level in self._lists(z):
            top = abs(found.values).max(initial=level) or 1.0
            order = np.argsort(-(abs(found.values) / top).round(11), kind="stable")
            norms = np.hypot.accumulate(np.append(0.0, abs(found.values[order])))
            count = int(self.budget or np.argmax(norms - self.alpha * np.arange(len(norms))))
            enough = (
                len(found) >= count if self.budget else math.hypot(norms[count], level) - norms[count] <= self.alpha
            )
            if enough or level == 0:
                break
        return found.with_values(np.where(np.argsort(order) < count, found.values, 0))

    def _fused(self, z: TT) -> Sparse:
        if z.dtype.kind == "c":
            raise ValueError("the fused penalty needs real data; use 'l1' or 'l0'")
        dense = z.to_dense().ravel()

        def shrunk(weight: float) -> NDArray:
            return _soft(total_variation(dense, weight * self.fusion), weight)

        v = (
            shrunk(self.alpha)
            if self.budget is None
            else _meeting(self.budget, shrunk, self._of_values, float(abs(dense).max()))
        )
        places = np.flatnonzero(v)
        return Sparse(z.shape, np.stack(np.unravel_index(places, z.shape), axis=1), v[places])

    def shrink_in_norm(self, z: TT, R: TTMatrix | None, nonnegative: bool) -> TT | Sparse:
        """The minimiser of (v - z)^H R (v - z) / 2 + alpha ||v||_1, for (69) and (70).

        It is found on a working set, which grows by the entries that break the optimality condition.
        """
        if not self.alpha and not nonnegative:
            return z
        R = R or TTMatrix.eye(z.shape)
        gradient = target = matmul(R, z)
        v, slack = Sparse(z.shape, np.empty((0, z.ndim), np.int64), np.empty(0, z.dtype)), 1e-12 * target.norm()
        while True:
            found = self.above(gradient, self.alpha + slack)
            index = np.unique(
                np.concatenate([v.index, found.index[found.values > 0] if nonnegative else found.index]), axis=0
            )
            if len(index) == len(v):
                return v.with_values(v.values)
            if len(index) > MAX_WEIGHTED_SUPPORT:
                raise ValueError(f"with Q or R, a support is limited to {MAX_WEIGHTED_SUPPORT:,} entries; raise alpha")
            block = np.stack([R.entries(np.tile(row, (len(index), 1)), index) for row in index])
            v = Sparse(z.shape, index, _lasso(block, target.entries(index), self.alpha, nonnegative))
            gradient = target - matmul(R, v.with_values(v.values).to_tt())


def _lasso(R: NDArray, target: NDArray, alpha: float, nonnegative: bool) -> NDArray:
    """min v^H R v / 2 - Re <target, v> + alpha ||v||_1, by proximal gradient steps with the best fixed momentum."""
    least, largest = np.linalg.eigvalsh(R)[[0, -1]]
    if not least > 1e-10 * largest:
        raise ValueError("Q and R must be positive definite, with condition numbers below 1e10")
    root = math.sqrt(largest / least)
    v = ahead = np.zeros_like(target)
    for _ in range(int(80 * root)):  # each gains a factor 1 - 1 / root in the objective
        step = ahead + (target - R @ ahead) / largest
        before, v = v, np.maximum(step - alpha / largest, 0) if nonnegative else _soft(step, alpha / largest)
        if norm(v - ahead) * root**2 <= 1e-14 * norm(v):
            break
        ahead = v + (root - 1) / (root + 1) * (v - before)
    return v
