"""Arrays folded into many small modes, and functions whose cores are known in closed form."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import ttref
from ttref import gallery

from .common import Compression, Timed, signal


class Quantize(Compression):
    param_names = ("N", "q")
    params = ([20], [2])

    def work(self, N, q):
        padded = signal(q**N - 1000)
        return lambda: ttref.quantize(padded, q=q, rtol=self.rtol).train


class Stored(Compression):
    """A mapped file that is eight times the memory allowed."""

    param_names, params = ("N",), ([22, 24],)

    def work(self, N):
        self.folder = TemporaryDirectory()
        np.save(path := Path(self.folder.name, "signal.npy"), signal(2**N))
        return lambda: ttref.quantize(np.load(path, mmap_mode="r"), rtol=self.rtol, max_memory=2**N).train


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
