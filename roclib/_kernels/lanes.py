"""Sixteen numbers that a kernel handles as one.

`load` makes lanes from a float32 or uint32 array. They take Python's operators, with each other
or with a scalar, and a comparison gives 1 or 0 in each lane. LLVM maps them onto whatever vector
registers the CPU has: one with AVX-512, two with AVX2, four with SSE or NEON. The width is part
of the source and not of the CPU, so every sum is taken in the same order everywhere.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

WIDTH = 16

Lanes: TypeAlias = Any  # For annotations: lanes exist only inside compiled code.

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_WORDS = ir.VectorType(ir.IntType(32), WIDTH)


def padded(count: int, multiple: int = WIDTH) -> int:
    return -(-count // multiple) * multiple


def aligned(shape: int | tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray:
    """Zeros that start on a 64-byte line, so that no whole vector straddles two lines."""
    size = math.prod(shape) if isinstance(shape, tuple) else shape
    spare = np.zeros(size + WIDTH, dtype)
    skip = -spare.ctypes.data % 64 // spare.itemsize
    return spare[skip : skip + size].reshape(shape)


class _LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"lanes({dtype})")


_floats, _words = _LanesType(types.float32), _LanesType(types.uint32)
_LANES_OF = {types.float32: _floats, types.uint32: _words}


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, _FLOATS if lanes == _floats else _WORDS)


def _shuffle(builder: Any, vector: Any, picks: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), picks)
    return builder.shuffle_vector(vector, vector, mask)


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: _LanesType) -> Any:
    """Lanes as they are, or a scalar copied into every lane."""
    if isinstance(kind, _LanesType):
        return value
    scalar = context.cast(builder, value, kind, lanes.dtype)
    empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, scalar, cgutils.int32_t(0)), [0] * WIDTH)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    shape = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), args)


# ---- Operators ----


def _define(symbols: list[Any], emit: dict[Any, Callable[..., Any]], result: Any = None) -> None:
    """Teach Numba a binary operator; `emit` builds its instruction for each type of lanes."""

    def typer(a: Any, b: Any) -> Any:
        lanes = {kind for kind in (a, b) if not isinstance(kind, types.Number)}
        return (result or lanes.pop()) if len(lanes) == 1 and lanes <= emit.keys() else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = next(kind for kind in signature.args if isinstance(kind, _LanesType))
        pairs = zip(args, signature.args, strict=True)
        return emit[lanes](builder, *(_spread(context, builder, *pair, lanes) for pair in pairs))

    for symbol in symbols:
        type_callable(symbol)(lambda context: typer)
        for kinds in (_LanesType,) * 2, (_LanesType, types.Number), (types.Number, _LanesType):
            lower_builtin(symbol, *kinds)(lower)


def _comparison(sign: str) -> dict[Any, Callable[..., Any]]:
    return {
        _floats: lambda builder, a, b: builder.zext(builder.fcmp_ordered(sign, a, b), _WORDS),
        _words: lambda builder, a, b: builder.zext(builder.icmp_unsigned(sign, a, b), _WORDS),
    }


def _choice(sign: str) -> dict[Any, Callable[..., Any]]:
    return {_floats: lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)}


def minimum(a: Lanes, b: Lanes) -> Lanes:
    """The smaller in each lane, and `b` where `a` is NaN."""


def maximum(a: Lanes, b: Lanes) -> Lanes:
    """The larger in each lane, and `b` where `a` is NaN."""


_IR = ir.IRBuilder
_define([operator.add, operator.iadd], {_floats: _IR.fadd, _words: _IR.add})
_define([operator.sub, operator.isub], {_floats: _IR.fsub, _words: _IR.sub})
_define([operator.mul, operator.imul], {_floats: _IR.fmul})
_define([operator.truediv], {_floats: _IR.fdiv})
_define([operator.and_], {_words: _IR.and_})
_define([operator.or_], {_words: _IR.or_})
_define([operator.xor, operator.ixor], {_words: _IR.xor})
_define([operator.lshift], {_words: _IR.shl})
_define([operator.rshift], {_words: _IR.lshr})
_define([operator.gt], _comparison(">"), _words)
_define([operator.ge], _comparison(">="), _words)
_define([minimum], _choice("<"))
_define([maximum], _choice(">"))


def _unary(source: Any, result: Any, emit: Callable[..., Any]) -> Any:
    def operation(typing_context: Any, lanes: Any) -> Any:
        if lanes != source:
            return None
        return result(source), lambda context, builder, signature, args: emit(builder, args[0])

    return intrinsic(operation)


sqrt = _unary(_floats, _floats, lambda builder, x: _call(builder, "llvm.sqrt.v16f32", _FLOATS, x))
# Conversions of the value, from 0 to 2³¹; then the same bits read as the other type.
to_float = _unary(_words, _floats, lambda builder, x: builder.sitofp(x, _FLOATS))
truncate = _unary(_floats, _words, lambda builder, x: builder.fptosi(x, _WORDS))
bits_of = _unary(_floats, _words, lambda builder, x: builder.bitcast(x, _WORDS))
from_bits = _unary(_words, _floats, lambda builder, x: builder.bitcast(x, _FLOATS))


@intrinsic
def full(typing_context: Any, value: Any) -> Any:
    """A scalar in every lane: float32 lanes from a float, uint32 lanes from an integer."""
    lanes = _floats if isinstance(value, types.Float) else _words

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _spread(context, builder, args[0], value, lanes)

    return lanes(value), emit


@intrinsic
def where(typing_context: Any, condition: Any, a: Any, b: Any) -> Any:
    """Lanes of `a` where the condition is not 0, and of `b` elsewhere."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.icmp_unsigned("!=", args[0], _WORDS(None)), *args[1:])

    return (a(condition, a, b), emit) if condition == _words and a == b else None


