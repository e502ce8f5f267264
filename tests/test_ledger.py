"""The two versions of every equation agree, and the comparison can tell when they do not."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ttref.equations import LEDGER, Draw, find
from ttref.equations.comparison import dense, scaled_error

NUMBERS = range(1, 91)
LABELS = [
    *map(str, NUMBERS),
    "Table I",
    "Table III",
    "Table IV",
    "Cross",
    *(f"Fig {n}" for n in (*range(8, 17), 17, 18, 27, 28, 33)),
]


def test_no_label_is_missing():
    assert set(LABELS) <= set(LEDGER)


@pytest.mark.parametrize("is_complex", [False, True], ids=["real", "complex"])
@pytest.mark.parametrize("label", LEDGER)
@given(seed=st.integers(0, 2**32 - 1), order=st.integers(2, 4), largest=st.integers(1, 4), whole=st.booleans())
def test_both_versions_agree(label, is_complex, seed, order, largest, whole):
    draw = Draw(seed, is_complex=is_complex, order=order, smallest=1, largest=largest, whole=whole)
    outcome = LEDGER[label].run(draw)
    assert outcome.passed, f"scaled error {outcome.scaled_error:.3g}"


@pytest.mark.parametrize(
    "spoil",
    [lambda a: a * (1 + 1e-9), lambda a: a * np.nan, lambda a: a[..., None]],
    ids=["slightly off", "NaN", "wrong shape"],
)
@pytest.mark.parametrize("label", LEDGER)
def test_a_spoiled_result_is_caught(label, spoil):
    entry = LEDGER[label]

    def spoiled(**inputs):
        *others, last = dense(entry.fast(**inputs))
        return *others, spoil(last)

    assert not replace(entry, fast=spoiled).run(Draw(is_complex=True)).passed


def test_an_error_is_not_hidden_by_a_zero_scale():
    assert scaled_error(np.zeros(2), np.zeros(2), 0.0, 1) == 0
    assert scaled_error(np.zeros(2), np.full(2, 1e-30), 0.0, 1) == np.inf


@pytest.mark.parametrize("label", LEDGER)
def test_both_sources_can_be_shown(label):
    assert "def " in LEDGER[label].source(of_reference=True)
    assert "def " in LEDGER[label].source(of_reference=False)


def test_inputs_have_unequal_sizes_and_follow_the_seed():
    G = Draw(5).train()
    assert len({core.shape[1] for core in G}) == 3
    assert G[1].shape[0] != G[1].shape[2]
    assert all(map(np.array_equal, G, Draw(5).train()))
    assert Draw(5, is_complex=True).array(3).imag.all()


@pytest.mark.parametrize(
    ("typed", "label"),
    [(31, "31"), ("(31)", "31"), ("Eq. 4", "4"), ("table I", "Table I"), ("fig18", "Fig 18"), ("Figure 8", "Fig 8")],
)
def test_labels_are_found_however_typed(typed, label):
    assert find(typed).label == label


def test_an_unknown_label_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"'999'.*Table I"):
        find("999")
