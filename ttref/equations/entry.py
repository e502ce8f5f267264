"""What the ledger records for an equation, and how an entry is run."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from .comparison import THRESHOLD, Inputs, scaled_error, to_rounding
from .inputs import Draw


@dataclass(frozen=True)
class Erratum:
    """A misprint. `sides(draw, printed)` evaluates both sides of the printed or the corrected statement."""

    printed: str
    corrected: str
    sides: Callable[[Draw, bool], tuple[Any, Any]]

    def error(self, draw: Draw, *, printed: bool) -> float:
        """The scaled error between the two sides; infinite if the shapes in the statement do not fit."""
        try:
            left, right = map(np.asarray, self.sides(draw, printed))
        except ValueError:
            if not printed:
                raise
            return np.inf
        return scaled_error(left, right, float(np.linalg.norm(left)), np.sqrt(left.size))


@dataclass(frozen=True)
class Outcome:
    """One run of both versions of an equation."""

    inputs: Inputs
    expected: Any
    got: Any
    scaled_error: float
    reference_seconds: float
    fast_seconds: float

    @property
    def passed(self) -> bool:
        return self.scaled_error < THRESHOLD


@dataclass(frozen=True)
class Equation:
    """One label of the paper.

    `inputs` draws keyword arguments that both `reference` and `fast` take, and `compare` turns their results into a
    scaled error. `uses` lists the functions that do the work, whose sources are shown. `data_limit` is how many
    entries of a user's array the reference can afford; 0 if the equation does not take one tensor.
    """

    label: str
    section: str
    meaning: str
    formula: str
    inputs: Callable[[Draw], Inputs]
    reference: Callable[..., Any]
    fast: Callable[..., Any]
    uses: tuple[Callable[..., Any], ...]
    errata: tuple[Erratum, ...] = ()
    compare: Callable[[Inputs, Any, Any, Callable[..., Any]], float] = to_rounding
    data_limit: int = 0

    @property
    def title(self) -> str:
        """The label as the paper prints it."""
        return f"({self.label})" if self.label.isdigit() else self.label

    @property
    def heading(self) -> str:
        return f"{self.title}{'' if self.label.isdigit() else ':'} {self.meaning}"

    def run(self, draw: Draw) -> Outcome:
        """Run and compare both versions. The fast one is timed on its second call, after any compilation."""
        inputs = self.inputs(draw)
        self.fast(**inputs)
        start = perf_counter()
        got = self.fast(**inputs)
        middle = perf_counter()
        expected = self.reference(**inputs)
        end = perf_counter()
        error = self.compare(inputs, expected, got, self.reference)
        return Outcome(inputs, expected, got, error, end - middle, middle - start)

    def functions(self, *, of_reference: bool) -> list[Callable[..., Any]]:
        """The functions that do the work on one side."""
        return [f for f in self.uses if f.__module__.startswith("ttref.reference") == of_reference]

    def source(self, *, of_reference: bool) -> str:
        chosen = self.functions(of_reference=of_reference)
        return "\n\n".join(textwrap.dedent(inspect.getsource(f)) for f in chosen).rstrip()


# Values of `data_limit`, for a reference that is vectorised, loops over entries, or forms a frame matrix.
VECTORISED, LOOPED, FRAMED = 2**23, 2**12, 2**10
