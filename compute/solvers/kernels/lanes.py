"""A vector of 16 numbers for Numba, which LLVM maps to the processor's SIMD registers.

Numba vectorises long loops but not 16 by 16 tiles. With this type a tile algorithm is written as
ordinary arithmetic on rows. Every array passed here must be C-contiguous with rows of 16 (or 4,
for `quad`); indices are not checked.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

WIDTH, QUAD = 16, 4
_INDEX = ir.IntType(32)
_CACHE_LINE = 64


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike, fill: Any = np.empty) -> NDArray[Any]:
    """An array whose rows do not straddle cache lines, which would halve the speed of loads."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = fill(size + _CACHE_LINE, np.uint8)
    start = -raw.__array_interface__["data"][0] % _CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    return aligned_empty(shape, dtype, np.zeros)


class Lanes(types.Type):
    """Numba's name for a few values of one floating-point type."""

    def __init__(self, dtype: Any, width: int = WIDTH) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        scalar = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(scalar, lanes.width))


def _address(
    context: Any, builder: Any, array_type: Any, array: Any, i: Any, width: int = WIDTH
) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(data, [builder.mul(i, i.type(width))], inbounds=True)


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    if isinstance(kind, Lanes):
        return value
    blank = context.get_value_type(lanes)(ir.Undefined)
    first = builder.insert_element(
        blank, context.cast(builder, value, kind, lanes.dtype), _INDEX(0)
    )
    return builder.shuffle_vector(first, blank, ir.VectorType(_INDEX, lanes.width)(None))


def _load(array: Any, width: int) -> Callable[..., Any]:
    """The code for `array[i, :]`, where those are the last two arguments."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        address = _address(context, builder, array, args[-2], args[-1], width)
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=4)

    return emit


@intrinsic
def row_like(_: Any, lanes: Any, array: Any, i: Any) -> Any:
    """array[i, :], for rows as wide as `lanes`."""
    return lanes(lanes, array, types.intp), _load(array, lanes.width)


def _store(array: Any, value: Any, width: int) -> Callable[..., None]:
    """The code for `array[i, :] = value`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = _as_lanes(context, builder, args[2], value, Lanes(array.dtype, width))
        address = _address(context, builder, array, args[0], args[1], width)
        builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=4)

    return emit


@intrinsic
def set_row_like(_: Any, array: Any, i: Any, lanes: Any) -> Any:
    """array[i, :] = lanes, for rows as wide as those."""
    return types.void(array, types.intp, lanes), _store(array, lanes, lanes.width)


@intrinsic
def zero_lanes(_: Any, array: Any, places: Any) -> Any:
    """Zeros of the array's type, one for each of a tuple's places, whose number Numba knows."""
    lanes = Lanes(array.dtype, len(places))
    return lanes(array, places), lambda context, *_: context.get_value_type(lanes)(None)


def _accessors(width: int) -> tuple[Any, Any]:
    """The functions for `array[i, :]` and `array[i, :] = value`."""

    @intrinsic
    def load(_: Any, array: Any, i: Any) -> Any:
        return Lanes(array.dtype, width)(array, types.intp), _load(array, width)

    @intrinsic
    def store(_: Any, array: Any, i: Any, value: Any) -> Any:
        return types.void(array, types.intp, value), _store(array, value, width)

    return load, store


row, set_row = _accessors(WIDTH)
quad, set_quad = _accessors(QUAD)


@intrinsic
def entry(_: Any, array: Any, i: Any, j: Any) -> Any:
    """array[i, j], with a row length that the compiler knows."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, array, *args[:2])
        return builder.load(builder.gep(address, [args[2]], inbounds=True))

    return array.dtype(array, types.intp, types.intp), emit


@intrinsic
def replace(_: Any, lanes: Any, j: Any, value: Any) -> Any:
    """A copy of `lanes` with `value` in lane j."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        index = Lanes(types.int32)
        chosen = builder.icmp_signed(
            "==",
            ir.VectorType(_INDEX, WIDTH)(list(range(WIDTH))),
            _as_lanes(context, builder, args[1], j, index),
        )
        return builder.select(chosen, _as_lanes(context, builder, args[2], value, lanes), args[0])

    return lanes(lanes, j, value), emit


