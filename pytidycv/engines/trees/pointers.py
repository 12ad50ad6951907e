"""Turns the kernels' named tuples of arrays into the same tuples of pointers.

numba counts references to every array of a tuple at each call, which costs more than searching a
small node. A pointer takes only `[index]`, from 0 up, and has no bounds. Its array must be flat and
contiguous, and an argument of the kernel, so that it outlives the pointer.

The fields are written out, in their order: recursion over any tuple takes far longer to compile.
"""

import functools
from typing import Any

from numba import njit, types
from numba.extending import overload

from pytidycv.core.compiled import subroutine
from pytidycv.engines.trees.layout import GrowthBuffers, NodeEntries, RankedRows


def _point_to(array: Any) -> Any:
    """Give a pointer to an array's first item. Where nothing is compiled, the array will do."""
    return array


@functools.cache
def _make_converter(item: Any) -> Any:
    """numba turns an array's `ctypes` into a pointer for a function that asks for one."""
    pointer = types.CPointer(item)  # type: ignore[no-untyped-call]
    return njit(pointer(pointer))(lambda given: given)


@overload(_point_to)
def _compile_point_to(array):  # type: ignore[no-untyped-def]
    convert = _make_converter(array.dtype)
    return lambda array: convert(array.ctypes)


@subroutine(forceinline=True)
def point_to_entries(entries: NodeEntries) -> NodeEntries:
    return NodeEntries(_point_to(entries.codes), _point_to(entries.values))


@subroutine(forceinline=True)
def point_to_rows(data: RankedRows) -> RankedRows:
    return RankedRows(
        data.n_rows,
        data.n_columns,
        _point_to(data.ranks),
        _point_to(data.values),
        _point_to(data.value_starts),
        _point_to(data.unordered),
        _point_to(data.outcome),
        data.n_classes,
        _point_to(data.response),
        _point_to(data.class_scales),
        _point_to(data.weights),
        _point_to(data.case_weights),
    )


@subroutine(forceinline=True)
def point_to_scratch(scratch: GrowthBuffers) -> GrowthBuffers:
    return GrowthBuffers(
        _point_to(scratch.rows),
        _point_to(scratch.draws),
        _point_to(scratch.spare_rows),
        _point_to(scratch.waiting),
        _point_to(scratch.columns),
        _point_to(scratch.random_state),
        _point_to(scratch.row_totals),
        _point_to(scratch.row_ranks),
        _point_to(scratch.labels),
        _point_to(scratch.class_amounts),
        _point_to(scratch.sides),
        _point_to(scratch.rank_totals),
        _point_to(scratch.words),
        _point_to(scratch.blocks),
        _point_to(scratch.group_ranks),
        _point_to(scratch.group_totals),
        _point_to(scratch.group_keys),
        _point_to(scratch.group_starts),
        _point_to(scratch.member_labels),
        _point_to(scratch.member_amounts),
        _point_to(scratch.by_rank),
        _point_to(scratch.rising),
        _point_to(scratch.order),
        _point_to(scratch.gains),
        _point_to(scratch.keys),
        _point_to(scratch.class_labels),
        _point_to(scratch.label_classes),
        _point_to(scratch.label_totals),
        _point_to(scratch.left),
        _point_to(scratch.right),
    )
