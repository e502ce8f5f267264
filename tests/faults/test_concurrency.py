"""Calls from several threads and from child processes. Each case runs in its own interpreter, since it could hang."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest
import threadpoolctl
from oracles import assert_close, dense, smooth

import ttref
from ttref import TT
from ttref.verify.inputs import build


def work(_=None):
    """Every operation that may use threads, on input large enough that it does."""
    x = TT(build("rank deficient", (8,) * 6, 80))
    y, z = (TT(build("graded", (4,) * 8, 9, seed=seed)) for seed in range(2))
    trains = [x.round(), x.round(method="svd"), TT.from_dense(smooth((2,) * 20)), ttref.hadamard(y, z)]
    index = np.random.default_rng(0).integers(0, 4, (50_000, 8))
    return [*(dense(train.cores) for train in trains), x.to_dense(), y.entries(index), ttref.vdot(x, x), x.norm()]


def thread_settings():
    return numba.get_num_threads(), {pool["filepath"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()}


def compare_with_workers(kind):
    expected = work()
    with threadpoolctl.threadpool_limits(2, "blas"):
        before = thread_settings()
        with ThreadPoolExecutor(4) if kind == "threads" else multiprocessing.get_context(kind).Pool(2) as pool:
            results = list(pool.map(work, range(4)))
        assert thread_settings() == before
    for result in results:
        for got, wanted in zip(result, expected, strict=True):
            assert_close(got, wanted, steps=20)


@pytest.mark.parametrize(
    ("kind", "layer"), [("threads", "default"), ("threads", "workqueue"), ("fork", "default"), ("spawn", "default")]
)
def test_workers_agree_with_their_parent(kind, layer):
    work()  # compile here, outside the time limit
    folder = Path(__file__).parent
    path = os.pathsep.join(map(str, [folder, folder.parent]))
    script = f"import {Path(__file__).stem} as tests; tests.compare_with_workers({kind!r})"
    environment = {**os.environ, "PYTHONPATH": path, "NUMBA_THREADING_LAYER": layer}
    child = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, timeout=120)
    assert child.returncode == 0, child.stderr


@pytest.mark.parametrize("count", [1, 2])
def test_thread_settings_survive_a_call_and_do_not_change_its_result(count):
    expected, original = work(), numba.get_num_threads()
    try:
        numba.set_num_threads(min(count, original))
        with threadpoolctl.threadpool_limits(count, "blas"):
            before = thread_settings()
            result = work()
            with pytest.raises(ValueError, match="array"):
                TT.from_dense(np.full((2,) * 20, np.nan))
            assert thread_settings() == before
    finally:
        numba.set_num_threads(original)
    for got, wanted in zip(result, expected, strict=True):
        assert_close(got, wanted, steps=20)
