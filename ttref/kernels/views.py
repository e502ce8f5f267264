"""Matrix views that cost nothing to make. They own no memory and check no bounds."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

SCRATCH_ENTRIES = 1024


def _matrix(context: Any, builder: Any, kind: Any, data: Any, rows: Any, columns: Any, step: Any) -> Any:
    array = context.make_array(kind)(context, builder)
    size = context.get_constant(types.intp, context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    strides = [builder.mul(step, size), size]
    context.populate_array(array, data=data, shape=[rows, columns], strides=strides, itemsize=size, meminfo=None)
    return array._getvalue()


@intrinsic
def window(_typing: Any, array: Any, start: Any, rows: Any, columns: Any, step: Any) -> Any:
    """The rows x columns matrix that begins `start` entries into `array`, its rows `step` entries apart.

    Numba frees an array after its last use by name, so `array` must be an argument, or meet `keep_alive` later.
    """
    kind = types.Array(array.dtype, 2, "A")

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        data = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        return _matrix(context, builder, kind, data, *values[2:])

    return kind(array, *[types.intp] * 4), generate


@intrinsic
def scratch(_typing: Any, like: Any, rows: Any, columns: Any) -> Any:
    """A matrix of at most SCRATCH_ENTRIES entries on the stack, with the dtype of `like`."""
    kind = types.Array(like.dtype, 2, "A")

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        data = cgutils.alloca_once(builder, context.get_data_type(like.dtype), size=SCRATCH_ENTRIES)
        data.align = 64
        return _matrix(context, builder, kind, data, values[1], values[2], values[2])

    return kind(like, types.intp, types.intp), generate


@intrinsic
def keep_alive(_typing: Any, array: Any) -> Any:
    """A use of `array` that does nothing, to end the life of its windows."""
    return types.none(array), lambda *_: None
