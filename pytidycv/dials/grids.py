"""Tables of candidates to try, with a column for each parameter."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pytidycv.core.arrays import Bools
from pytidycv.core.checks import check_choice, check_flag, check_number, check_whole, public, refuse
from pytidycv.core.collation import sort_key
from pytidycv.core.errors import ArgumentError
from pytidycv.core.random import stream_for
from pytidycv.core.table import Table
from pytidycv.core.wording import list_items
from pytidycv.dials.filling import MOST_ENTROPY_POINTS, latin_hypercube, load_design, max_entropy
from pytidycv.dials.maximin import maximin_hypercube
from pytidycv.dials.naming import Parameters, read_parameters
from pytidycv.dials.parameter import Parameter
from pytidycv.dials.values import random_values, spaced_values, values_at
from pytidycv.formula.expression import parse_expression

Filter: TypeAlias = str | Callable[[pd.DataFrame], Any] | None

MOST_CANDIDATES = 1_000_000
_MOST_CELLS = 50_000_000
_MOST_MOVES = 100_000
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
    chosen = read_parameters((x, *more), named, ("levels", "original", "filter"))
    check_flag("original", original)
    counts = _read_levels(levels, list(chosen))
    pairs = zip(chosen.values(), counts, strict=True)
    values = [spaced_values(each, count, original) for each, count in pairs]
    shape = [len(each) for each in values]
    if math.prod(shape) > MOST_CANDIDATES:
        raise ArgumentError(
            f"The grid would have {math.prod(shape):,} rows, and the limit is "
            f"{MOST_CANDIDATES:,}. Lower `levels`, or use grid_space_filling()."
        )
    places = np.unravel_index(np.arange(math.prod(shape)), shape, order="F")
    columns = {id: each[place] for id, each, place in zip(chosen, values, places, strict=True)}
    return _make_grid(columns, filter)


def _check_size(size: object, n_parameters: int) -> int:
    return check_whole("size", size, 1, min(MOST_CANDIDATES, _MOST_CELLS // n_parameters))


def _read_levels(levels: Any, ids: list[str]) -> list[int]:
    if isinstance(levels, Mapping):
        if set(levels) != set(ids):
            refuse("levels", f"a number for each of {list_items(ids)}", levels)
        levels = [levels[id] for id in ids]
    counts = list(levels) if isinstance(levels, list | tuple | np.ndarray) else [levels]
    if len(counts) not in (1, len(ids)):
        refuse("levels", f"one number, or one for each of {list_items(ids)}", levels)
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
    chosen = read_parameters((x, *more), named, ("size", "original", "filter", "seed"))
    size, stream = _check_size(size, len(chosen)), stream_for(seed)
    check_flag("original", original)
    columns = {id: random_values(each, size, original, stream) for id, each in chosen.items()}
    return _make_grid(columns, filter)


@public
def grid_space_filling(
    x: Parameters | None = None,
    *more: Parameters,
    size: int = 5,
    type: str = "any",
    variogram_range: float = 0.5,
    iter: int = 1000,
    original: bool = True,
    seed: int | None = None,
    **named: Parameter,
) -> pd.DataFrame:
    """Give candidates that lie far apart: R's candidates, from R's seed.

    Parameters
    ----------
    x, *more, **named
        Parameters, or a set of them. A keyword names the parameter's column.
    size
        How many rows to make. Repeated rows are dropped.
    type
        "any" combines evenly spaced values by a stored design, or for one parameter is
        "max_entropy". That and "latin_hypercube" are random. Where R has a design that is not
        bundled, such as one of over 100 points, a maximin Latin hypercube stands in.
    variogram_range, iter
        For "max_entropy": how far apart points stop repelling, and how many moves are tried.
    original
        False gives a parameter on a log scale as its logarithm.
    seed
        Draw as if `set_seed(seed)` came just before, and leave the global stream alone.

    Examples
    --------
    >>> sorted(grid_space_filling(penalty(), mixture(), size=5)["mixture"])
    [0.0, 0.25, 0.5, 0.75, 1.0]
    """
    keywords = ("size", "type", "variogram_range", "iter", "original", "seed")
    chosen = read_parameters((x, *more), named, keywords)
    size, stream = _check_size(size, len(chosen)), stream_for(seed)
    check_choice("type", type, _DESIGNS)
    reach = check_number("variogram_range", variogram_range, 0, strict=True)
    steps = check_whole("iter", iter, 1, _MOST_MOVES)
    check_flag("original", original)
    if size == 1:
        return grid_random(chosen, size=1, original=original, seed=seed)
    # A range that is still unknown is refused before anything is drawn.
    spaced = [spaced_values(each, size, original) for each in chosen.values()]
    if type == "latin_hypercube":
        points = latin_hypercube(size, len(chosen), stream)
    elif (type == "max_entropy" or len(chosen) == 1) and size <= MOST_ENTROPY_POINTS:
        points = max_entropy(size, len(chosen), reach, steps, stream)
    else:
        ranks = load_design(size, len(chosen), type)
        ranks = maximin_hypercube(size, len(chosen)) if ranks is None else ranks
        columns = zip(chosen, spaced, ranks.T, strict=True)
        return _make_grid({id: _recycle(values, size)[rank] for id, values, rank in columns}, None)
    places = zip(chosen.items(), points.T, strict=True)
    return _make_grid({id: values_at(each, place, original) for (id, each), place in places}, None)


@public
def grid_latin_hypercube(*x: Parameters, size: int = 3, **options: Any) -> pd.DataFrame:
    """Give `grid_space_filling(type="latin_hypercube")`, under the name that older lessons use.

    Examples
    --------
    >>> grid_latin_hypercube(penalty(), mixture(), size=4, seed=1).shape
    (4, 2)
    """
    return grid_space_filling(*x, size=size, type="latin_hypercube", **options)


@public
def grid_max_entropy(*x: Parameters, size: int = 3, **options: Any) -> pd.DataFrame:
    """Give `grid_space_filling(type="max_entropy")`, under the name that older lessons use.

    Examples
    --------
    >>> grid_max_entropy(penalty(), mixture(), size=4, seed=1).shape
    (4, 2)
    """
    return grid_space_filling(*x, size=size, type="max_entropy", **options)


def _recycle(values: NDArray[Any], size: int) -> NDArray[Any]:
    """Go through too few values again until there are enough, and put them in R's order."""
    order = np.arange(len(values))
    if values.dtype != object:
        order = values.argsort()
    elif _is_plain(values):
        order = np.array(sorted(order, key=lambda position: sort_key(values[position])))
    uses = np.bincount(np.arange(size) % len(values))
    return values[order.repeat(uses[order])]


