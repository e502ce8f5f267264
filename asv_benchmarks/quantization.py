"""Arrays folded into many small modes, and functions whose cores are known in closed form."""

from functools import partial

import ttref
from ttref import gallery

from .common import Compression, Timed, signal


class Quantize(Compression):
    param_names = ("N", "q")
    params = ([20], [2])

    def work(self, N, q):
        padded = signal(q**N - 1000)
        return lambda: ttref.quantize(padded, q=q, rtol=self.rtol).train


class Expand(Timed):
    param_names = ("N", "q")
    params = ([20], [2])

    def work(self, N, q):
        return ttref.quantize(signal(q**N - 1000), q=q, rtol=1e-8).to_dense


class Exponential(Timed):
    param_names = ("N", "q")
    params = ([30], [2])

    def work(self, N, q):
        return partial(gallery.exponential, N, -3.0, q=q)


class Sine(Timed):
    param_names = ("N", "q")
    params = ([30], [2])

    def work(self, N, q):
        return partial(gallery.sine, N, 5.0, q=q)


class Polynomial(Timed):
    param_names = ("N", "q")
    params = ([30], [2])

    def work(self, N, q):
        return partial(gallery.polynomial, N, [1, -2, 3, -4], q=q)


class Step(Timed):
    param_names = ("N", "q")
    params = ([30], [2])

    def work(self, N, q):
        return partial(gallery.step, N, q**N // 3, q=q)
