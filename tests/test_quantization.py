import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_sample_image

from ttref import TT, Quantized, quantize

shapes = st.lists(st.integers(1, 19), min_size=1, max_size=3).map(tuple)
layouts = st.sampled_from([None, True, False])


def error_of(result, array):
    return np.linalg.norm(result.to_dense() - array) / np.linalg.norm(array)


def smooth_with_noise(shape, seed, dtype=float):
    rng = np.random.default_rng(seed)
    angle = sum(rng.uniform(0.1, 1) * grid for grid in np.indices(shape))
    wave = np.exp(1j * angle) if dtype is complex else 2 + np.sin(angle)
    return wave + 0.1 * rng.standard_normal(shape)


@given(shapes, st.integers(2, 7), layouts, st.sampled_from([float, complex]), st.integers(0, 99))
def test_round_trip_is_exact_for_any_shape_and_base(shape, q, interleave, dtype, seed):
    array = smooth_with_noise(shape, seed, dtype)
    result = quantize(array, q, interleave=interleave)
    assert result.shape == result.to_dense().shape == shape
    assert error_of(result, array) <= 1e-13
    assert result.train.size < 2 * array.size


@given(shapes, st.integers(2, 5), layouts, st.floats(0.01, 0.7), st.sampled_from(["auto", "svd"]), st.integers(0, 99))
def test_rtol_and_error_refer_to_the_original_array(shape, q, interleave, rtol, method, seed):
    array = smooth_with_noise(shape, seed)
    result = quantize(array, q, rtol=rtol, interleave=interleave, method=method)
    assert error_of(result, array) <= rtol
    assert result.error == pytest.approx(error_of(result, array), rel=1e-6, abs=1e-13)


def test_a_retry_never_passes_rtol():
    for length in range(65, 128):
        array = smooth_with_noise((length,), length)
        for rtol in (0.03, 0.1, 0.3):
            assert error_of(quantize(array, rtol=rtol), array) <= rtol


@pytest.mark.parametrize(("q", "levels"), [(2, 10), (3, 5), (10, 3)])
def test_a_power_of_q_is_the_plain_reshape_without_a_copy(q, levels):
    array = np.sin(np.arange(q**levels) / 7)
    result = quantize(array, q, rtol=1e-12)
    assert result.train.shape == (q,) * levels
    assert max(result.train.ranks) == 2
    assert np.shares_memory(result.fold(array), array)
    np.testing.assert_allclose(result.train.to_dense().ravel(), array, atol=1e-12)


def test_interleaving_puts_digits_of_equal_weight_together():
    assert quantize(np.eye(16)).axes == (0, 1) * 4
    assert quantize(np.eye(16)).train.ranks == (1, 2) * 4 + (1,)
    assert max(quantize(np.eye(16), interleave=False).train.ranks) == 16
    array = np.arange(32.0).reshape(4, 8)
    assert quantize(array).fold(array).ravel().tolist() == list(range(32))
    array = np.arange(128.0).reshape(8, 16)
    assert quantize(array).train[1, 0, 1, 1, 0, 0, 1] == pytest.approx(array[0b010, 0b1101])


def test_colour_is_one_unpadded_mode_and_cubes_are_not_interleaved():
    photo = quantize(np.ones((30, 32, 3)))
    assert (photo.train.shape[0], photo.axes[0], photo.padded_shape) == (3, 2, (32, 32, 3))
    assert quantize(np.ones((8, 8, 8))).axes == (0, 0, 0, 1, 1, 1, 2, 2, 2)


@pytest.mark.parametrize(
    ("shape", "q"), [((5,) * 7, 2), ((9,) * 5, 2), ((17, 17, 17), 16), ((3,) * 10, 2), ((7, 9), 99)]
)
def test_padding_of_many_axes_stays_small(shape, q):
    assert quantize(np.ones(shape), q).train.size <= 1.25 * math.prod(shape)


def test_a_photograph_uses_its_budget_and_gains_from_the_default_layout():
    photo = load_sample_image("flower.jpg")
    result = quantize(photo, rtol=0.1)
    assert 0.097 <= error_of(result, photo) <= 0.1
    assert result.train.storage < 0.8 * quantize(photo, rtol=0.1, interleave=False).train.storage


def test_error_that_falls_on_the_padding_is_spent_again():
    array = np.random.default_rng(0).standard_normal(2**12 + 700)
    result = quantize(array, rtol=0.6)
    assert result.error <= 0.6
    assert result.train.storage < TT.from_dense(result.fold(array), rtol=0.6).storage


def test_max_rank_overrides_rtol_and_the_error_says_so():
    array = smooth_with_noise((37, 21), 1)
    result = quantize(array, rtol=1e-6, max_rank=2)
    assert max(result.train.ranks) == 2
    assert result.error == pytest.approx(error_of(result, array))
    assert result.error > 0.01


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_scale_changes_nothing(scale):
    array = smooth_with_noise((37, 21), 2)
    plain, scaled = quantize(array, rtol=0.05), quantize(scale * array, rtol=0.05)
    assert scaled.train.ranks == plain.train.ranks
    assert scaled.error == pytest.approx(plain.error)


@pytest.mark.parametrize("shape", [(), (1,), (1, 1), (1, 5, 1), (6, 7)])
@pytest.mark.parametrize("value", [0, 3, True])
def test_constants_and_trivial_shapes(shape, value):
    result = quantize(np.full(shape, value), rtol=1e-9)
    np.testing.assert_allclose(result.to_dense(), np.full(shape, float(value)), atol=1e-13, strict=True)
    assert result.error <= 1e-14


def test_memory_order_does_not_matter_and_the_input_is_untouched():
    array = smooth_with_noise((12, 10), 3)
    for view in (np.asfortranarray(array), array[::-1].copy()[::-1], array.astype(">f8")):
        assert error_of(quantize(view), array) <= 1e-13
        assert np.array_equal(view, array)


@pytest.mark.parametrize(
    ("array", "options", "error", "words"),
    [
        ([1, np.nan, 2], {}, ValueError, "NaN"),
        ([], {}, ValueError, "empty"),
        (["a"], {}, TypeError, "array"),
        ([1, 2], {"q": 1}, ValueError, "q"),
        ([1, 2], {"q": 2.5}, TypeError, "q"),
        ([1, 2, 3], {"rtol": -1}, ValueError, "rtol"),
        ([1, 2], {"interleave": "no"}, TypeError, "interleave"),
    ],
)
def test_bad_input(array, options, error, words):
    with pytest.raises(error, match=words):
        quantize(array, **options)


def test_a_layout_must_fit_its_train():
    result = quantize(np.ones(7))
    assert "shape=(7,)" in repr(result)
    with pytest.raises(ValueError, match="does not fit"):
        Quantized(result.train, (9,), result.axes)
    with pytest.raises(ValueError, match="axes"):
        Quantized(result.train, (7,), (0, 0, 1))
