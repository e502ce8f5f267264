"""Cross approximation, sparse PCA, CCA and embeddings."""

from functools import partial

import numpy as np

import ttref
from ttref import gallery
from ttref.fast.alternating import outer_matrix

from .common import Solver, Timed, matrix, tensor


def spikes(N, seed=0):
    index = np.unique(np.random.default_rng(seed).integers(0, 2, (6, N)), axis=0)
    return ttref.Sparse((2,) * N, index, np.linspace(0.3, 0.5, len(index))).to_tt()


def planted(N, left=None):
    noise = matrix(N, 3, 2)
    return 5 * outer_matrix(left or tensor(N, 1, 2), spikes(N)) + 0.3 / noise.norm() * noise


class InOrder(Timed):
    param_names, params = ("N",), ([20, 40, 80],)


class Cross(Solver):
    param_names, params = ("N", "q"), ([8, 16, 32], [16])

    def work(self, N, q):
        return partial(ttref.cross, lambda index: 1 / (N + index.sum(axis=1)), [q] * N)


class Entrywise(InOrder):
    def work(self, N):
        return partial(ttref.entrywise, np.exp, gallery.sine(N, 1.5))


class EntriesAbove(InOrder):
    def work(self, N):
        return partial(ttref.entries_above, spikes(N) + 0.1 * gallery.random([2] * N, 8), 0.2)


class SparsePca(InOrder):
    def work(self, N):
        return partial(ttref.sparse_pca, planted(N), budget=2.3)


class SparseSvd(InOrder):
    def work(self, N):
        return partial(ttref.sparse_svd, planted(N, spikes(N, 1)), 1, 1)


class WeightedPca(InOrder):
    def work(self, N):
        return partial(ttref.generalized_sparse_pca, planted(N), None, gallery.tridiagonal(N, 0.01, 1, 0.01), 0, 0.4)


class NonnegativePca(InOrder):
    def work(self, N):
        return partial(ttref.nonnegative_sparse_pca, planted(N), None, 0.1)


def waves(N, *frequencies):
    unit = 2 ** (0.5 - N / 2)
    terms = [outer_matrix(unit * gallery.sine(N, f + 4), unit * gallery.sine(N, f, f / 3)) for f in frequencies]
    return sum(terms[1:], terms[0])


class SmoothPca(InOrder):
    def work(self, N):
        return partial(ttref.smooth_pca, waves(N, 1), 3.0, gallery.roughness(N, 1.0), None, rtol=1e-6)


class Cca(InOrder):
    def work(self, N):
        return partial(ttref.cca, waves(N, 1, 2), waves(N, 1.2, 2.4), 2, ridge=0.01)


class KernelCca(InOrder):
    def work(self, N):
        return partial(ttref.kernel_cca, *(X.T @ X for X in (waves(N, 1), waves(N, 1.2))), ridge=0.1)


class SparseCca(InOrder):
    def work(self, N):
        X, Y = (outer_matrix(spikes(N, seed), tensor(N, 1, 2)) for seed in (0, 1))
        return partial(ttref.sparse_cca, X, Y, 2, 2)


class EmbedPca(InOrder):
    def work(self, N):
        return partial(ttref.embed, "pca", 2, X=waves(N, 1, 2.5))


class EmbedCut(Timed):
    param_names, params = ("N",), ([4, 8],)

    def work(self, N):
        return partial(ttref.embed, "normalized_cut", 1, W=gallery.grid_graph(N))
