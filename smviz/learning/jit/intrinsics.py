"""Low-level operations for the kernels, each with a Python and a compiled implementation.

The functions here are what the Python kernels call. `register_intrinsics` overloads each with LLVM
instructions for the compiled kernels. The two implementations must return the same values.
"""

from ctypes import CFUNCTYPE, c_double, c_int64
from typing import Any

Array = Any  # a NumPy array or a memoryview
CallbackPrototype = CFUNCTYPE(c_double, c_int64, c_int64)


def prefetch_item(array: Array, index: int) -> None:
    """Hint that `array[index]` will be read soon. The Python implementation does nothing."""


def find_lowest_bit(bits: int) -> int:
    """Return the index of the lowest set bit of `bits`, which must not be 0."""
    return (bits & -bits).bit_length() - 1


def to_unsigned(number: int) -> int:
    """Return `number`, as a `uint64` when compiled.

    An unsigned loop index needs no check for negative values, so the loop can be vectorised.
    """
    return number


def atomic_store(array: Array, index: int, value: int) -> None:
    """Set `array[index]` to `value` with release ordering. `array` holds 64-bit integers."""
    array[index] = value


def atomic_load(array: Array, index: int) -> int:
    """Return `array[index]` with acquire ordering. `array` holds 64-bit integers."""
    return int(array[index])


def invoke_callback(callback_address: int, pairs_address: int, pair_count: int) -> float:
    """Call the `CallbackPrototype` at `callback_address` with `pairs_address` and `pair_count`."""
    return float(CallbackPrototype(callback_address)(pairs_address, pair_count))


def register_intrinsics() -> None:
    """Register the compiled implementation of each function in this module with numba."""
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils
    from numba.cpython.unsafe.numbers import trailing_zeros
    from numba.extending import intrinsic, overload

    def get_item_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        """Emit the address of element `values[1]` of the array `values[0]`."""
        array_type = signature.args[0]
        array = context.make_array(array_type)(context, builder, values[0])
        return cgutils.get_item_pointer(context, builder, array_type, array, values[1:2])

    def emit_prefetch(context: Any, builder: Any, signature: Any, values: Any) -> None:
        """Emit a prefetch of element `values[1]` of the array `values[0]`."""
        item = get_item_pointer(context, builder, signature, values)
        int32 = ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        prefetcher = cgutils.get_or_insert_function(
            builder.module, function_type, "llvm.prefetch.p0"
        )
        # Arguments: read access, maximum locality, data cache.
        builder.call(
            prefetcher, [builder.bitcast(item, cgutils.voidptr_t), int32(0), int32(3), int32(1)]
        )

    prefetcher = intrinsic(
        lambda context, array, index: (types.void(array, types.intp), emit_prefetch)
    )
    overload(prefetch_item)(lambda array, index: lambda array, index: prefetcher(array, index))
    overload(find_lowest_bit)(lambda bits: lambda bits: types.int64(trailing_zeros(bits)))

    overload(to_unsigned)(lambda number: lambda number: types.uint64(number))

    def emit_store(context: Any, builder: Any, signature: Any, values: Any) -> None:
        """Emit a release store of `values[2]` to element `values[1]` of the array `values[0]`."""
        builder.store_atomic(
            values[2], get_item_pointer(context, builder, signature, values), "release", 8
        )

    def emit_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        """Emit an acquire load of element `values[1]` of the array `values[0]`."""
        return builder.load_atomic(
            get_item_pointer(context, builder, signature, values), "acquire", 8
        )

    int64 = types.int64
    store = intrinsic(
        lambda context, array, index, value: (types.void(array, int64, int64), emit_store)
    )
    load = intrinsic(lambda context, array, index: (int64(array, int64), emit_load))
    overload(atomic_store)(
        lambda array, index, value: lambda array, index, value: store(array, index, value)
    )
    overload(atomic_load)(lambda array, index: lambda array, index: load(array, index))

    def emit_call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        """Emit a call of the function at the address `values[0]` with the other `values`."""
        function_type = ir.FunctionType(ir.DoubleType(), [ir.IntType(64)] * 2)
        return builder.call(builder.inttoptr(values[0], function_type.as_pointer()), values[1:])

    indirect_call = intrinsic(
        lambda context, address, pairs, count: (types.float64(*[types.int64] * 3), emit_call)
    )
    overload(invoke_callback)(
        lambda callback_address, pairs_address, pair_count: (
            lambda callback_address, pairs_address, pair_count: indirect_call(
                callback_address, pairs_address, pair_count
            )
        )
    )
