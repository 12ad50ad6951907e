"""Read-only sequences whose items are made only when they are asked for."""

import operator
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, overload

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import refuse
from pytidycv.core.display import SHOWN_ROWS, printable

_T = TypeVar("_T")


class LazySequence(Sequence[_T]):
    """Acts as a list that cannot be changed."""

    __slots__ = ()

    @abstractmethod
    def _item(self, position: int) -> _T: ...

    @overload
    def __getitem__(self, index: int) -> _T: ...

    @overload
    def __getitem__(self, index: slice) -> list[_T]: ...

    def __getitem__(self, index: int | slice) -> _T | list[_T]:
        count = len(self)
        if isinstance(index, slice):
            return [self._item(position) for position in range(count)[index]]
        if not isinstance(index, int | np.integer):
            refuse("index", "one position, such as the 0 in folds.splits[0]", index)
        if not -count <= index < count:
            raise IndexError(f"There is no resample {index}: positions run from 0 to {count - 1}.")
        return self._item(int(index) % count)

    def __iter__(self) -> Iterator[_T]:
        return map(self._item, range(len(self)))

    def __repr__(self) -> str:
        more = f", … and {len(self) - SHOWN_ROWS:,} more" if len(self) > SHOWN_ROWS else ""
        items = ", ".join(map(repr, self[:SHOWN_ROWS])).replace("\n", " ")
        return printable(f"[{items}{more}]")


@frozen(eq=False, repr=False)
class ComputedSequence(LazySequence[_T]):
    """The results of a function at positions 0, 1, 2..."""

    length: int
    make: Callable[[int], _T]

    def __len__(self) -> int:
        return self.length

    def _item(self, position: int) -> _T:
        return self.make(position)


@frozen(eq=False, repr=False)
class Ids(LazySequence[str]):
    """Names such as "Fold01": `numbered` of them, then any that are `given`."""

    prefix: str = ""
    numbered: int = 0
    given: tuple[str, ...] = ()
    padded: bool = True
    # As in R's `rep`: how often each name comes in a row, and how often the whole run comes.
    each: int = 1
    times: int = 1

    def __len__(self) -> int:
        return (self.numbered + len(self.given)) * self.each * self.times

    def _item(self, position: int) -> str:
        return self._write_names([position // self.each % (self.numbered + len(self.given))])[0]

    def _write_names(self, numbers: list[int]) -> list[str]:
        prefix, numbered = self.prefix, self.numbered
        width = len(str(numbered)) if self.padded else 0
        return [
            prefix + str(number + 1).zfill(width)
            if number < numbered
            else self.given[number - numbered]
            for number in numbers
        ]

    def take(self, positions: Ints) -> NDArray[np.object_]:
        """Return the names at some positions, making each name once."""
        distinct = self.numbered + len(self.given)
        numbers = np.asarray(positions, dtype=np.intp) // self.each % distinct
        if len(numbers) <= distinct:
            return np.array(self._write_names(numbers.tolist()), dtype=object)
        return np.array(self._write_names(list(range(distinct))), dtype=object).take(numbers)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.take(np.arange(len(self))), dtype=dtype)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | tuple | Ids):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))
