"""Diagrams are well-formed SVG that shows what is there."""

from xml.etree import ElementTree

import numpy as np
import pytest

import ttref
from ttref import networks as nw


def parts(x, tag):
    return ElementTree.fromstring(x._repr_svg_()).findall(f"{{*}}{tag}")


def test_a_train_shows_its_sizes_and_orthogonal_cores():
    x = ttref.gallery.random([5, 6, 7, 8], 3)
    assert sorted(text.text for text in parts(x, "text")) == list("3335678")
    assert len(parts(x, "circle")) == 4
    assert not parts(x, "path")
    assert len(parts(x.orthogonalize(1), "path")) == 3


def test_a_frame_has_a_gap_for_its_core():
    frame = ttref.frame(ttref.gallery.random([5, 6, 7, 8], 3).orthogonalize(1), 1)
    assert len(parts(frame, "circle")) == len(parts(frame, "path")) == 3


def test_a_long_train_is_shortened():
    assert "986 more" in [text.text for text in parts(ttref.gallery.random([2] * 1000, 2), "text")]


def test_a_network_shows_each_tensor_apart():
    x = nw.hosvd(np.random.default_rng(0).normal(size=(5, 6, 7)), max_rank=3)
    places = np.array([complex(float(disc.get("cx")), float(disc.get("cy"))) for disc in parts(x, "circle")])
    assert len(parts(x, "path")) == 3
    assert np.sort(abs(places[:, None] - places), axis=1)[:, 1].min() > 40


@pytest.mark.parametrize(("shapes", "indices"), [([()], [""]), ([(2, 2)], ["aa"]), ([(2,), (3,), (2,)], "aba")])
def test_odd_networks_are_drawn(shapes, indices):
    x = nw.Network(map(np.ones, shapes), indices, "")
    assert "nan" not in x.diagram().svg
    assert len(parts(x, "circle")) >= len(shapes)


def test_too_large_a_network_falls_back_to_text():
    x = nw.ring([np.ones((2, 2, 2))] * 201)
    assert x._repr_svg_() is None
    with pytest.raises(ValueError, match="at most 200"):
        x.diagram()
