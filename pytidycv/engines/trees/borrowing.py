"""Hands a named tuple of arrays from one compiled function to the next as a single pointer.

numba would copy every field and count references to every array at each call. That costs more
than searching a small node, and doubles the time to compile.
"""

# numba's interface for extensions has no annotations.
# mypy: disable-error-code="no-untyped-call, untyped-decorator, override"

from typing import Any

from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate

_extend: Any = extending


class _Borrowed(types.Type):
    """A reference to a named tuple in which each array is a pointer to its first item."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Borrowed({target})")


@_extend.register_model(_Borrowed)
class _BorrowedModel(_extend.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, models: Any, borrowed: _Borrowed) -> None:
        pointer = models.lookup(borrowed.target).get_value_type().as_pointer()
        super().__init__(models, borrowed, pointer)

    def from_argument(self, builder: Any, value: Any) -> Any:
        # Nothing writes to the tuple itself, so a loop may read its fields once.
        value.add_attribute("noalias")
        _keep_loops_rolled(builder)
        return value


def _keep_loops_rolled(builder: Any) -> None:
    """Spare the time of unrolling this function's loops, which mostly run over a few rows."""
    builder.function.attributes.add("optsize")


@_extend.infer_getattr
class _BorrowedFields(AttributeTemplate):
    key = _Borrowed

    def generic_resolve(self, borrowed: _Borrowed, name: str) -> Any:
        return borrowed.target[borrowed.target.fields.index(name)]


@_extend.lower_getattr_generic(_Borrowed)
def _load_field(context: Any, builder: Any, borrowed: _Borrowed, value: Any, name: str) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, value, 0, borrowed.target.fields.index(name)))


@_extend.intrinsic
def borrow(_: Any, fields: Any) -> Any:
    """Borrow a named tuple that is an argument of a kernel, and so outlives the loan.

    Its arrays must be flat and contiguous. Borrowed, they take only `[index]`, from 0 up.
    """
    kinds = [types.CPointer(x.dtype) if isinstance(x, types.Array) else x for x in fields]
    target = types.BaseTuple.from_types(kinds, fields.instance_class)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        values = [
            cgutils.create_struct_proxy(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(fields, cgutils.unpack_tuple(builder, arguments[0]), strict=True)
        ]
        _keep_loops_rolled(builder)
        return cgutils.alloca_once_value(builder, context.make_tuple(builder, target, values))

    return _Borrowed(target)(fields), generate
