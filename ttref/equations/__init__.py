"""The ledger: each equation of the paper with its formula, errata, two versions, inputs and comparison.

To add entries, list them in a topic module's `EQUATIONS` and name that module in `_TOPICS`.
"""

import re

from . import (
    cca,
    contractions,
    cross,
    decompositions,
    eigen,
    embedding,
    frames,
    generalized,
    indices,
    linear,
    networks,
    pca,
    products,
    quantization,
    singular,
    trains,
)
from .entry import Equation, Erratum, Outcome
from .inputs import Draw

__all__ = ["LEDGER", "Draw", "Equation", "Erratum", "Outcome", "find"]

_TOPICS = [
    indices,
    contractions,
    networks,
    quantization,
    decompositions,
    trains,
    products,
    frames,
    eigen,
    singular,
    pca,
    generalized,
    embedding,
    cca,
    linear,
    cross,
]
LEDGER: dict[str, Equation] = {entry.label: entry for topic in _TOPICS for entry in topic.EQUATIONS}


def find(label: str | int) -> Equation:
    """The entry for a label, however it is typed: 31, "(31)", "eq. 31", "table I", "fig18"."""
    for known, entry in LEDGER.items():
        if _plain(known) == _plain(str(label)):
            return entry
    raise ValueError(f"no equation has the label {label!r}; the labels are {', '.join(LEDGER)}")


def _plain(label: str) -> str:
    return re.sub(r"[\s().]|^eq(uation)?|(?<=fig)ure", "", label.lower())
