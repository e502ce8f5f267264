"""Environments (Figs 25, 26): all of a bra, a stack of operators and a ket to one side of a bond.

An environment is e[a, p, b], with a the bra's bond, b the ket's, and p those of the operators, merged. A stack lists
its operators in the order in which they act on the ket. Right environments are left ones of the mirrored cores.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ttref.fast.blocks import ac_blocks


def merged(stack: Sequence[NDArray]) -> NDArray:
    """One core for the product of a stack."""
    core = stack[0]
    for later in stack[1:]:
        core = ac_blocks(later, core)
    return core


def _through(t: NDArray, core: NDArray) -> NDArray:
    """t[m, (p j), n] -> t[m, (i q), n]."""
    p, i, j, q = core.shape
    return np.matmul(core.transpose(1, 3, 0, 2).reshape(i * q, p * j), t)


def advance(e: NDArray, bra: NDArray, stack: Sequence[NDArray], ket: NDArray) -> NDArray:
    """The environment one core further right. O(I P R^3)."""
    core, (b, _, s) = merged(stack), ket.shape
    t = _through((e.reshape(-1, b) @ ket.reshape(b, -1)).reshape(len(e), -1, s), core)
    return (bra.reshape(-1, bra.shape[2]).conj().T @ t.reshape(-1, core.shape[3] * s)).reshape(-1, core.shape[3], s)


class LocalOperator:
    """The operator on a few merged cores: two environments, and a stack for each mode between them."""

    def __init__(self, left: NDArray, stacks: Sequence[Sequence[NDArray]], right: NDArray) -> None:
        self.left, self.cores, self.right = left, [merged(stack) for stack in stacks], right
        self.dtype = np.result_type(left, right, *self.cores)
        rows = len(left) * math.prod(core.shape[1] for core in self.cores) * len(right)
        self.shape = rows, left.shape[2] * math.prod(core.shape[2] for core in self.cores) * right.shape[2]

    def apply(self, vectors: NDArray) -> NDArray:
        """The operator applied to each row."""
        count, b = len(vectors), self.left.shape[2]
        t = np.matmul(self.left.reshape(-1, b), vectors.reshape(count, b, -1))
        done = count * len(self.left)
        for core in self.cores:
            t = _through(t.reshape(done, core.shape[0] * core.shape[2], -1), core)
            done *= core.shape[1]
        return (t.reshape(done, -1) @ self.right.reshape(len(self.right), -1).T).reshape(count, -1)

    def adjoint(self) -> "LocalOperator":
        stacks = [[core.conj().swapaxes(1, 2)] for core in self.cores]
        return LocalOperator(self.left.conj().swapaxes(0, 2), stacks, self.right.conj().swapaxes(0, 2))
