"""Machine operations that the tree kernels need and numba does not name."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# How many keys `count_below` compares at once.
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
def count_below(_: Any, keys: Any, count: Any, key: Any) -> Any:
    """Count how many of the first `count` of `LANES` borrowed keys are less than one key."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        keys, count, key = arguments
        vector, word = ir.VectorType(key.type, LANES), count.type
        single = builder.insert_element(vector(ir.Undefined), key, word(0))
        repeated = builder.shuffle_vector(single, single, vector([0] * LANES))
        loaded = builder.load(builder.bitcast(keys, vector.as_pointer()), align=4)
        below = builder.bitcast(builder.icmp_signed("<", loaded, repeated), ir.IntType(LANES))
        counted = builder.sub(builder.shl(word(1), count), word(1))
        return builder.ctpop(builder.and_(builder.zext(below, word), counted))

    return types.int64(keys, types.int64, types.int32), generate
