"""The likely cause of a wrong answer: which misreading of the task would make it right."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ttref import reference as ref
from ttref.verify.case import Case
from ttref.verify.grading import GRADERS
from ttref.verify.inputs import scaled
from ttref.verify.structure import Wrong

_REVERSED = "The index order is reversed: in ttref the first core holds the slowest index, as in C order."
_CONJUGATE = "A conjugate is missing, or stands on the wrong side."


def _each(change: Callable[[np.ndarray], Any], value: Any) -> Any:
    if isinstance(value, list):
        return [_each(change, item) for item in value]
    return change(value) if isinstance(value, np.ndarray) else value


def _mirrored(G: Any) -> Any:
    return [core.swapaxes(0, -1) for core in G[::-1]]


def _is_train(value: Any, ndim: tuple[int, ...] = (3, 4)) -> bool:
    return isinstance(value, list) and all(isinstance(core, np.ndarray) and core.ndim in ndim for core in value)


def _misreadings(answer: Any, arguments: list[Any]) -> Iterator[tuple[str, Any, list[Any]]]:
    """A cause, with the answer and the arguments as they would be if it applied."""
    first, others = arguments[0], arguments[1:]
    yield _CONJUGATE, _each(np.conj, answer), arguments
    for n, argument in enumerate(arguments):
        before, after = arguments[:n], arguments[n + 1 :]
        yield _CONJUGATE, answer, [*before, _each(np.conj, argument), *after]
        if _is_train(argument, (4,)):
            yield "Rows and columns are swapped.", answer, [*before, [g.swapaxes(1, 2) for g in argument], *after]
    yield "The imaginary part is dropped.", answer, _each(np.real, arguments)
    if isinstance(first, np.ndarray):
        yield _REVERSED, answer, [first.ravel("F").reshape(first.shape), *others]
        yield _REVERSED, answer, [first.ravel().reshape(first.shape, order="F"), *others]
    else:
        yield _REVERSED, answer, [_mirrored(first), *others]
    if others and isinstance(others[0], np.ndarray):
        yield _REVERSED, answer, [first, others[0][:, ::-1]]
    if isinstance(answer, np.ndarray):
        yield _REVERSED, answer.ravel("F").reshape(answer.shape), arguments
        yield _REVERSED, answer.ravel().reshape(answer.shape, order="F"), arguments
    if _is_train(answer):
        yield _REVERSED, _mirrored(answer), arguments
        yield "The sign is lost.", scaled(answer, -1), arguments
        size = np.linalg.norm(first) if isinstance(first, np.ndarray) else 2.0 ** min(ref.log2_norm(first), 999)
        yield "The result is normalised: its scale is lost.", scaled(answer, float(size)), arguments
    if len(arguments) == 2 and _is_train(others[0], (4,)):
        yield "The factors are swapped.", answer, arguments[::-1]


def _of_accuracy(case: Case, wrong: Wrong, sound_at_scale_1: bool) -> str:
    rtol, first = case.arguments.get("rtol", 0.0), next(iter(case.arguments.values()))
    order = first.ndim if isinstance(first, np.ndarray) else len(first)
    size = ref.log2_norm([first.reshape(1, -1, 1)] if isinstance(first, np.ndarray) else first)
    if size == -math.inf:
        return "Zero is not handled: something divides by the norm, or keeps no rank." * (wrong.check != "value")
    if abs(size) > 300 or order > 300:
        return "Squares or long products overflow or underflow; keep a power of two apart."
    if rtol and sound_at_scale_1 and ("scale" in case.label or "-times-1" in case.label):
        return "A tolerance or threshold is absolute; it should be relative to the norm."
    if "gauge" in case.label and rtol:
        return "Bonds are cut before the train is orthogonal."
    if "integer" in case.label:
        return "Integer input is not promoted to floating point."
    if wrong.check == "error bound" and case.function != "cross" and wrong.error <= rtol * math.sqrt(order - 1):
        return "The tolerance is not shared between the bonds: each may use only rtol / sqrt(N - 1)."
    if wrong.allowed < 3e-9 and wrong.error < 3e-7:
        return "Half of the digits are lost, as in a Gram matrix or in single precision."
    if wrong.check == "ranks":
        return "The ranks do not shrink enough: the cut is too cautious, or sees only one side of a bond."
    if wrong.check == "extreme values":
        return "These are true pairs, but not the extreme ones: a local minimum, a missed repeat or the wrong end."
    return ""


def likely_cause(case: Case, answer: Any, wrong: Wrong, sound_at_scale_1: bool = True) -> str:
    """A sentence, or "" if the kit cannot tell."""
    if wrong.check == "inputs":
        return "The code works in place; copy the list and the cores first."
    if wrong.check == "refusal":
        return "The input, or convergence, is not checked."
    with np.errstate(all="ignore"):
        if wrong.check not in ("ranks", "finite") and not wrong.error < 1e-3:
            for cause, other_answer, arguments in _misreadings(answer, list(case.arguments.values())):
                try:
                    GRADERS[case.function](other_answer, *arguments)
                except Wrong, ValueError, IndexError:  # the last two: this reading does not fit the shapes
                    continue
                return cause
        return "" if wrong.check == "structure" else _of_accuracy(case, wrong, sound_at_scale_1)
