"""The LLVM instructions behind each function of `lanes`."""

from __future__ import annotations

import operator
from collections.abc import Callable

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.cpu import CPUContext as Context
from numba.core.datamodel import models
from numba.core.imputils import lower_builtin
from numba.core.types import Type
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import intrinsic, register_model
from numba.np.numpy_support import as_dtype

from bitmine.compiled import lanes
from bitmine.compiled.lanes import HALF_LANES, LANES

Values = tuple[ir.Value, ...]
Definition = tuple[object, Callable[..., ir.Value]]  # a signature, and what emits the code

INSTRUCTIONS: dict[Callable[..., object], object] = {}

_WORD, _HALF = ir.IntType(64), ir.IntType(32)
_VECTOR, _HALVES = ir.VectorType(_WORD, LANES), ir.VectorType(_HALF, HALF_LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _Register(models.PrimitiveModel):
    def __init__(self, manager: object, numba_type: Type) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _instruction(definition: Callable[..., Definition]) -> None:
    """For the function of the same name. The definition gets a context and the types of its arguments."""
    INSTRUCTIONS[getattr(lanes, definition.__name__)] = intrinsic(prefer_literal=True)(definition)


def _define(function: Callable[..., object], instruction: str) -> None:
    cases = {"cases": [_lanes(_lanes, _lanes)]}
    infer_global(function)(type(f"Lanes_{function.__name__}", (ConcreteTemplate,), cases))
    lower_builtin(function, _LanesType, _LanesType)(lambda _, builder, __, args: getattr(builder, instruction)(*args))


_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.add, "add")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")


def _call(builder: ir.IRBuilder, name: str, result: ir.Type, *values: ir.Value) -> ir.Value:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _as_word(builder: ir.IRBuilder, flags: ir.Value) -> ir.Value:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), _WORD)


def _broadcast(builder: ir.IRBuilder, value: ir.Value, size: int) -> ir.Value:
    empty = ir.Constant(ir.VectorType(value.type, size), None)
    first = builder.insert_element(empty, value, _HALF(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_HALF, size), None))


def _kind(array: types.Array) -> ir.VectorType:
    """A vector of the array's numbers."""
    bits = 8 * as_dtype(array.dtype).itemsize
    return ir.VectorType(ir.IntType(bits), 512 // bits)


def _address(
    context: Context, builder: ir.IRBuilder, array_type: types.Array, array: ir.Value, at: ir.Value
) -> ir.Value:
    array = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        last = builder.add(at, _WORD(_kind(array_type).count - 1))
        for index in (at, last):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), _VECTOR.as_pointer())


@_instruction
def load(_: object, array: types.Array, at: Type) -> Definition:
    def emit(context: Context, builder: ir.IRBuilder, _: object, args: Values) -> ir.Value:
        return builder.load(_address(context, builder, array, *args), align=1)

    return _lanes(array, types.int64), emit


@_instruction
def with_lane(_: object, vector: Type, lane: Type, word: Type) -> Definition:
    def emit(_: Context, builder: ir.IRBuilder, __: object, args: Values) -> ir.Value:
        return builder.insert_element(args[0], args[2], args[1])

    return _lanes(_lanes, types.int64, types.int64), emit


@_instruction
def store(_: object, array: types.Array, at: Type, vector: Type) -> Definition:
    def emit(context: Context, builder: ir.IRBuilder, _: object, args: Values) -> ir.Value:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=1)

    return types.void(array, types.int64, _lanes), emit


@_instruction
def store_some(_: object, array: types.Array, at: Type, vector: Type, wanted: Type) -> Definition:
    kind = _kind(array)

    def emit(context: Context, builder: ir.IRBuilder, _: object, args: Values) -> ir.Value:
        flags = builder.icmp_unsigned("!=", builder.bitcast(args[3], kind), kind(None))
        features = context.codegen().magic_tuple()[-1]
        write = _compress if "+avx512f" in features else _permute if "+avx2" in features else _write_each
        write(builder, _address(context, builder, array, *args[:2]), builder.bitcast(args[2], kind), flags)
        return builder.ctpop(_as_word(builder, flags))

    return types.int64(array, types.int64, _lanes, _lanes), emit


def _compress(builder: ir.IRBuilder, address: ir.Value, numbers: ir.Value, flags: ir.Value) -> None:
    """Without AVX-512, LLVM would do this through the stack, and stall on reading the vector back."""
    kind = numbers.type
    name = f"llvm.experimental.vector.compress.v{kind.count}{kind.element}"
    kept = _call(builder, name, kind, numbers, flags, kind(ir.Undefined))
    builder.store(builder.bitcast(kept, _VECTOR), address, align=1)


