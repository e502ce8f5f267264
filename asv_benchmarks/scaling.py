"""How each adapter function scales in N, R and q. TTREF_ADAPTER names the library or adapter file to measure.

A class with an `exponent` has one parameter, and theory says that its time grows like that power of it.
"""

import os
import time
from functools import partial

import numba
import numpy as np
from threadpoolctl import threadpool_limits

import ttref
from ttref import gallery
from ttref.verify import load_adapter

from .common import Timed, signal, tensor
from .operations import OPERATIONS, RTOL

ORDERS, RANKS, SIZES = [8, 16, 32, 64, 128, 256, 512, 1024], [4, 8, 16, 32, 64, 128, 256], [2, 3, 4, 8, 16, 32, 64]
# Where the cost is that of writing the result, the three largest values must all lie beyond the cache.
WIDE_RANKS = [*RANKS, 512]
BASE = {"N": 12, "R": 16, "q": 4}

# For each operation, the exponent and the values of N, R and q. Solvers find their own ranks, or stop at lower ones.
SWEEPS = {
    "from_dense": {"R": (2, RANKS[:-1])},
    "to_dense": {"R": (2, RANKS)},
    "entries": {"N": (1, ORDERS), "R": (2, RANKS), "q": (1, SIZES)},
    "norm": {"N": (1, ORDERS), "R": (3, RANKS), "q": (1, SIZES)},
    "vdot": {"N": (1, ORDERS), "R": (3, RANKS), "q": (1, SIZES)},
    "add": {"N": (1, ORDERS), "R": (2, WIDE_RANKS), "q": (1, SIZES)},
    "hadamard": {"N": (1, ORDERS), "R": (2, WIDE_RANKS), "q": (1, SIZES)},
    "matvec": {"N": (1, ORDERS), "R": (2, WIDE_RANKS), "q": (2, SIZES)},
    "matmat": {"N": (1, ORDERS), "R": (2, RANKS), "q": (3, SIZES[:-1])},
    "orthogonalize": {"N": (1, ORDERS), "R": (3, RANKS), "q": (1, SIZES)},
    "round": {"N": (1, ORDERS), "R": (3, RANKS), "q": (1, SIZES)},
    "cross": {"N": (2, ORDERS[:4]), "R": (3, RANKS[:4]), "q": (1, SIZES)},
    "solve": {"N": (1, ORDERS[:6]), "R": (3, RANKS[:5]), "q": (2, SIZES)},
    "lstsq": {"N": (1, ORDERS[:6]), "R": (3, RANKS[:5]), "q": (2, SIZES)},
    # The operator's relative gap is 1 / N, so Krylov steps grow like √N. `sweep_in_N` holds a sweep to linear time.
    "eigsh": {"N": (1.5, ORDERS[:6]), "q": (2, SIZES)},
    "svds": {"N": (1.5, ORDERS[:6]), "q": (2, SIZES)},
}
WITH_MATRICES = ("matvec", "matmat", "solve", "lstsq", "eigsh", "svds")


def adapter_call(name, N, R, q):
    """asv skips a benchmark whose set-up raises NotImplementedError, which is also how an adapter declines."""
    function = getattr(load_adapter(os.environ.get("TTREF_ADAPTER", "ttref")), name, None)
    if function is None:
        raise NotImplementedError(name)
    return partial(function, *OPERATIONS[name].arguments(N, R, q))


def _along(name, variable, exponent, values):
    def work(self, value):
        return adapter_call(name, **BASE | ({"N": 10} if "dense" in name else {}) | {variable: value})

    return {"param_names": (variable,), "params": (values,), "exponent": exponent, "work": work}


def _against_dense(name):
    """Both sides at small orders, up to 2^20 dense entries, or 2^10 rows of a matrix."""

    def work(self, side, size):
        call = adapter_call(name, size.bit_length() // 2, 8, BASE["q"])
        return call if side == "train" else partial(*OPERATIONS[name].dense(*call.args))

    sizes = [4**N for N in (range(2, 6) if name in WITH_MATRICES else range(2, 11, 2))]
    return {"param_names": ("side", "size"), "params": (["train", "dense"], sizes), "work": work, "track_memory": None}


for _name, _sweeps in SWEEPS.items():
    _classes = {f"{_name}_in_{variable}": _along(_name, variable, *sweep) for variable, sweep in _sweeps.items()}
    for _title, _members in (_classes | {f"{_name}_against_dense": _against_dense(_name)}).items():
        globals()[_title] = type(_title, (Timed,), _members | {"__module__": __name__})


class sweep_in_N(Timed):
    """Two one-core sweeps of the engine at a fixed rank."""

    param_names, params, exponent = ("N",), (ORDERS,), 1

    def work(self, N, R=16):
        x = tensor(N, R, 2)
        return partial(ttref.eigsh, gallery.heisenberg(N), x0=x, method="als", rtol=None, max_sweeps=2)


class sweep_in_R(sweep_in_N):
    param_names, params, exponent = ("R",), (RANKS[:-1],), 3

    def work(self, R):
        return super().work(24, R)


class quantize_in_size(Timed):
    param_names, params, exponent = ("size",), ([4**n for n in range(7, 13)],), 1

    def work(self, size, q=2):
        return partial(ttref.quantize, signal(size), q, rtol=RTOL)


class Fineness(quantize_in_size):
    """The paper's question of how finely to quantise: 2^24 entries, in digits of base q."""

    param_names, params, exponent = ("q",), ([2, 4, 8, 16, 64],), None

    def work(self, q):
        return super().work(2**24, q)

    def track_storage(self, q):
        return self.result.train.storage

    track_storage.unit = "numbers"


class Threads(Timed):
    param_names = ("operation", "threads")
    params = (["norm", "from_dense", "to_dense", "entries", "vdot", "orthogonalize", "round"], ["one", "all"])
    track_memory = None

    def work(self, name, threads):
        count = 1 if threads == "one" else numba.config.NUMBA_NUM_THREADS
        numba.set_num_threads(count)
        self.limits = threadpool_limits(count)
        call = adapter_call(name, *((12, 16, 4) if "dense" in name else (40, 128, 4)))
        time.sleep(0.3)  # building the input woke BLAS's threads, which hold a core until they stop spinning
        return call

    def teardown(self, name, threads):
        numba.set_num_threads(numba.config.NUMBA_NUM_THREADS)
        self.limits.restore_original_limits()


class Accuracy:
    """Errors measured from outside, and ranks. Any error within the tolerance is as good as any other."""

    param_names, params = ("operation",), ([name for name, operation in OPERATIONS.items() if operation.error],)

    def setup(self, name):
        self.call = adapter_call(name, 8, 16, 4)
        self.result = self.call()

    def track_error(self, name):
        floor = 1e-13 if name in ("norm", "orthogonalize") else RTOL
        return max(float(OPERATIONS[name].error(self.result, *self.call.args)), floor)

    def track_rank(self, name):
        return max(map(len, self.result)) if isinstance(self.result, list) else np.nan

    track_error.unit = "relative error"
    track_rank.unit = "largest rank"
