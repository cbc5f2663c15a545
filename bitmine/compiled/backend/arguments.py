"""A kernel's arguments, read from the words that `jit` flattens them to.

Numba passes a tuple as all the fields of all its arrays, and compiles code to move them at each call. Here
a NamedTuple is pinned: steps get one pointer to it, which compiles several times faster.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager, models
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, register_model
from numba.np.arrayobj import populate_array


class Pinned(types.Type):
    def __init__(self, target: types.NamedTuple) -> None:
        self.target = target
        super().__init__(f"Pinned[{target.instance_class.__name__}]")

    @property
    def key(self) -> types.NamedTuple:
        return self.target


@register_model(Pinned)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, pinned: Pinned) -> None:
        super().__init__(manager, pinned, manager.lookup(pinned.target).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = Pinned

    def generic_resolve(self, pinned: Pinned, name: str) -> types.Type:  # type: ignore[override]
        return pinned.target[pinned.target.fields.index(name)]


@lower_getattr_generic(Pinned)
def _read_field(context: BaseContext, builder: ir.IRBuilder, pinned: Pinned, pointer: ir.Value, name: str) -> ir.Value:
    return builder.load(cgutils.gep_inbounds(builder, pointer, 0, pinned.target.fields.index(name)))


def unpacker(arguments: tuple[object, ...]) -> Any:
    """A function for compiled code, from a pointer to the words to a tuple of arguments like these."""
    kind = types.Tuple([_type_of(argument) for argument in arguments])

    def emit(context: BaseContext, builder: ir.IRBuilder, _: object, args: tuple[ir.Value]) -> ir.Value:
        words = _words_at(builder, args[0])
        return context.make_tuple(builder, kind, [_read(context, builder, part, words) for part in kind])

    return intrinsic(lambda _, frame: (kind(frame), emit))


def _words_at(builder: ir.IRBuilder, pointer: ir.Value) -> Iterator[ir.Value]:
    return (builder.load(cgutils.gep(builder, pointer, at)) for at in count())


def _type_of(value: object) -> types.Type:
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    if isinstance(value, tuple):
        return Pinned(types.NamedTuple([_type_of(part) for part in value], type(value)))
    return types.int64


def _read(context: BaseContext, builder: ir.IRBuilder, kind: types.Type, words: Iterator[ir.Value]) -> ir.Value:
    if isinstance(kind, types.Array):
        return _read_array(context, builder, kind, words)
    if isinstance(kind, Pinned):
        fields = [_read(context, builder, part, words) for part in kind.target]
        return cgutils.alloca_once_value(builder, context.make_tuple(builder, kind.target, fields))
    return next(words)


def _read_array(context: BaseContext, builder: ir.IRBuilder, kind: types.Array, words: Iterator[ir.Value]) -> ir.Value:
    """From the address of an ndarray. After its header, NumPy's C interface puts `data`, `nd` and `dimensions`."""
    array, header_size = context.make_array(kind)(context, builder), object.__basicsize__
    fields = builder.inttoptr(builder.add(next(words), cgutils.intp_t(header_size)), cgutils.intp_t.as_pointer())
    data, _, dimensions = islice(_words_at(builder, fields), 3)
    data, dimensions = builder.inttoptr(data, array.data.type), builder.inttoptr(dimensions, fields.type)
    shape = list(islice(_words_at(builder, dimensions), kind.ndim))
    strides = [context.get_constant(types.intp, context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for size in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], size))
    return populate_array(array, data, shape, strides, itemsize=strides[-1], meminfo=None)._getvalue()
