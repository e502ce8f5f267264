"""Small things beside large ones: cancellation, Gram matrices, error budgets, and what a shortcut cannot see."""

import numpy as np
import pytest
import scipy.linalg
from oracles import EPS, METHODS, assert_compressed, dense, distance, norm, smooth, with_noise

import ttref
from ttref import TT, TTMatrix
from ttref.reference import add
from ttref.verify.inputs import build, gaussian, rotated, scaled

each_method = pytest.mark.parametrize("method", METHODS)


def ones(x):
    return TT([np.ones((1, size, 1)) for size in x.shape])


# Each compresses a train that it could have returned unchanged.
COMPRESSORS = {
    "round": lambda x, **options: x.round(**options),
    "hadamard": lambda x, **options: ttref.hadamard(x, ones(x), **options),
    "matmul": lambda x, **options: ttref.matmul(TTMatrix.eye(x.shape), x, **options),
    "from_dense": lambda x, **options: TT.from_dense(dense(x.cores), **options),
}
each_compressor = pytest.mark.parametrize("compress", COMPRESSORS.values(), ids=COMPRESSORS)
each_train_compressor = pytest.mark.parametrize("name", ["round", "hadamard", "matmul"])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("shape", "rank"), [((3,) * 8, 4), ((8,) * 6, 40)])
def test_the_distance_between_nearly_equal_trains(shape, rank, seed):
    rng = np.random.default_rng(seed)
    cores = build("generic", shape, rank, complex if seed % 2 else float, seed)
    x, same, near = (TT(rotated(rng, scaled(cores, factor))) for factor in (1, 1, 1 + 1e-10))
    assert (x - near).norm() == pytest.approx(1e-10, rel=1e-3, abs=0)
    assert np.exp((x - near).log_norm()) == pytest.approx(1e-10, rel=1e-3, abs=0)
    for method in METHODS:
        assert norm((x - near).round(rtol=1e-4, method=method).cores) == pytest.approx(1e-10, rel=1e-3, abs=0)
        for zero in x - x, x - same:
            assert max(zero.norm(), norm(zero.round(method=method).cores)) <= 100 * len(shape) * EPS


@each_compressor
@each_method
@pytest.mark.parametrize("size", [2, 70, 600])
@pytest.mark.parametrize("small", [1e-7, 1e-9, 1e-11])
def test_a_small_direction_rotated_in_survives(small, size, method, compress):
    rng = np.random.default_rng(0)
    u, v = (np.linalg.qr(gaussian(rng, (size, 2)))[0] for _ in range(2))
    cores = rotated(rng, [(u * [1, small])[None], v.T[..., None]])
    result = compress(TT(cores), rtol=1e-12, method=method)
    assert result.ranks == (1, 2, 1)
    assert_compressed(result, cores, rtol=1e-12)


@each_compressor
@each_method
@pytest.mark.parametrize("rtol", [0.1, 0.03])
def test_the_errors_of_all_bonds_together_stay_within_the_tolerance(rtol, method, compress):
    for seed in range(10):
        array = with_noise(dense(build("generic", (4,) * 6, 2, seed=seed)), 0.12, seed)
        assert_compressed(compress(TT.from_dense(array), rtol=rtol, method=method), array, rtol=rtol)


@each_compressor
@each_method
def test_ranks_shrink_and_a_binding_cap_is_reported(method, compress):
    x = TT([np.diag([1, 1e-3, 1e-6])[None], np.eye(3)[..., None]])
    assert compress(x, rtol=1e-4, method=method).ranks == (1, 2, 1)
    capped = compress(x, rtol=1e-9, max_rank=1, method=method)
    assert (capped.ranks, capped.error) == ((1, 1, 1), pytest.approx(1e-3, rel=1e-3))


@pytest.mark.parametrize("position", [0, 1_234_567, 2**21 + 1, 2**22 - 1])
@pytest.mark.parametrize(("height", "rtol"), [(1.0, 1e-6), (1e-5, 1e-10)])
def test_one_spike_in_a_smooth_array_is_kept(position, height, rtol):
    array = smooth((2,) * 22)
    array.flat[position] += height
    x = TT.from_dense(array, rtol=rtol)
    error = np.linalg.norm(dense(x.cores) - array) / np.linalg.norm(array)
    assert error <= rtol


@each_train_compressor
@each_method
@pytest.mark.parametrize("rank", [4, 70])
def test_a_faint_product_state_in_a_long_train_is_kept(rank, method, name):
    shape = (2,) * 200
    cores = add(build("slow decay", shape, rank), scaled(build("rank one", shape, 1, seed=1), 1e-6))
    assert distance(COMPRESSORS[name](TT(cores), rtol=1e-9, method=method).cores, cores) <= 1e-9 * norm(cores)


@pytest.mark.parametrize("name", ["hadamard", "matmul"])
def test_a_faint_product_state_is_kept_when_the_rest_compresses(name):
    shape = (2,) * 200
    cores = add(build("graded", shape, 70), scaled(build("rank one", shape, 1, seed=1), 1e-6))
    assert_compressed(COMPRESSORS[name](TT(cores), rtol=1e-9), cores, rtol=1e-9)


@each_compressor
def test_the_slower_svd_driver_takes_over_when_the_faster_one_fails(compress, monkeypatch):
    svd, drivers = scipy.linalg.svd, []

    def fragile_svd(*args, lapack_driver="gesdd", **options):
        drivers.append(lapack_driver)
        if lapack_driver == "gesdd":
            if options.get("overwrite_a"):
                args[0][...] = np.nan
            raise np.linalg.LinAlgError("SVD did not converge")
        return svd(*args, lapack_driver=lapack_driver, **options)

    monkeypatch.setattr(scipy.linalg, "svd", fragile_svd)
    cores = build("graded, rotated", (4,) * 5, 6)
    assert_compressed(compress(TT(cores), rtol=1e-6, method="svd"), cores, rtol=1e-6)
    assert set(drivers) == {"gesdd", "gesvd"}
