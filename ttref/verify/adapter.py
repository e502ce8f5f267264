"""Loading an adapter, and calling one of its functions."""

import copy
import runpy
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ttref.verify.signatures import SIGNATURES

# The name of each known library's adapter, and of its package for pip.
LIBRARIES = {
    "ttref": "ttref",
    "teneva": "teneva",
    "torchtt": "torchTT",
    "tntorch": "tntorch",
    "tensorly": "tensorly",
    "quimb": "quimb",
    "seemps": "seemps",
    "tenpy": "physics-tenpy",
    "pytenet": "pytenet",
}


def library_module(name: str) -> Any:
    if name.lower() not in LIBRARIES:
        raise ValueError(f"{name!r} is no known library; those are {', '.join(LIBRARIES)}")
    try:
        return import_module(f"ttref.verify.adapters.{name.lower()}")
    except ModuleNotFoundError as error:
        raise ValueError(f"{name} cannot be imported ({error}); pip install {LIBRARIES[name.lower()]}") from None


def _names_in(target: str) -> dict[str, Any]:
    library, _, variant = target.partition(":")
    if library.lower() in LIBRARIES:
        names = vars(library_module(library))
        variants = names.get("VARIANTS", {})
        if variant and variant not in variants:
            raise ValueError(f"{library} has no variant {variant!r}; it has {', '.join(variants) or 'none'}")
        return variants[variant] if variant else names
    if not Path(target).is_file():
        raise ValueError(f"{target} is neither a file nor a known library ({', '.join(LIBRARIES)})")
    sys.path.insert(0, str(Path(target).resolve().parent))  # as for a script, so that it finds the code beside it
    try:
        return runpy.run_path(target, run_name="ttref_adapter")
    except (Exception, SystemExit) as error:
        raise ValueError(f"{target} does not import: {type(error).__name__}: {error}") from error


def load_adapter(target: Any) -> SimpleNamespace:
    """The functions of a known library by name, of a Python file, or of any object that has them.

    >>> ttref.verify.load_adapter("ttref").norm([np.array([[[3.0], [4.0]]])])
    5.0
    """
    is_name = isinstance(target, str | Path)
    names = _names_in(str(target)) if is_name else {name: getattr(target, name, None) for name in SIGNATURES}
    functions = {name: names[name] for name in SIGNATURES if callable(names.get(name))}
    if not functions:
        raise ValueError(f"{target} has none of the functions that an adapter may have: {', '.join(SIGNATURES)}")
    return SimpleNamespace(**functions)


class Reply(NamedTuple):
    """How a call ended: "answered", "declined", "raised", "died" or "hung". For the last four, `value` is a message."""

    kind: str
    value: Any
    changed: tuple[str, ...] = ()
    seconds: float = 0.0


def sampler(cores: Sequence[np.ndarray]) -> Callable[[Any], np.ndarray]:
    """The function that `cross` is given: the entries of a train."""

    def f(index: Any) -> np.ndarray:
        rows = np.ones((len(index), 1, 1))
        for core, i in zip(cores, np.asarray(index).T, strict=True):
            rows = rows @ core.transpose(1, 0, 2)[i]
        return rows[:, 0, 0]

    return f


def _plain(value: Any) -> Any:
    """Lists and numeric arrays; anything else becomes the name of its type."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, int | float | complex) or hasattr(value, "__array__"):
        array = np.asarray(value)
        return array if array.dtype.kind in "biufc" else f"an array of {array.dtype}"
    return "None" if value is None else f"a {type(value).__name__}"


def _same(before: Any, after: Any) -> bool:
    if isinstance(before, list):
        return len(before) == len(after) and all(map(_same, before, after))
    return np.array_equal(before, after, equal_nan=True)


def call(function: Callable[..., Any], arguments: dict[str, Any]) -> Reply:
    """Call a function on copies of the arguments, and see whether it changes them."""
    given = copy.deepcopy(arguments)
    answer = function(*(sampler(value) if name == "f" else value for name, value in given.items()))
    changed = tuple(name for name in given if not _same(arguments[name], given[name]))
    return Reply("answered", _plain(answer), changed)
