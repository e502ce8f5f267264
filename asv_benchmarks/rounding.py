"""Recompression of a train, and mode permutation."""

from functools import partial

from .common import Compression, tensor


class Redundant(Compression):
    params = ([20], [8, 64], [2, 16])

    def work(self, N, R, q):
        x = tensor(N, R, q)
        return partial((x + x).round, rtol=self.rtol)


class Graded(Compression):
    def work(self, N, R, q):
        return partial(tensor(N, R, q, decay=1e-10 ** (1 / R)).round, rtol=self.rtol)


class Transpose(Compression):
    params = ([10], [8], [2])

    def work(self, N, R, q):
        return partial(tensor(N, R, q).transpose, [*range(0, N, 2), *range(1, N, 2)], rtol=self.rtol)
