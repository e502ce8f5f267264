"""TT-SVD of dense arrays."""

import tracemalloc
from abc import abstractmethod
from functools import partial

import numpy as np

from ttref import TT, TTMatrix

from .common import Compression, signal, tensor


class FromDense(Compression):
    @abstractmethod
    def work(self, *params):
        """As for any benchmark, but the call is a `partial` whose first argument is the array."""

    def track_extra_memory(self, *params):
        tracemalloc.start()
        self.call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return round(peak / self.call.args[0].nbytes, 2)

    track_extra_memory.unit = "input sizes"


class Signal(FromDense):
    param_names = ("N", "q")
    params = ([22], [2])

    def work(self, N, q):
        return partial(TT.from_dense, signal(q**N).reshape((q,) * N), rtol=self.rtol)


class Grid(FromDense):
    param_names = ("N", "q")
    params = ([4], [48])

    def work(self, N, q):
        return partial(TT.from_dense, 1 / (1 + np.indices((q,) * N).sum(axis=0)), rtol=self.rtol)


class Capped(FromDense):
    params = ([22], [16], [2])

    def work(self, N, R, q):
        clean = tensor(N, R, q).to_dense()
        noise = np.random.default_rng(0).normal(0, 1e-3 * clean.std(), clean.shape)
        return partial(TT.from_dense, clean + noise, max_rank=R)


class Matrix(FromDense):
    param_names = ("N", "q")
    params = ([10], [2])

    def work(self, N, q):
        grid = np.arange(q**N)
        kernel = 1 / (1 + np.abs(grid[:, None] - grid))
        return partial(TTMatrix.from_dense, kernel, (q,) * N, (q,) * N, rtol=self.rtol)
