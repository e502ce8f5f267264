"""Frames, and operators projected onto them. Operators have rank 4."""

from functools import partial

import ttref

from .common import Timed, matrix, tensor


class Interface(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        return partial(ttref.interface, tensor(N, R, q), N // 2, "left")


class Frame(Timed):
    params = ([20], [16], [4])

    def work(self, N, R, q):
        return partial(ttref.frame, tensor(N, R, q), N // 2)


class Project(Timed):
    def work(self, N, R, q):
        return partial(ttref.project, matrix(N, 4, q), tensor(N, R, q), N // 2)


class ApplyProjection(Timed):
    def work(self, N, R, q):
        x = tensor(N, R, q)
        return partial(ttref.project(matrix(N, 4, q), x, N // 2).matvec, x.cores[N // 2].ravel())
