"""The decorators that compile kernels, with one cache stamp for the whole folder."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit, types

# Numba hashes only a function's own file, so a cached caller would keep a callee's old code.
_STAMP = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))).digest()


def _compile[Function: Callable[..., Any]](
    function: Function, *, any_layout: bool = False, **options: bool
) -> Function:
    dispatcher = njit(
        nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nsz"}, no_cfunc_wrapper=True, **options
    )(function)
    with contextlib.suppress(RuntimeError):  # no writable folder: compile in each process
        dispatcher.enable_caching()
        dispatcher._cache._cache_file._source_stamp = _STAMP

    def general(kind: Any) -> Any:
        return kind.copy(layout="A") if any_layout and isinstance(kind, types.Array) else types.unliteral(kind)

    # Left alone, Numba compiles a callee anew for each constant that a caller passes.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, keywords: template(tuple(map(general, args)), keywords)
    return dispatcher


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A compiled function that releases the GIL, so that threads can run it side by side."""
    return _compile(function)


def leaf[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that allocates nothing: it counts no references, and is compiled once for all array layouts."""
    return _compile(function, any_layout=True, _nrt=False)
