"""Inner, exact and compressed products. Operators have rank 4."""

import operator
from functools import partial

import ttref

from .common import Compression, Timed, cores, matrix, tensor


class Vdot(Timed):
    params = ([20], [8, 128], [2, 16])

    def work(self, N, R, q):
        return partial(ttref.vdot, tensor(N, R, q), tensor(N, R, q, seed=1))


class ExactMatvec(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        return partial(operator.matmul, matrix(N, 4, q), tensor(N, R, q))


class ExactHadamard(Timed):
    params = ([20], [8], [4])

    def work(self, N, R, q):
        return partial(operator.mul, tensor(N, R, q), tensor(N, R, q, seed=1))


class Kron(Timed):
    params = ([20], [8], [4])

    def work(self, N, R, q):
        return partial(ttref.kron, tensor(N, R, q), tensor(N, R, q, seed=1))


class Outer(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        return partial(ttref.outer, tensor(N, R, q), tensor(N, R, q, seed=1))


class StrongKron(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        return partial(ttref.strong_kron, *cores(N, R, (q, q))[N // 2 : N // 2 + 2])


class ACProduct(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        return partial(ttref.ac_product, *cores(N, R, (q, q))[N // 2 : N // 2 + 2])


class Matvec(Compression):
    def work(self, N, R, q):
        return partial(ttref.matmul, matrix(N, 4, q), tensor(N, R, q, decay=1e-10 ** (1 / R)), rtol=self.rtol)


class Matmat(Compression):
    params = ([20], [32], [2])

    def work(self, N, R, q):
        return partial(ttref.matmul, matrix(N, 4, q), matrix(N, R, q, 1, decay=0.4), rtol=self.rtol)


class Hadamard(Compression):
    params = ([20], [6, 20], [4])

    def work(self, N, R, q):
        x, y = (tensor(N, R, q, seed, decay=0.4) for seed in range(2))
        return partial(ttref.hadamard, x, y, rtol=self.rtol)
