"""Machine operations that the tree kernels need and numba does not name."""

# numba's interface for extensions has no annotations.
# mypy: disable-error-code="no-untyped-call"

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# How many keys `count_smaller_keys` compares at once.
LANES = 32


def _intrinsic(definition: Callable[..., Any]) -> Any:
    return intrinsic(definition)


@_intrinsic
def choose(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Pick one of two floats without a branch, which would often be mispredicted."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        chosen = builder.select(arguments[0], *(builder.bitcast(x, word) for x in arguments[1:]))
        return builder.bitcast(chosen, ir.DoubleType())

    return types.float64(types.boolean, types.float64, types.float64), generate


@_intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """Give the place of the lowest bit that is set."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@_intrinsic
def count_smaller_keys(_: Any, keys: Any, count: Any, counts: Any) -> Any:
    """Write, for each of `LANES` borrowed keys, how many of the first `count` are smaller."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        keys, count, counts = arguments
        vector = ir.VectorType(ir.IntType(32), LANES)
        zeros = vector([0] * LANES)
        loaded = builder.load(builder.bitcast(keys, vector.as_pointer()), align=4)
        totals = cgutils.alloca_once_value(builder, zeros)
        with cgutils.for_range(builder, count) as loop:
            key = builder.load(builder.gep(keys, [loop.index]))
            single = builder.insert_element(zeros, key, count.type(0))
            is_less = builder.icmp_signed("<", builder.shuffle_vector(single, zeros, zeros), loaded)
            builder.store(builder.add(builder.load(totals), builder.zext(is_less, vector)), totals)
        builder.store(builder.load(totals), builder.bitcast(counts, vector.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(keys, types.int64, counts), generate
