from io import BytesIO

import numpy as np
import pytest

from ttref import TTMatrix, gallery, plot, quantize

PHOTO = np.random.default_rng(0).integers(0, 256, (13, 18, 4), dtype=np.uint8)


@pytest.mark.parametrize("make", [lambda: gallery.sine(2500, 1), lambda: TTMatrix.eye((2, 3))])
def test_ranks_are_drawn_bond_by_bond(make):
    x = make()
    assert tuple(plot.ranks(x).lines[1].get_ydata()) == x.ranks


def test_the_curve_falls_and_passes_through_the_result():
    result = quantize(PHOTO, rtol=0.1)
    curve, marker, dense = plot.error_against_storage(PHOTO, result).lines
    storage, errors = curve.get_data()
    assert np.all(np.diff(storage) <= 0)
    assert errors[0] < errors[1] < errors[-1]
    assert (storage[1], errors[1]) == pytest.approx((result.train.storage, result.error))
    assert marker.get_xydata().tolist() == [[result.train.storage, result.error]]
    assert dense.get_xdata()[0] == PHOTO.size


@pytest.mark.parametrize("channels", [0, slice(2), slice(3), slice(4)])
def test_an_image_is_shown_beside_its_result(channels):
    array = PHOTO[..., channels]
    result = quantize(array, rtol=0.3)
    figure = plot.compression(array, result, image=True)
    for axes, pixels in zip(figure.axes, (array, result.to_dense())):
        shown = np.atleast_3d(axes.images[0].get_array())[..., 0]
        np.testing.assert_allclose(shown * 255, np.atleast_3d(pixels)[..., 0].clip(0, 255), atol=1e-9)


@pytest.mark.parametrize("array", [np.zeros(5), np.ones(1), np.exp(1j * np.arange(50))])
def test_exact_results_draw_and_a_title_stays_text(array):
    figure = plot.compression(array, quantize(array), title=r"$\frac$.npy")
    figure.savefig(BytesIO())
    assert figure.get_suptitle().startswith(r"$\frac$.npy: ratio")


def test_only_pixels_are_shown_as_an_image():
    with pytest.raises(ValueError, match="image=True"):
        plot.compression(np.ones(4), quantize(np.ones(4)), image=True)