def _make_grid(columns: dict[str, NDArray[Any]], filter: Filter) -> pd.DataFrame:
    # pandas would turn None among strings into NaN, which is not the value to try.
    grid = pd.DataFrame(
        {
            id: values if _is_plain(values) else pd.Series(values, dtype=object)
            for id, values in columns.items()
        }
    )
    keep = _mark_first_rows(columns.values())
    if filter is not None:
        keep &= _apply_filter(filter, grid)
    return grid if keep.all() else grid[keep].reset_index(drop=True)


def _is_plain(values: NDArray[Any]) -> bool:
    return values.dtype != object or all(isinstance(value, str) for value in values)


def _mark_first_rows(columns: Iterable[NDArray[Any]]) -> Bools:
    """Mark the rows that repeat no earlier row. `duplicated` would double a small grid's time."""
    row_codes: Any = 0
    for values in columns:
        comparable = values if _is_plain(values) else np.array(list(map(repr, values)))
        codes, distinct = pd.factorize(comparable, use_na_sentinel=False)
        row_codes = pd.factorize(row_codes * len(distinct) + codes)[0]
    # Codes are given in order of first appearance.
    return np.diff(np.maximum.accumulate(row_codes), prepend=-1) > 0


def _apply_filter(filter: Filter, grid: pd.DataFrame) -> NDArray[Any]:
    passes = np.empty(0)
    if isinstance(filter, str):
        _, condition = parse_expression(filter).learn(Table.of(grid))
        passes = condition.values == 1 if condition.kind == "logical" else passes
    elif callable(filter):
        passes = np.asarray(filter(grid.copy()))
    if passes.dtype != bool or passes.shape != (len(grid),):
        refuse("filter", "a condition that is True or False for each row of the grid", filter)
    return passes
