"""Whole solves."""

from functools import partial

import ttref
from ttref import gallery

from .common import Solver, Timed, matrix, tensor


class Ground(Solver):
    param_names, params = ("N",), ([20, 40],)

    def work(self, N):
        return partial(ttref.eigsh, gallery.heisenberg(N), rtol=1e-4)


class Levels(Solver):
    param_names, params = ("k",), ([2, 4],)

    def work(self, k):
        return partial(ttref.eigsh, gallery.ising(20, 1.5), k)


class Pencil(Solver):
    param_names, params = ("N", "q"), ([6], [8, 32])

    def work(self, N, q):
        return partial(ttref.eigsh, gallery.laplacian([q] * N), M=gallery.mass([q] * N))


class Penalized(Timed):
    param_names, params = ("N",), ([20],)

    def work(self, N):
        return partial(ttref.trace_penalty_minimizer, gallery.ising(N, 1.5), 2, 5.0)


class LargestTriplets(Solver):
    param_names, params = ("N",), ([10, 20],)

    def work(self, N):
        return partial(ttref.svds, gallery.hilbert(N), 3)


class SmallestTriplet(Solver):
    param_names, params = ("N", "q"), ([4], [8])

    def work(self, N, q):
        return partial(ttref.svds, gallery.convection_diffusion([q] * N, 0.5), which="SM")


class Poisson(Solver):
    param_names, params = ("N", "q"), ([8, 32], [32])

    def work(self, N, q):
        return partial(ttref.solve, gallery.laplacian([q] * N), gallery.ones([q] * N), "pos")


class Convection(Solver):
    param_names, params = ("N", "q"), ([8], [32])

    def work(self, N, q):
        return partial(ttref.solve, gallery.convection_diffusion([q] * N, 0.2), gallery.ones([q] * N))


class LeastSquares(Solver):
    param_names, params = ("N",), ([10, 20],)

    def work(self, N):
        return partial(ttref.lstsq, gallery.hilbert(N, rtol=1e-4), gallery.sine(N, 2.5), 0.1, rtol=1e-6)


class TraceProduct(Timed):
    params = ([20], [4, 16], [2])

    def work(self, N, R, q):
        return partial(ttref.trace_product, *(matrix(N, R, q, seed) for seed in range(3)))


class BlockMove(Timed):
    def work(self, N, R, q):
        first, *cores = tensor(N, R, q).cores
        return partial(ttref.BlockTT([first[:, :, None] * [[1], [2]], *cores]).move, -1)


class BlockToDense(BlockMove):
    params = ([10], [8, 64], [4])

    def work(self, N, R, q):
        return super().work(N, R, q)().to_dense
