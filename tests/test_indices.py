import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ttref import ravel_index, reference, unravel_index


@pytest.mark.parametrize("order", "CF")
def test_a_batch_matches_numpy(order):
    index = np.array(list(np.ndindex(2, 3, 4)), np.uint8)
    flat = ravel_index(index, (2, 3, 4), order)
    np.testing.assert_array_equal(flat, np.ravel_multi_index(index.T, (2, 3, 4), order=order), strict=True)
    np.testing.assert_array_equal(unravel_index(flat, (2, 3, 4), order), index)


@given(st.data(), st.lists(st.integers(1, 2**70), min_size=1, max_size=5), st.sampled_from("CF"))
def test_any_size_is_exact(data, shape, order):
    index = tuple(data.draw(st.integers(0, size - 1)) for size in shape)
    flat = ravel_index(index, shape, order)
    assert flat == reference.ravel_index(index, shape, order)
    assert unravel_index(flat, shape, order) == index


@pytest.mark.parametrize("N", [62, 63, 64, 65])
def test_batches_at_the_edge_of_int64(N):
    index = np.array([[1] * N, [0] * (N - 1) + [1]])
    assert ravel_index(index, [2] * N).tolist() == [2**N - 1, 1]
    assert unravel_index([2**N - 1, 1], [2] * N).tolist() == index.tolist()


def test_empty_batches():
    assert ravel_index(np.zeros((0, 2), int), (2, 3)).shape == (0,)
    assert unravel_index([], (2, 3)).shape == (0, 2)


def test_the_input_is_left_alone():
    flat = np.array([5, 4])
    unravel_index(flat, (2, 3))
    assert flat.tolist() == [5, 4]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ravel_index([0, 3], (2, 3)), IndexError, "mode 1 is 3"),
        (lambda: ravel_index([[0, 0], [-1, 0]], (2, 3)), IndexError, "mode 0 is -1"),
        (lambda: ravel_index([0], (2, 3)), ValueError, "index must have shape"),
        (lambda: ravel_index([0.0, 1.0], (2, 3)), TypeError, "index must hold integers"),
        (lambda: ravel_index([[0, 1], [1]], (2, 3)), TypeError, "equal length"),
        (lambda: ravel_index([0, 1], (2, 3), "K"), ValueError, "order"),
        (lambda: ravel_index([0, 0], (2, 0)), ValueError, "shape"),
        (lambda: unravel_index(6, (2, 3)), IndexError, "flat index is 6"),
        (lambda: unravel_index([[1]], (2, 3)), ValueError, "flat"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
