"""Each misprint fails as printed and holds as corrected."""

import pytest

from ttref.equations import LEDGER, Draw
from ttref.equations.comparison import THRESHOLD

ERRATA = [pytest.param(erratum, id=label) for label, entry in LEDGER.items() for erratum in entry.errata]


def test_the_known_errata_are_recorded():
    known = {
        "2",
        "4",
        "5",
        "7",
        "9",
        "13",
        "16",
        "24",
        "26",
        "34",
        "35",
        "36",
        "37",
        "38",
        "50",
        "57",
        "62",
        "65",
        "69",
        "72",
        "77",
        "79",
        "Table IV",
    }
    assert known <= {label for label, entry in LEDGER.items() if entry.errata}


@pytest.mark.parametrize("is_complex", [False, True], ids=["real", "complex"])
@pytest.mark.parametrize("erratum", ERRATA)
class TestErratum:
    def test_the_printed_form_fails_by_far_more_than_rounding(self, erratum, is_complex):
        assert erratum.error(Draw(is_complex=is_complex), printed=True) > 1e12

    def test_the_corrected_form_holds(self, erratum, is_complex):
        assert erratum.error(Draw(is_complex=is_complex), printed=False) < THRESHOLD
