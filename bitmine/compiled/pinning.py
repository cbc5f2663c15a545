"""Passing a NamedTuple of arrays by reference.

Numba passes a tuple as all the fields of all its arrays, and compiles code to move them at each call.
A kernel that pins its state hands its steps one pointer instead, which compiles several times faster.
"""

from __future__ import annotations

from typing import Any, Protocol, TypeVar, cast

from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, register_model

State = TypeVar("State")


class Pinned(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Pinned[{target.instance_class.__name__}]")

    @property
    def key(self) -> Any:
        return self.target


@register_model(Pinned)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, pinned: Pinned) -> None:
        super().__init__(manager, pinned, manager.lookup(pinned.target).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = Pinned

    def generic_resolve(self, pinned: Pinned, name: str) -> Any:  # type: ignore[override]
        field = pinned.target[pinned.target.fields.index(name)]
        return Pinned(field) if isinstance(field, types.BaseNamedTuple) else field


@lower_getattr_generic(Pinned)
def _read_field(context: Any, builder: Any, pinned: Pinned, pointer: Any, name: str) -> Any:
    index = pinned.target.fields.index(name)
    field = cgutils.gep_inbounds(builder, pointer, 0, index)
    return field if isinstance(pinned.target[index], types.BaseNamedTuple) else builder.load(field)


@intrinsic
def _pin(_: Any, state: Any) -> Any:
    return Pinned(state)(state), lambda _, builder, __, args: cgutils.alloca_once_value(builder, args[0])


class _Pin(Protocol):
    def __call__(self, state: State) -> State:
        """A reference to `state` that reads like it, valid until the kernel returns."""


pin = cast(_Pin, _pin)