def _permute(builder: ir.IRBuilder, address: ir.Value, numbers: ir.Value, flags: ir.Value) -> None:
    """Each half of the vector, in the order that a table gives for its flags."""
    lanes, eight = numbers.type.count // 2, ir.VectorType(_HALF, 8)
    orders = (sorted(range(8), key=lambda place: not bits >> place * lanes // 8 & 1) for bits in range(1 << lanes))
    table = cgutils.global_constant(
        builder, builder.module.get_unique_name("orders"), ir.ArrayType(eight, 1 << lanes)(list(map(eight, orders)))
    )
    place, numbers = builder.bitcast(address, numbers.type.element.as_pointer()), builder.bitcast(numbers, _HALVES)
    for half in range(2):
        bits = builder.and_(builder.lshr(_as_word(builder, flags), _WORD(half * lanes)), _WORD((1 << lanes) - 1))
        some = builder.shuffle_vector(numbers, numbers, eight(list(range(8 * half, 8 * half + 8))))
        kept = _call(builder, "llvm.x86.avx2.permd", eight, some, builder.load(builder.gep(table, [_WORD(0), bits])))
        builder.store(kept, builder.bitcast(place, eight.as_pointer()), align=1)
        place = builder.gep(place, [builder.ctpop(bits)])


def _write_each(builder: ir.IRBuilder, address: ir.Value, numbers: ir.Value, flags: ir.Value) -> None:
    place = builder.bitcast(address, numbers.type.element.as_pointer())
    for lane in map(_HALF, range(numbers.type.count)):
        builder.store(builder.extract_element(numbers, lane), place)
        place = builder.gep(place, [builder.zext(builder.extract_element(flags, lane), _WORD)])


@_instruction
def prefetch(_: object, array: types.Array, at: Type) -> Definition:
    def emit(context: Context, builder: ir.IRBuilder, _: object, args: Values) -> ir.Value:
        address = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        for_reading, into_every_level, of_data = _HALF(0), _HALF(3), _HALF(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, into_every_level, of_data)

    return types.void(array, types.int64), emit


@_instruction
def splat(_: object, word: Type) -> Definition:
    return _lanes(types.int64), lambda _, builder, __, args: _broadcast(builder, args[0], LANES)


def _reduction(name: str) -> object:
    def emit(_: Context, builder: ir.IRBuilder, __: object, args: Values) -> ir.Value:
        return _call(builder, f"llvm.vector.reduce.{name}.v8i64", _WORD, args[0])

    return intrinsic(lambda _, vector: (types.int64(_lanes), emit))


INSTRUCTIONS |= {
    lanes.total: _reduction("add"),
    lanes.largest: _reduction("smax"),
    lanes.common_bits: _reduction("and"),
}


@_instruction
def pair_sums(_: object, first: Type, second: Type, distance: types.IntegerLiteral) -> Definition:
    apart = distance.literal_value
    lower = [place for place in range(2 * LANES) if not place & apart]

    def emit(_: Context, builder: ir.IRBuilder, __: object, args: Values) -> ir.Value:
        sides = (ir.VectorType(_HALF, LANES)([place + side for place in lower]) for side in (0, apart))
        return builder.add(*(builder.shuffle_vector(*args[:2], side) for side in sides))

    return _lanes(_lanes, _lanes, distance), emit


@_instruction
def at_least(_: object, vector: Type, limit: Type) -> Definition:
    def emit(_: Context, builder: ir.IRBuilder, __: object, args: Values) -> ir.Value:
        return builder.sext(builder.icmp_signed(">=", args[0], _broadcast(builder, args[1], LANES)), _VECTOR)

    return _lanes(_lanes, types.int64), emit


@_instruction
def bits_of(_: object, vector: Type) -> Definition:
    def emit(_: Context, builder: ir.IRBuilder, __: object, args: Values) -> ir.Value:
        return _as_word(builder, builder.icmp_unsigned("!=", args[0], _VECTOR(None)))

    return types.int64(_lanes), emit


@_instruction
def popcount(_: object, bits: Type) -> Definition:
    kind, name = (_lanes, "llvm.ctpop.v8i64") if bits == _lanes else (types.int64, "llvm.ctpop.i64")
    return kind(kind), lambda _, builder, __, args: _call(builder, name, args[0].type, args[0])


@_instruction
def lowest_bit(_: object, word: Type) -> Definition:
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], cgutils.false_bit)


@_instruction
def halves_below(_: object, vector: Type, limit: Type) -> Definition:
    def emit(_: Context, builder: ir.IRBuilder, __: object, args: Values) -> ir.Value:
        limits = _broadcast(builder, args[1], HALF_LANES)
        return _as_word(builder, builder.icmp_signed("<", builder.bitcast(args[0], limits.type), limits))

    return types.int64(_lanes, types.int32), emit


@_instruction
def superset_sums(_: object, vector: Type) -> Definition:
    def emit(_: Context, builder: ir.IRBuilder, __: object, args: Values) -> ir.Value:
        sums = builder.bitcast(args[0], _HALVES)
        for bit in (1, 2, 4, 8):
            partners = [HALF_LANES + place if place & bit else place | bit for place in range(HALF_LANES)]
            sums = builder.add(sums, builder.shuffle_vector(sums, _HALVES(None), _HALVES(partners)))
        return builder.bitcast(sums, _VECTOR)

    return _lanes(_lanes), emit


@_instruction
def select(_: object, condition: Type, if_true: Type, if_false: Type) -> Definition:
    def emit(_: Context, builder: ir.IRBuilder, __: object, args: Values) -> ir.Value:
        choice = builder.select(*args)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), emit


@_instruction
def call(_: object, hook: Type) -> Definition:
    def emit(context: Context, builder: ir.IRBuilder, _: object, args: Values) -> ir.Value:
        frame = context.make_array(hook)(context, builder, args[0]).data
        entry = builder.inttoptr(builder.load(frame), ir.FunctionType(_HALF, [frame.type] * 3).as_pointer())
        places = [builder.gep(frame, [_WORD(at)]) for at in (1, 2, 3)]
        failed = builder.icmp_signed("!=", builder.call(entry, places), _HALF(0))
        if context.enable_boundscheck:
            with builder.if_then(failed):
                context.call_conv.return_user_exc(builder, IndexError)
        return builder.load(places[0])

    return types.int64(hook), emit
