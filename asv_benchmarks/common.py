"""Seeded inputs, and the two kinds of benchmark. To add one, subclass a kind and define `work`.

asv restarts a history only when a measuring method changes, so rename a class whose `work` you change.
TTREF_QUICK=1 keeps only the first value of each parameter.
"""

import os
import tracemalloc
from abc import ABC, abstractmethod

import numpy as np

from ttref import TT, TTMatrix


def cores(N, R, modes, seed=0, decay=1.0):
    """Gaussian cores of norm about one, in which direction k of each bond has weight decay**k."""
    rng, size = np.random.default_rng(seed), int(np.prod(modes))
    ranks = [min(R, size ** min(n, N - n)) for n in range(N + 1)]
    made = [
        rng.standard_normal((left, *modes, right)) * decay ** np.arange(right) for left, right in zip(ranks, ranks[1:])
    ]
    return [core * np.sqrt(len(core)) / np.linalg.norm(core) for core in made]


def tensor(N, R, q, seed=0, decay=1.0):
    return TT(cores(N, R, (q,), seed, decay))


def matrix(N, R, q, seed=0, decay=1.0):
    return TTMatrix(cores(N, R, (q, q), seed, decay))


def multi_indices(N, q, count=100_000):
    return np.random.default_rng(0).integers(0, q, (count, N))


def signal(size):
    t = np.linspace(0, 1, size)
    return np.cos(150 * t**2) / (1 + 3 * t)


class Timed(ABC):
    param_names = ("N", "R", "q")
    params = ([20], [8, 64], [4])
    rounds, repeat, warmup_time = 1, (3, 15, 1.0), 0.0

    def __init_subclass__(cls):
        if os.environ.get("TTREF_QUICK"):
            cls.params = [values[:1] for values in cls.params]

    @abstractmethod
    def work(self, *params):
        """Build the input, and return the call to measure."""

    def setup(self, *params):
        self.call = self.work(*params)
        self.result = self.call()  # also keeps compilation out of the timing

    def time_call(self, *params):
        self.call()

    def track_memory(self, *params):
        # asv's own peakmem counts the interpreter, the input and the compiler too.
        tracemalloc.start()
        self.call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return max(peak, 2**16)

    track_memory.unit = "bytes"


class Solver(Timed):
    def track_sweeps(self, *params):
        return self.result.sweeps

    def track_rank(self, *params):
        return self.result.history[-1].rank

    track_sweeps.unit = "sweeps"
    track_rank.unit = "largest rank"


class Compression(Timed):
    """Also tracks what the result cost in accuracy and rank, so that neither is traded for speed unseen."""

    rtol = 1e-8

    def track_error(self, *params):
        # Any error within the tolerance is as good as any other, and must not count as a regression.
        return max(self.result.error, self.rtol)

    def track_rank(self, *params):
        return max(self.result.ranks)

    track_error.unit = "relative error"
    track_rank.unit = "largest rank"