@intrinsic
def spread(_: Any, lanes: Any) -> Any:
    """For each j under 4, these lanes with every run of four filled by its j-th."""
    four = types.UniTuple(lanes, QUAD)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        masks = ([at - at % QUAD + j for at in range(WIDTH)] for j in range(QUAD))
        kind = ir.VectorType(_INDEX, WIDTH)
        found = [builder.shuffle_vector(args[0], args[0], kind(mask)) for mask in masks]
        return context.make_tuple(builder, four, found)

    return four(lanes), emit


@intrinsic
def stretched(_: Any, array: Any, i: Any) -> Any:
    """The i-th four entries of a vector, each in a run of four lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        four = _load(array, QUAD)(context, builder, Lanes(array.dtype, QUAD)(), args)
        mask = ir.VectorType(_INDEX, WIDTH)([at // QUAD for at in range(WIDTH)])
        return builder.shuffle_vector(four, four, mask)

    return Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        scalar = args[0].type.element
        reduce = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(scalar, [scalar, args[0].type]),
            f"llvm.vector.reduce.fadd.v{WIDTH}f{lanes.dtype.bitwidth}",
        )
        return builder.call(reduce, [scalar(-0.0), args[0]], fastmath=["reassoc"])

    return lanes.dtype(lanes), emit


@intrinsic
def multiply_add(_: Any, cs: Any, x: Any, ys: Any, down: Any, across: Any) -> Any:
    """c += X y for each c and y of two tuples of 16 by 16 tiles.

    X[i, j] lies i * down + j * across entries into x. Loading those is what bounds a single
    product, so two that share them are a fifth quicker.
    """
    lanes = Lanes(x.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        index, vector = context.get_value_type(types.intp), context.get_value_type(lanes)

        def row_at(kinds: Any, tiles: Any, i: Any) -> list[Any]:
            found = zip(kinds, cgutils.unpack_tuple(builder, tiles), strict=True)
            addresses = (_address(context, builder, kind, tile, i) for kind, tile in found)
            return [builder.bitcast(each, vector.as_pointer()) for each in addresses]

        # As many rows as fill half the registers: enough to hide a multiply-add's latency.
        wide = "+avx512f" in context.codegen().magic_tuple()[2]
        together = (512 if wide else 128) // x.dtype.bitwidth // len(cs)
        sums = [[cgutils.alloca_once(builder, vector) for _ in cs] for _ in range(together)]
        entries = _address(context, builder, x, args[1], index(0))
        with cgutils.for_range_slice(builder, index(0), index(WIDTH), index(together)) as (top, _):
            rows = [builder.add(top, index(i)) for i in range(together)]
            places = [
                pair
                for i, slots in zip(rows, sums, strict=True)
                for pair in zip(row_at(cs, args[0], i), slots, strict=True)
            ]
            # The products are summed first, since one by one the small ones would be lost in c.
            for _, slot in places:
                builder.store(vector(None), slot)
            with cgutils.for_range(builder, index(WIDTH)) as loop:
                y_rows = [builder.load(y, align=4) for y in row_at(ys, args[2], loop.index)]
                for i, slots in zip(rows, sums, strict=True):
                    at = builder.add(builder.mul(i, args[3]), builder.mul(loop.index, args[4]))
                    x_ij = builder.load(builder.gep(entries, [at]))
                    factor = _as_lanes(context, builder, x_ij, x.dtype, lanes)
                    for slot, y_j in zip(slots, y_rows, strict=True):
                        term = builder.fmul(factor, y_j, flags=["contract"])
                        added = builder.fadd(builder.load(slot), term, flags=["contract"])
                        builder.store(added, slot)
            for c_i, slot in places:
                builder.store(builder.fadd(builder.load(c_i, align=4), builder.load(slot)), c_i, 4)

    return types.void(cs, x, ys, types.intp, types.intp), emit


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    """Give Lanes an arithmetic operator; a scalar operand stands for a copy in each lane."""

    def result(a: Any, b: Any) -> Any:
        return next((each for each in (a, b) if isinstance(each, Lanes)), None)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (
            _as_lanes(context, builder, value, kind, signature.return_type)
            for value, kind in zip(args, signature.args, strict=True)
        )
        return getattr(builder, instruction)(left, right, flags=["contract"])

    for each in operators:
        type_callable(each)(lambda _: result)
        for kinds in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
            lower_builtin(each, *kinds)(emit)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv)
