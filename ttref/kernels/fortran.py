"""Calls to SciPy's BLAS and LAPACK from kernels, by symbol, so that the callers can be cached."""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

_ROUTINES = {
    "cython_blas": ["dgemm", "zgemm", "dsyrk", "zherk"],
    "cython_lapack": ["dsyevd", "zheevd", "dsyev", "zheev", "dpotrf", "zpotrf"],
}
for _module, _names in _ROUTINES.items():
    for _name in _names:
        binding.add_symbol(f"ttref_{_name}", get_cython_function_address(f"scipy.linalg.{_module}", _name))


@intrinsic(prefer_literal=True)
def fortran(_typing: Any, real_name: Any, complex_name: Any, arguments: Any) -> Any:
    """Call the routine that suits the first array in the tuple `arguments`, passing everything by reference.

    Integers and characters travel in 64-bit slots, which a little-endian library of either integer width reads alike.
    """
    if not (isinstance(real_name, types.StringLiteral) and isinstance(complex_name, types.StringLiteral)):
        return None
    dtype = next(kind.dtype for kind in arguments if isinstance(kind, types.Array))
    name = (complex_name if isinstance(dtype, types.Complex) else real_name).literal_value

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        pointers = []
        for kind, value in zip(arguments, cgutils.unpack_tuple(builder, values[2])):
            if isinstance(kind, types.Array):
                pointer = context.make_array(kind)(context, builder, value).data
            else:
                slot = types.int64 if isinstance(kind, types.Integer) else dtype
                pointer = cgutils.alloca_once_value(builder, context.cast(builder, value, kind, slot))
            pointers.append(builder.bitcast(pointer, cgutils.voidptr_t))
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(pointers))
        builder.call(cgutils.get_or_insert_function(builder.module, prototype, f"ttref_{name}"), pointers)

    return types.none(real_name, complex_name, arguments), generate
