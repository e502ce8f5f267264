"""General networks: contraction, conversion to a train, and decompositions of a dense array."""

from functools import partial

import numpy as np

from ttref import networks

from .common import Compression, Timed, multi_indices


def normal(*shape):
    return np.random.default_rng(0).standard_normal(shape) / np.prod(shape) ** 0.3


def ring(N, R, q):
    return networks.ring([normal(R, q, R)] * N)


def grid(L):
    return networks.peps([[normal(2, 2, 2, 2, 2)] * L] * L)


class RingNorm(Timed):
    params = ([20, 40, 80], [8], [4])

    def work(self, N, R, q):
        return ring(N, R, q).norm


class RingEntries(RingNorm):
    def work(self, N, R, q):
        return partial(ring(N, R, q).entries, multi_indices(N, q, 1000))


class RingToTrain(Compression):
    params = RingNorm.params

    def work(self, N, R, q):
        return partial(ring(N, R, q).to_tt, rtol=self.rtol)


class GridInner(Timed):
    param_names, params = ("L",), ([2, 3, 4],)

    def work(self, L):
        return partial(networks.vdot, grid(L), grid(L))


class Mera(Timed):
    param_names, params = ("R",), ([2, 3],)

    def work(self, R):
        return networks.mera(normal(R, R), [([normal(R, R, R)] * n, [normal(R, R, R, R)] * n) for n in (2, 4)]).norm


class DistributedTucker(Timed):
    params = ([6, 12], [4], [2])

    def work(self, N, R, q):
        factor = [normal(1, q, R), normal(R, q, R), normal(R, R, 1)]
        return networks.distributed_tucker([normal(R, R, R)] * N, [factor] * N).norm


class MergeAndSplit(Timed):
    param_names, params = ("R",), ([8, 16],)

    def work(self, R):
        x = ring(6, R, 4)
        return lambda: x.merge(0, 1).split(0, ["r0", "i1"]).replace(2, networks.Network([x.tensors[2]], ["aib"], "aib"))


class Hosvd(Timed):
    param_names, params = ("q",), ([50, 100, 200],)
    decompose = staticmethod(partial(networks.hosvd, rtol=1e-8))

    def work(self, q):
        return partial(self.decompose, 1 / (1 + sum(np.ix_(*[np.linspace(0, 9, q)] * 3))))

    def track_error(self, q):
        return max(self.result.error, 1e-8)

    track_error.unit = "relative error"


class HierarchicalSvd(Hosvd):
    decompose = staticmethod(partial(networks.hierarchical_svd, rtol=1e-8))


class CpAls(Hosvd):
    decompose = staticmethod(partial(networks.cp_als, rank=3))


class KroneckerSum(Hosvd):
    @staticmethod
    def decompose(array):
        return networks.kronecker_sum(array, [[10] * 3, [len(array) // 10] * 3], rtol=1e-8)
