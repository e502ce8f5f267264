"""Products along chosen modes."""

from functools import partial

import numpy as np

import ttref

from .common import Timed, matrix, tensor


class ModeProduct(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        return partial(ttref.mode_product, tensor(N, R, q), np.tri(q), N // 2)


class MultilinearProduct(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        return partial(ttref.multilinear_product, tensor(N, R, q), [np.tri(q)] * N)


class Contract(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        axes = [N - 1 - k for k in range(N // 2)], list(range(N // 2))
        return partial(ttref.contract, tensor(N, R, q), tensor(N, R, q, seed=1), axes)


class KhatriRao(Timed):
    params = ([20], [8], [2])

    def work(self, N, R, q):
        return partial(ttref.khatri_rao, matrix(N, R, q), matrix(N, R, q, seed=1))


class Unfold(Timed):
    def work(self, N, R, q):
        return partial(ttref.unfold, tensor(N, R, q), range(0, N, 2))


class PartialTrace(Timed):
    def work(self, N, R, q):
        return partial(ttref.partial_trace, tensor(N, R, q), 2, N - 3)
