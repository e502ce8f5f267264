"""Register tiles of a matrix product, in vector instructions that Numba's own loops do not reach.

At TT ranks most products are too small to repay a BLAS call, which packs its operands first.
"""

from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

_FEATURES = (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(",")
HAS_MASKED_VECTORS = "+avx2" in _FEATURES
HAS_AVX512 = "+avx512f" in _FEATURES
LANES = 8 if HAS_AVX512 else 4

_DOUBLE, _INT32, _INT64 = ir.DoubleType(), ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_DOUBLE, LANES)


class _Vectors:
    """The few vector instructions that a tile needs. Addresses are integers, in bytes."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def _call(self, name: str, result: Any, *values: Any) -> Any:
        prototype = ir.FunctionType(result, [value.type for value in values])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, prototype, name), values)

    def shuffle(self, vector: Any, lanes: list[int]) -> Any:
        return self.builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT32, LANES), lanes))

    def splat(self, value: Any) -> Any:
        empty = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
        return self.shuffle(self.builder.insert_element(empty, value, _INT32(0)), [0] * LANES)

    def mask(self, first: int, count: Any) -> Any:
        lanes = ir.Constant(ir.VectorType(_INT64, LANES), list(range(first, first + LANES)))
        return self.builder.icmp_signed("<", lanes, self.splat(count))

    def pointer(self, address: Any, offset: int, kind: Any) -> Any:
        return self.builder.inttoptr(self.builder.add(address, _INT64(offset)), kind.as_pointer())

    def broadcast(self, address: Any, offset: int) -> Any:
        return self.splat(self.builder.load(self.pointer(address, offset, _DOUBLE)))

    def load(self, address: Any, vector: int, mask: Any) -> Any:
        pointer = self.pointer(address, 8 * LANES * vector, _VECTOR)
        return self._call(f"llvm.masked.load.v{LANES}f64.p0", _VECTOR, pointer, _INT32(8), mask, _VECTOR(None))

    def store(self, value: Any, address: Any, vector: int, mask: Any) -> None:
        pointer = self.pointer(address, 8 * LANES * vector, _VECTOR)
        self._call(f"llvm.masked.store.v{LANES}f64.p0", ir.VoidType(), value, pointer, _INT32(8), mask)

    def rows(self, first: Any, down: Any, count: Any, height: int) -> list[Any]:
        """The addresses of `height` rows; those past `count` repeat the first, which is safe to read."""
        b = self.builder
        return [
            b.select(b.icmp_signed("<", _INT64(i), count), b.add(first, b.mul(down, _INT64(i))), first)
            for i in range(height)
        ]

    def sums(self, vectors: list[Any]) -> Any:
        """A vector whose first lanes are the sums of `vectors`: neighbours are added, level by level."""
        even, odd = (ir.Constant(ir.VectorType(_INT32, LANES), list(range(k, 2 * LANES, 2))) for k in (0, 1))
        for _ in range(LANES.bit_length() - 1):
            pairs = zip(vectors[::2], vectors[1::2] or vectors)
            vectors = [
                self.builder.fadd(*(self.builder.shuffle_vector(*pair, k) for k in (even, odd))) for pair in pairs
            ]
        return vectors[0]

    def fma(self, a: Any, b: Any, c: Any) -> Any:
        return self._call(f"llvm.fmuladd.v{LANES}f64", _VECTOR, a, b, c)


def _tile(height: int, width: int) -> Any:
    """An intrinsic for `height` rows and `width` vectors of C = alpha A B (+ C), clipped to what is there."""

    @intrinsic
    def tile(_typing: Any, like: Any, places: Any, sizes: Any, alpha: Any, conjugate: Any, add: Any) -> Any:
        is_complex = isinstance(like.dtype, types.Complex)

        def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> None:
            doubles, whole = builder.extract_value(values[2], 1), _INT64(width * LANES)
            if HAS_AVX512:  # its masks are free; those of AVX2 are slow, and take registers
                clipped(builder, values, doubles)
                return
            with builder.if_else(builder.icmp_signed(">=", doubles, whole)) as branches:
                for count, branch in zip((whole, doubles), branches):  # a constant count compiles to no masks
                    with branch:
                        clipped(builder, values, count)

        def clipped(builder: Any, values: Any, doubles: Any) -> None:
            a, a_down, a_across, b, b_down, c, c_down = cgutils.unpack_tuple(builder, values[1])
            rows, _, depth = cgutils.unpack_tuple(builder, values[2])
            v = _Vectors(builder)
            masks = [v.mask(j * LANES, doubles) for j in range(width)]
            present = [builder.icmp_signed("<", _INT64(i), rows) for i in range(height)]
            a_rows = v.rows(a, a_down, rows, height)
            sums = [[cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in masks] for _ in a_rows]
            signs = builder.select(values[4], _VECTOR([1.0, -1.0] * (LANES // 2)), _VECTOR([-1.0, 1.0] * (LANES // 2)))
            with cgutils.for_range(builder, depth) as loop:
                b_row = builder.add(b, builder.mul(b_down, loop.index))
                parts = [[v.load(b_row, j, mask) for j, mask in enumerate(masks)]]
                if is_complex:  # the imaginary part of A meets i B
                    swap = [lane ^ 1 for lane in range(LANES)]
                    parts.append([builder.fmul(v.shuffle(vector, swap), signs) for vector in parts[0]])
                for a_row, totals in zip(a_rows, sums):
                    for part, vectors in enumerate(parts):
                        factor = v.broadcast(builder.add(a_row, builder.mul(a_across, loop.index)), 8 * part)
                        for total, vector in zip(totals, vectors):
                            builder.store(v.fma(factor, vector, builder.load(total)), total)
            scale = v.splat(values[3])
            with builder.if_else(values[5]) as branches:
                for adding, branch in zip((True, False), branches):
                    with branch:
                        for i, totals in enumerate(sums):
                            with builder.if_then(present[i], likely=True):
                                c_row = builder.add(c, builder.mul(c_down, _INT64(i)))
                                for j, (total, mask) in enumerate(zip(totals, masks)):
                                    old = v.load(c_row, j, mask) if adding else _VECTOR(None)
                                    v.store(v.fma(scale, builder.load(total), old), c_row, j, mask)

        integers = types.UniTuple(types.int64, 7), types.UniTuple(types.int64, 3)
        return types.none(like, *integers, types.float64, types.boolean, types.boolean), generate

    return tile


DOT_ROWS, DOT_COLUMNS = LANES // 2, 4


@intrinsic
def dot_tile(_typing: Any, places: Any, sizes: Any, alpha: Any, add: Any) -> Any:
    """A tile of C = alpha A B^T (+ C) for real matrices: inner products of rows, with no transposed copy."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> None:
        a, a_down, b, b_down, c, c_down = cgutils.unpack_tuple(builder, values[0])
        rows, columns, depth = cgutils.unpack_tuple(builder, values[1])
        v = _Vectors(builder)
        a_rows, b_rows = v.rows(a, a_down, rows, DOT_ROWS), v.rows(b, b_down, columns, DOT_COLUMNS)
        sums = [[cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in b_rows] for _ in a_rows]

        def accumulate(first: Any, mask: Any) -> None:
            offset = builder.mul(first, _INT64(8))
            vectors = [v.load(builder.add(row, offset), 0, mask) for row in b_rows]
            for row, totals in zip(a_rows, sums):
                factor = v.load(builder.add(row, offset), 0, mask)
                for total, vector in zip(totals, vectors):
                    builder.store(v.fma(factor, vector, builder.load(total)), total)

        whole = builder.and_(depth, _INT64(-LANES))
        with cgutils.for_range_slice(builder, _INT64(0), whole, _INT64(LANES)) as (first, _):
            accumulate(first, v.mask(0, _INT64(LANES)))
        accumulate(whole, v.mask(0, builder.sub(depth, whole)))
        mask = builder.and_(v.mask(0, columns), v.mask(0, _INT64(DOT_COLUMNS)))
        for i, totals in enumerate(sums):
            with builder.if_then(builder.icmp_signed("<", _INT64(i), rows), likely=True):
                c_row = builder.add(c, builder.mul(c_down, _INT64(i)))
                old = v.load(c_row, 0, builder.and_(mask, v.splat(values[3])))
                v.store(v.fma(v.splat(values[2]), v.sums([builder.load(t) for t in totals]), old), c_row, 0, mask)

    return types.none(
        types.UniTuple(types.int64, 6), types.UniTuple(types.int64, 3), types.float64, types.boolean
    ), generate


# Each shape fills the registers: 32 of them with eight lanes, 16 with four.
WIDE_VECTORS = 4 if HAS_AVX512 else 3
MEDIUM_ROWS = LANES
narrow_tile = _tile(8, 1)
medium_tile = _tile(MEDIUM_ROWS, 2)
wide_tile = _tile(4, WIDE_VECTORS)
row_tile = _tile(1, 4)
short_row_tile = _tile(1, 2)