# ---- From sixteen numbers to one ----


def _fold(builder: Any, vector: Any, combine: Callable[..., Any]) -> Any:
    """Combine the two halves until one lane is left."""
    while (half := vector.type.count // 2) > 0:
        halves = (_shuffle(builder, vector, list(range(at, at + half))) for at in (0, half))
        vector = combine(builder, *halves)
    return builder.extract_element(vector, cgutils.int32_t(0))


_LONGS = ir.VectorType(ir.IntType(64), WIDTH)
total = _unary(_floats, types.float32, lambda builder, x: _fold(builder, x, _IR.fadd))
total_count = _unary(_words, types.int64, lambda b, x: _fold(b, b.zext(x, _LONGS), _IR.add))
lowest = _unary(_floats, types.float32, lambda b, x: _fold(b, x, _choice("<")[_floats]))
highest = _unary(_floats, types.float32, lambda b, x: _fold(b, x, _choice(">")[_floats]))


# ---- Memory. Nothing checks bounds: callers pad their arrays to whole vectors. ----


def _holds_lanes(array: Any) -> bool:
    return isinstance(array, types.Array) and array.layout == "C" and array.dtype in _LANES_OF


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Where `array[index]` is, for a call that starts with (array, index)."""
    kind, index_kind = signature.args[:2]
    if isinstance(index_kind, types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, args[1]), index_kind, strict=True))
    else:
        parts = [(args[1], index_kind)]
    indices = [context.cast(builder, *part, types.intp) for part in parts]
    indices += [cgutils.intp_t(0)] * (kind.ndim - len(indices))
    array = context.make_array(kind)(context, builder, args[0])
    return cgutils.get_item_pointer(context, builder, kind, array, indices)


@intrinsic
def load(typing_context: Any, array: Any, index: Any) -> Any:
    """The sixteen numbers that start at `array[index]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = context.get_value_type(signature.return_type).as_pointer()
        address = builder.bitcast(_address(context, builder, signature, args), pointer)
        return builder.load(address, align=4)

    return (_LANES_OF[array.dtype](array, index), emit) if _holds_lanes(array) else None


@intrinsic
def store(typing_context: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write sixteen numbers, starting at `array[index]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        builder.store(args[2], builder.bitcast(address, args[2].type.as_pointer()), align=4)
        return context.get_dummy_value()

    fits = _holds_lanes(array) and lanes == _LANES_OF[array.dtype]
    return (types.none(array, index, lanes), emit) if fits else None


@intrinsic
def store_chosen(typing_context: Any, array: Any, index: Any, lanes: Any, chosen: Any) -> Any:
    """Write the chosen float32 lanes side by side from `array[index]`, and count them."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        mask = builder.icmp_unsigned("!=", args[3], _WORDS(None))
        _call(builder, "llvm.masked.compressstore.v16f32", ir.VoidType(), args[2], address, mask)
        count = builder.ctpop(builder.bitcast(mask, ir.IntType(WIDTH)))
        return builder.zext(count, cgutils.intp_t)

    fits = _holds_lanes(array) and lanes == _floats == _LANES_OF[array.dtype]
    return (types.intp(array, index, lanes, chosen), emit) if fits else None


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start fetching `array[index]` into the cache. An index past the end does no harm."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        to_read, near, as_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, to_read, near, as_data)
        return context.get_dummy_value()

    return (types.none(array, index), emit) if _holds_lanes(array) else None
