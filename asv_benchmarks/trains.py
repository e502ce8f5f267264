"""Arithmetic, access to entries, and files."""

import operator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import ttref

from .common import Timed, cores, matrix, multi_indices, tensor


class Construct(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        return partial(ttref.TT, cores(N, R, (q,)))


class ToDense(Timed):
    params = ([11], [8, 64], [4])

    def work(self, N, R, q):
        return tensor(N, R, q).to_dense


class Entries(Timed):
    def work(self, N, R, q):
        return partial(tensor(N, R, q).entries, multi_indices(N, q))


class MatrixToDense(Timed):
    params = ([10], [8, 64], [2])

    def work(self, N, R, q):
        return matrix(N, R, q).to_dense


class MatrixEntries(Timed):
    def work(self, N, R, q):
        rows = multi_indices(N, q, 10_000)
        return partial(matrix(N, R, q).entries, rows, rows[::-1])


class Slice(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        return partial(operator.getitem, tensor(N, R, q), (0, slice(None)) * (N // 2))


class Add(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        return partial(operator.add, tensor(N, R, q), tensor(N, R, q, seed=1))


class Sum(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        return tensor(N, R, q).sum


class Trace(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        return matrix(N, R, q).trace


class Norm(Timed):
    def work(self, N, R, q):
        return tensor(N, R, q).norm


class Orthogonalize(Timed):
    def work(self, N, R, q):
        return partial(tensor(N, R, q).orthogonalize, N // 2)


class Save(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        self.folder = TemporaryDirectory()
        return partial(ttref.save, Path(self.folder.name, "x.npz"), tensor(N, R, q))


class Load(Save):
    def work(self, N, R, q):
        save = super().work(N, R, q)
        save()
        return partial(ttref.load, save.args[0])
