"""A case: one call of one function, and how to make it at other sizes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ttref.verify.adapter import Reply, call
from ttref.verify.grading import GRADERS
from ttref.verify.signatures import SIGNATURES
from ttref.verify.structure import Wrong


class Size(NamedTuple):
    shape: tuple[int, ...]
    rank: int


_SMALL_SIZES = [
    Size((2,), 1),
    Size((2, 2), 1),
    Size((2, 2), 2),
    Size((2, 3), 2),
    Size((2, 2, 2), 2),
    Size((3, 3), 3),
    Size((2, 3, 2), 2),
    Size((3, 3, 3), 3),
    Size((2,) * 6, 3),
    Size((8, 8), 8),
    Size((4, 4, 4), 4),
    Size((3,) * 5, 6),
    Size((2,) * 12, 8),
]


@dataclass(frozen=True)
class Case:
    """`level` is "basic", "hard" or "advisory". `expects` is "an answer", "a refusal" or "either".

    >>> case = next(case for case in ttref.verify.cases() if case.name == "norm/order-1")
    >>> case.run(ttref.verify.load_adapter("ttref"))
    """

    function: str
    label: str
    build: Callable[[Any], tuple]
    size: Size | None = None  # None if it has only one
    level: str = "basic"
    expects: str = "an answer"

    @property
    def name(self) -> str:
        """The function and the label, as reports show them."""
        return f"{self.function}/{self.label}"

    @cached_property
    def arguments(self) -> dict[str, Any]:
        """By name, in order. For `cross`, f is the train whose entries the function returns."""
        return dict(zip(SIGNATURES[self.function].arguments, self.build(self.size), strict=True))

    def smaller(self) -> Iterator[Case]:
        """The same kind of case at smaller sizes, the smallest first."""
        for size in _SMALL_SIZES if self.size else []:
            if self.size and np.log2(size.shape).sum() < np.log2(self.size.shape).sum():
                yield replace(self, size=size)

    def check(self, reply: Reply) -> None:
        """Raise `Wrong` unless the answer is right and the inputs are as they were."""
        if self.expects == "a refusal":
            if _is_finite(reply.value):
                raise Wrong("refusal", "an exception or NaN, since there is no right answer", "an answer")
            return
        with np.errstate(all="ignore"):
            GRADERS[self.function](reply.value, *self.arguments.values())
        if reply.changed:
            raise Wrong("inputs", "the inputs to be left alone", f"a changed {' and '.join(reply.changed)}")

    def run(self, adapter: Any) -> None:
        """Call the adapter in this process, and raise `Wrong` or its own exception on a failure."""
        try:
            reply = call(getattr(adapter, self.function), self.arguments)
        except Exception as error:
            if self.expects == "an answer" or isinstance(error, NotImplementedError):
                raise
        else:
            self.check(reply)


def _is_finite(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_finite, value))
    return isinstance(value, str) or bool(np.isfinite(value).all())
