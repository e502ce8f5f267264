"""Section VIII's sweep, with every frame matrix written out. Each solver supplies its local problem."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .frames import frame, orthogonalize
from .trains import Cores


def block_to_dense(G: Cores) -> np.ndarray:
    """(51): X = F X^(n), where core n is the one of shape (R, I, K, R')."""
    n = [core.ndim for core in G].index(4)
    return frame(G, n) @ G[n].transpose(0, 1, 3, 2).reshape(-1, G[n].shape[2])


def shift(G: Cores, n: int, width: int, X: np.ndarray, step: int, max_rank: int | None) -> list[np.ndarray]:
    """Fig 27: split an orthogonal core off the block X of cores n.., whose column index moves on by `step`.

    The next local problem makes a new block, so the core that it will replace only keeps its place.
    """
    G, K, m = list(G), X.shape[1], n if step > 0 else n + width - 1
    R, I, S = G[m].shape
    M = X.reshape(R * I, -1) if step > 0 else X.reshape(-1, I * S, K).transpose(1, 0, 2).reshape(I * S, -1)
    U = np.linalg.svd(M, full_matrices=False)[0][:, :max_rank]
    G[m] = U.reshape(R, I, -1) if step > 0 else U.T.reshape(-1, I, S)
    R, I, S = G[m + step].shape
    G[m + step] = np.zeros((U.shape[1], I, S) if step > 0 else (R, I, U.shape[1]))
    return G


def sweep(
    local: Callable[..., Sequence[Any]], *trains: Cores, sweeps: int = 4, width: int = 1, max_rank: int | None = None
) -> tuple[Any, ...]:
    """Solve local problems from the last core to the first, then back, and so on: ALS, or MALS for width 2.

    `local` takes one frame F for each train, and returns values and one block for each train. The result is the last
    values, and F times each block.
    """
    N = len(trains[0])
    Gs, width = [orthogonalize(G, N - 1) for G in trains], min(width, N)
    for step in [-1, 1] * (sweeps // 2) + [-1] * (sweeps % 2):
        positions = range(N - width + 1)[::step]
        for n in positions:
            Fs = [frame(G, n, width) for G in Gs]
            values, *blocks = local(*Fs)
            if n != positions[-1]:
                Gs = [shift(G, n, width, X, step, max_rank) for G, X in zip(Gs, blocks)]
    return values, *(F @ X for F, X in zip(Fs, blocks))
