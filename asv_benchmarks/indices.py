"""Flat indices and multi-indices."""

from functools import partial

import numpy as np

import ttref

from .common import Timed, multi_indices


class Ravel(Timed):
    param_names = ("N", "q")
    params = ([20], [4])

    def work(self, N, q):
        return partial(ttref.ravel_index, multi_indices(N, q), (q,) * N)


class Unravel(Timed):
    param_names = ("N", "q")
    params = ([20], [4])

    def work(self, N, q):
        return partial(ttref.unravel_index, np.arange(100_000), (q,) * N)
