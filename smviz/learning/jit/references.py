"""A numba type that passes a named tuple of arrays by reference. Importing this imports numba.

numba passes a tuple by value, as one argument for each field of each array. A kernel's state has
hundreds of those, and most of the compile time would be spent on copying them at every call.

A reference points into the stack frame of the entry point's wrapper, and supports only reading
attributes. A nested named tuple is read as a reference too.
"""

# The stubs of numba do not describe its extension API.
# mypy: disable-error-code="attr-defined, misc, no-untyped-call, untyped-decorator"

from hashlib import sha256
from typing import Any

from llvmlite import ir
from numba import typeof, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)


class TupleReference(types.Type):
    """A pointer to a named tuple of the numba type `tuple_type`."""

    def __init__(self, tuple_type: Any) -> None:
        self.tuple_type = tuple_type
        # The name is part of every symbol, so it has a digest in place of the fields' types.
        digest = sha256(tuple_type.name.encode()).hexdigest()[:8]
        super().__init__(f"{tuple_type.instance_class.__name__}_{digest}")

    @property
    def key(self) -> Any:
        return self.tuple_type


def register_reference_type(tuple_class: Any) -> None:
    """Make numba pass each instance of the named tuple class `tuple_class` by reference."""
    typeof_impl.register(tuple_class, lambda value, _: TupleReference(_infer_value_type(value)))


def _infer_value_type(value: Any) -> Any:
    """Return the numba type of `value`, with every named tuple stored inline."""
    if not hasattr(value, "_fields"):
        return typeof(value)
    return types.NamedTuple([_infer_value_type(field) for field in value], type(value))


@register_model(TupleReference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: TupleReference) -> None:
        pointer = manager.lookup(reference.tuple_type).get_value_type().as_pointer()
        super().__init__(manager, reference, pointer)


@infer_getattr
class _ReferenceAttributes(AttributeTemplate):
    key = TupleReference

    def generic_resolve(self, reference: TupleReference, name: str) -> Any:
        field_type = reference.tuple_type[reference.tuple_type.fields.index(name)]
        is_nested = isinstance(field_type, types.NamedTuple)
        return TupleReference(field_type) if is_nested else field_type


@lower_getattr_generic(TupleReference)
def _emit_getattr(
    context: Any, builder: Any, reference: TupleReference, pointer: Any, name: str
) -> Any:
    index = reference.tuple_type.fields.index(name)
    field = cgutils.gep_inbounds(builder, pointer, 0, index)
    is_nested = isinstance(reference.tuple_type[index], types.NamedTuple)
    return field if is_nested else _emit_invariant_load(builder, field)


def _emit_invariant_load(builder: Any, pointer: Any) -> Any:
    """Emit a load that LLVM may assume no store to an array element invalidates.

    An aggregate is loaded by scalars, since LLVM can drop the metadata when it splits a load.
    """
    value_type = pointer.type.pointee
    if not isinstance(value_type, ir.Aggregate):
        value = builder.load(pointer)
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value
    value = value_type(ir.Undefined)
    for index in range(len(value_type.elements)):
        element = _emit_invariant_load(builder, cgutils.gep_inbounds(builder, pointer, 0, index))
        value = builder.insert_value(value, element, index)
    return value


@unbox(TupleReference)
def _unbox_reference(reference: TupleReference, python_object: Any, unboxer: Any) -> Any:
    builder = unboxer.builder
    pointer = cgutils.alloca_once(builder, unboxer.context.get_value_type(reference.tuple_type))
    is_error = _emit_unboxing(reference.tuple_type, python_object, pointer, unboxer)
    return NativeValue(pointer, is_error=is_error)


def _emit_unboxing(value_type: Any, python_object: Any, pointer: Any, unboxer: Any) -> Any:
    """Emit the conversion of `python_object` into `pointer`, and return the error flag."""
    builder = unboxer.builder
    if not isinstance(value_type, types.NamedTuple):
        native = unboxer.unbox(value_type, python_object)
        builder.store(native.value, pointer)
        return native.is_error
    is_error = cgutils.false_bit
    for index, field_type in enumerate(value_type):
        item = unboxer.pyapi.tuple_getitem(python_object, index)
        field = cgutils.gep_inbounds(builder, pointer, 0, index)
        is_error = builder.or_(is_error, _emit_unboxing(field_type, item, field, unboxer))
    return is_error
