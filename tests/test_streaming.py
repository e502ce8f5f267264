"""Stored arrays, read in blocks under a tiny memory limit, keep the promises of arrays in memory."""

import os
import signal
import tracemalloc

import dask
import dask.array as da
import numpy as np
import pytest
import zarr
from distributed import Client, LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st

import ttref
from ttref.cli import main

MEMORY = 2**21


def distance(got, expected):
    scale = abs(expected).max()
    return np.linalg.norm(got / scale - expected / scale) / np.linalg.norm(expected / scale)


def field(shape, noise=0.0):
    waves = sum(np.ix_(*[np.linspace(0, 2 + n, size) for n, size in enumerate(shape)]))
    return np.sin(3 * waves) + 1 / (1 + waves) + noise * np.random.default_rng(0).normal(size=shape)


def mapped(array, folder):
    np.save(folder / "array.npy", array)
    return np.load(folder / "array.npy", mmap_mode="r")


STORES = {
    "npy": mapped,
    "fortran": lambda array, folder: mapped(np.asfortranarray(array), folder),
    "hdf5": lambda array, folder: (
        pytest.importorskip("h5py").File(folder / "array.h5", "w").create_dataset("x", data=array, chunks=True)
    ),
    "zarr": lambda array, folder: zarr.array(array, chunks=[-(-n // 2) for n in array.shape]),
    "dask": lambda array, folder: da.from_array(array, [n // 3 + 1 for n in array.shape]),
}


@pytest.mark.parametrize("store", STORES)
@settings(max_examples=12)
@given(
    shape=st.sampled_from([(2**18,), (200_001,), (500, 430), (3, 250, 300), (61, 67, 59)]),
    q=st.sampled_from([2, 3]),
    rtol_and_noise=st.sampled_from([(1e-10, 0), (1e-3, 0), (0.05, 0.003)]),
    factor=st.sampled_from([1.0, 1e-200, 1e200, 1j]),
)
def test_quantize_keeps_its_promise(store, tmp_path_factory, shape, q, rtol_and_noise, factor):
    rtol, noise = rtol_and_noise
    array = factor * field(shape, noise)
    x = ttref.quantize(STORES[store](array, tmp_path_factory.mktemp("store")), q, rtol=rtol, max_memory=4 * MEMORY)
    made = distance(x.to_dense(), array)
    assert made <= rtol
    assert x.error == pytest.approx(made, rel=0.05, abs=rtol / 50)
    assert np.allclose(np.concatenate(list(x.slabs())) / factor, x.to_dense().ravel() / factor, rtol=0, atol=1e-12)


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize(("rtol", "noise"), [(1e-11, 0), (1e-6, 1e-8), (0.05, 0.003)])
@pytest.mark.parametrize("shape", [(20, 21, 22, 23), (4,) * 9])
def test_from_dense_is_as_tight_as_in_memory(store, shape, rtol, noise, tmp_path):
    array = field(shape, noise)
    x = ttref.TT.from_dense(STORES[store](array, tmp_path), rtol=rtol, max_memory=4 * MEMORY)
    assert distance(x.to_dense(), array) <= rtol
    assert x.storage <= 1.2 * ttref.TT.from_dense(array, rtol=rtol, method="svd").storage


class Counting:
    """A stored array that counts the entries read."""

    chunks = None

    def __init__(self, array):
        self.array, self.shape, self.dtype, self.read = array, array.shape, array.dtype, []

    def __getitem__(self, region):
        self.read.append(self.array[region].size)
        return self.array[region]


@pytest.mark.parametrize(("noise", "passes"), [(0, 1.2), (1e-3, 3.2)])
def test_few_passes_within_the_memory_allowed(noise, passes):
    stored = Counting(field([2**22], noise))
    ttref.quantize(stored, rtol=0.01, max_memory=4 * MEMORY)  # imports and compilation
    stored.read.clear()
    tracemalloc.start()
    ttref.quantize(stored, rtol=0.01, max_memory=4 * MEMORY)
    assert tracemalloc.get_traced_memory()[1] < 4 * MEMORY
    tracemalloc.stop()
    assert sum(stored.read) <= passes * 2**22


@pytest.mark.parametrize("background", [0.0, 1e-100, 1.0])
def test_one_spike_among_empty_blocks_is_found(background):
    array = np.full(2**20, background)
    array[123_457] = 50
    assert distance(ttref.quantize(Counting(array), rtol=1e-8, max_memory=MEMORY).to_dense(), array) <= 1e-8


def test_zero_nan_and_integers():
    array = np.zeros(2**18)
    assert not ttref.quantize(Counting(array), max_memory=MEMORY).to_dense().any()
    ramp = np.arange(2**18, dtype=">i4")
    assert distance(ttref.quantize(Counting(ramp), rtol=1e-12, max_memory=MEMORY).to_dense(), ramp) <= 1e-12
    array[-5] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        ttref.quantize(Counting(array), max_memory=MEMORY)


def test_changes_to_a_private_mapping_survive(tmp_path):
    np.save(tmp_path / "array.npy", np.zeros(2**18))
    array = np.load(tmp_path / "array.npy", mmap_mode="c")
    array += 1
    assert ttref.quantize(array, max_memory=MEMORY).train.sum() == pytest.approx(2**18)
    assert array.all()


def test_noise_is_refused_unless_capped():
    stored = Counting(np.random.default_rng(0).normal(size=2**19))
    with pytest.raises(ValueError, match=r"reached rank \d+.*rtol.*max_rank"):
        ttref.quantize(stored, rtol=0.01, max_memory=MEMORY)
    x = ttref.quantize(stored, max_rank=4, max_memory=MEMORY)
    assert max(x.train.ranks) == 4
    assert x.error == pytest.approx(distance(x.to_dense(), stored.array))


def test_the_commands_work_in_blocks(tmp_path, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return exit.value.code

    source, train, back = (tmp_path / name for name in ("in.npy", "train.npz", "back.npy"))
    np.save(source, array := field((700, 900)))
    limit = "--max-memory", 0.02
    assert run("compress", source, "--rtol", 1e-6, *limit, "-o", train, "--plot", tmp_path / "ranks.png") == 0
    assert run("expand", train, "-o", back) == 0
    assert distance(np.load(back), array) <= 1e-6
    np.save(source, field((700, 900), 1.0))
    assert run("compress", source, "--rtol", 1e-6, *limit) == 2
    assert "in.npy: the array does not compress within --max-memory" in capsys.readouterr().err


def test_a_cluster_survives_a_killed_worker_and_moves_little(tmp_path):
    def wave(positions, marker=None):
        if marker and positions[0] == 9 * 2**18 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return np.sin(positions / 1e5) + 1e-4 * np.random.default_rng(positions[0]).normal(size=len(positions))

    positions = da.arange(2**22, chunks=2**18)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    # An idle worker may steal a chunk; that is the scheduler's choice, and would blur the count.
    settings = dask.config.set({"distributed.scheduler.work-stealing": False})
    with settings, LocalCluster(**options, local_directory=tmp_path) as cluster, Client(cluster) as client:
        array = positions.map_blocks(wave, meta=np.empty(0)).persist()
        x = ttref.quantize(array, rtol=1e-3)
        moved = client.run(lambda dask_worker: sum(entry["total"] for entry in dask_worker.transfer_incoming_log))
        assert sum(moved.values()) < array.nbytes / 20
        survivor = ttref.quantize(positions.map_blocks(wave, tmp_path / "killed", meta=np.empty(0)), rtol=1e-3)
        assert (tmp_path / "killed").exists()
        assert distance(survivor.to_dense(), array.compute()) <= 1e-3
    assert (survivor.train - x.train).norm() <= 1e-9 * x.train.norm()
