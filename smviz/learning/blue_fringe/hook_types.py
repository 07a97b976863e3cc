"""The numba types of the view, the states and the pairs in a compiled hook."""

# The stubs of numba do not describe its extension API.
# mypy: disable-error-code="misc, no-untyped-call, override, untyped-decorator"

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

from smviz.learning.blue_fringe.heuristic_interface import GraphView, HeuristicState


class GraphViewType(types.Type):
    """The address of `GraphView.table`, which has the attributes of the `GraphView`."""


class StateType(types.NamedTuple):
    """A `HeuristicState`. numba adds methods to a class of types, so it needs its own."""


class PairType(types.Record):
    """A row of `HookArrays.pairs`, to which `hook_compiler` adds the fields of `HeuristicPair`."""


VIEW_TYPE = GraphViewType("GraphView")
_STATE_FIELD_TYPES = [types.float64] * 5 + [types.int64] * 2 + [VIEW_TYPE]
_PAIR_COLUMNS = [
    *(f"{state}_{name}" for name in ("root", "flags", "previous") for state in ("first", "second")),
    *("integer_depth", "action", "parent", "graph_view"),
]
PAIR_TYPE = PairType(
    [(name, {"type": types.int64, "offset": 8 * i}) for i, name in enumerate(_PAIR_COLUMNS)],
    size=8 * len(_PAIR_COLUMNS),
    aligned=True,
)
_ATTRIBUTE_TYPES = {
    name: types.Array(getattr(types, dtype), 1, "A")
    for name, dtype in GraphView.ARRAY_DTYPES.items()
} | dict.fromkeys(GraphView.INTEGERS, types.int64)

register_model(GraphViewType)(models.OpaqueModel)
register_model(StateType)(models.TupleModel)
register_model(PairType)(models.RecordModel)


@infer_getattr
class _GraphViewAttributes(AttributeTemplate):
    key = GraphViewType

    def generic_resolve(self, view: Any, name: str) -> Any:
        return _ATTRIBUTE_TYPES.get(name)


def _emit_table_load(builder: Any, view: Any, index: int) -> Any:
    table = builder.bitcast(view, cgutils.intp_t.as_pointer())
    return builder.load(builder.gep(table, [cgutils.intp_t(index)]))


def _emit_array(context: Any, builder: Any, array_type: Any, row: list[Any]) -> Any:
    """Emit an array without an owner from `row`: its address, length and stride."""
    address, length, stride = row
    array = context.make_array(array_type)(context, builder)
    item_type = context.get_data_type(array_type.dtype)
    context.populate_array(
        array,
        data=builder.inttoptr(address, item_type.as_pointer()),
        shape=[length],
        strides=[stride],
        itemsize=context.get_abi_sizeof(item_type),
        meminfo=None,
    )
    return array._getvalue()


@lower_getattr_generic(GraphViewType)
def _emit_attribute(context: Any, builder: Any, view_type: Any, view: Any, name: str) -> Any:
    if name in GraphView.INTEGERS:
        index = 3 * len(GraphView.ARRAY_DTYPES) + GraphView.INTEGERS.index(name)
        return _emit_table_load(builder, view, index)
    start = 3 * list(GraphView.ARRAY_DTYPES).index(name)
    row = [_emit_table_load(builder, view, index) for index in range(start, start + 3)]
    return _emit_array(context, builder, _ATTRIBUTE_TYPES[name], row)


@intrinsic
def to_view(typing_context: Any, address: Any) -> Any:
    """Return the view whose table is at `address`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], cgutils.voidptr_t)

    return VIEW_TYPE(types.int64), emit


@intrinsic
def to_state(typing_context: Any, fields: Any) -> Any:
    """Return the plain named tuple `fields` as a `StateType`."""
    state_type = StateType(_STATE_FIELD_TYPES, HeuristicState)
    signature = state_type(types.NamedTuple(_STATE_FIELD_TYPES, HeuristicState))
    return signature, lambda context, builder, signature, values: values[0]


@intrinsic
def read_pairs(typing_context: Any, view: Any, pair_count: Any) -> Any:
    """Return the first `pair_count` rows of the view's `pairs`, as an array of records."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        index = 3 * list(GraphView.ARRAY_DTYPES).index("pairs")
        address = _emit_table_load(builder, values[0], index)
        row = [address, values[1], cgutils.intp_t(PAIR_TYPE.size)]
        return _emit_array(context, builder, signature.return_type, row)

    return types.Array(PAIR_TYPE, 1, "C")(VIEW_TYPE, types.int64), emit
