"""Tables of candidates to try, with a column for each parameter."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pytidycv.core.checks import check_choice, check_flag, check_whole, public, refuse
from pytidycv.core.errors import ArgumentError
from pytidycv.core.random import stream_for
from pytidycv.core.table import Table
from pytidycv.core.wording import listed
from pytidycv.dials.design import maximin_hypercube
from pytidycv.dials.naming import Parameters, by_id
from pytidycv.dials.parameter import Parameter
from pytidycv.formula.expression import parse_expression

Filter: TypeAlias = str | Callable[[pd.DataFrame], Any] | None

MOST_CANDIDATES = 1_000_000
_DESIGNS = (
    "any",
    "audze_eglais",
    "max_min_l1",
    "max_min_l2",
    "uniform",
    "latin_hypercube",
    "max_entropy",
)


@public
def grid_regular(
    x: Parameters | None = None,
    *more: Parameters,
    levels: int | Sequence[int] | Mapping[str, int] = 3,
    original: bool = True,
    filter: Filter = None,
    **named: Parameter,
) -> pd.DataFrame:
    """Cross evenly spaced values of each parameter. The first parameter varies fastest.

    Parameters
    ----------
    x, *more, **named
        Parameters, or a set of them. A keyword names the parameter's column.
    levels
        How many values each parameter takes: one number, one for each, or a dict by id.
    original
        False gives a parameter on a log scale as its logarithm.
    filter
        Which rows to keep: an R condition such as `"mixture > 0"`, or a function of the grid.

    Examples
    --------
    >>> grid_regular(penalty((-1, 0)), neighbors((1, 9)), levels=2)
       penalty  neighbors
    0      0.1          1
    1      1.0          1
    2      0.1          9
    3      1.0          9
    """
    chosen = by_id((x, *more), named, ("levels", "original", "filter"))
    check_flag("original", original)
    counts = _level_counts(levels, list(chosen))
    values = [each.evenly(n, original) for each, n in zip(chosen.values(), counts, strict=True)]
    shape = [len(each) for each in values]
    if math.prod(shape) > MOST_CANDIDATES:
        raise ArgumentError(
            f"The grid would have {math.prod(shape):,} rows, and the limit is "
            f"{MOST_CANDIDATES:,}. Lower `levels`, or use grid_space_filling()."
        )
    places = np.unravel_index(np.arange(math.prod(shape)), shape, order="F")
    columns = {id: each[place] for id, each, place in zip(chosen, values, places, strict=True)}
    return _grid(columns, filter)


def _level_counts(levels: Any, ids: list[str]) -> list[int]:
    if isinstance(levels, Mapping):
        if set(levels) != set(ids):
            refuse("levels", f"a number for each of {listed(ids)}", levels)
        levels = [levels[id] for id in ids]
    counts = list(levels) if isinstance(levels, list | tuple | np.ndarray) else [levels]
    if len(counts) not in (1, len(ids)):
        refuse("levels", f"one number, or one for each of {listed(ids)}", levels)
    checked = [check_whole("levels", count, 1, MOST_CANDIDATES) for count in counts]
    return checked * (len(ids) // len(counts))


@public
def grid_random(
    x: Parameters | None = None,
    *more: Parameters,
    size: int = 5,
    original: bool = True,
    filter: Filter = None,
    seed: int | None = None,
    **named: Parameter,
) -> pd.DataFrame:
    """Draw each parameter's values at random: R's values, from R's seed.

    Parameters
    ----------
    x, *more, **named
        Parameters, or a set of them. A keyword names the parameter's column.
    size
        How many rows to draw. Repeated rows are dropped.
    original
        False gives a parameter on a log scale as its logarithm.
    filter
        Which rows to keep: an R condition such as `"mixture > 0"`, or a function of the grid.
    seed
        Draw as if `set_seed(seed)` came just before, and leave the global stream alone.

    Examples
    --------
    >>> grid_random(neighbors(), seed=1)["neighbors"].tolist()
    [9, 4, 7, 1, 2]
    """
    chosen = by_id((x, *more), named, ("size", "original", "filter", "seed"))
    size, stream = check_whole("size", size, 1, MOST_CANDIDATES), stream_for(seed)
    check_flag("original", original)
    return _grid({id: each.randomly(size, original, stream) for id, each in chosen.items()}, filter)


@public
def grid_space_filling(
    x: Parameters | None = None,
    *more: Parameters,
    size: int = 5,
    type: str = "any",
    original: bool = True,
    **named: Parameter,
) -> pd.DataFrame:
    """Combine evenly spaced values so that the rows lie far apart. Nothing is random.

    Parameters
    ----------
    x, *more, **named
        Parameters, or a set of them. A keyword names the parameter's column.
    size
        How many rows to make. Repeated rows are dropped.
    type
        Any of R's names for a design. Each gives the same maximin Latin hypercube.
    original
        False gives a parameter on a log scale as its logarithm.

    Examples
    --------
    >>> sorted(grid_space_filling(penalty(), mixture(), size=5)["mixture"])
    [0.0, 0.25, 0.5, 0.75, 1.0]
    """
    chosen = by_id((x, *more), named, ("size", "type", "original"))
    size = check_whole("size", size, 1, MOST_CANDIDATES)
    check_choice("type", type, _DESIGNS)
    check_flag("original", original)
    columns = {}
    for (id, each), ranks in zip(
        chosen.items(), maximin_hypercube(size, len(chosen)).T, strict=True
    ):
        values = each.evenly(size, original)
        # A parameter with few values uses each about equally often.
        columns[id] = values[np.sort(np.arange(size) % len(values))[ranks]]
    return _grid(columns, None)


def _grid(columns: dict[str, NDArray[Any]], filter: Filter) -> pd.DataFrame:
    # pandas would turn None among strings into NaN, which is not the value to try.
    grid = pd.DataFrame(
        {
            id: pd.Series(values, dtype=None if _is_plain(values) else object)
            for id, values in columns.items()
        }
    )
    keep = ~pd.DataFrame({id: _comparable(values) for id, values in columns.items()}).duplicated()
    if filter is not None:
        keep &= _kept_by(filter, grid)
    return grid if keep.all() else grid[keep].reset_index(drop=True)


def _is_plain(values: NDArray[Any]) -> bool:
    return values.dtype != object or all(isinstance(value, str) for value in values)


def _comparable(values: NDArray[Any]) -> Any:
    return values if _is_plain(values) else [repr(value) for value in values]


def _kept_by(filter: Filter, grid: pd.DataFrame) -> NDArray[Any]:
    kept = np.empty(0)
    if isinstance(filter, str):
        _, condition = parse_expression(filter).learn(Table.of(grid))
        kept = condition.values == 1 if condition.kind == "logical" else kept
    elif callable(filter):
        kept = np.asarray(filter(grid.copy()))
    if kept.dtype != bool or kept.shape != (len(grid),):
        refuse("filter", "a condition that is True or False for each row of the grid", filter)
    return kept
