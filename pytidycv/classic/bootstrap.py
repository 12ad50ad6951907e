"""`boot`: the bootstrap of any statistic, with the resamples of R's package of that name."""

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.classic.boot_intervals import INTERVALS, compute_interval, regress_on_counts
from pytidycv.core.absent import PublicObject
from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_choice, check_flag, check_number, check_whole, public, refuse
from pytidycv.core.display import printable
from pytidycv.core.errors import DataError, warn
from pytidycv.core.random import stream_for, with_seed
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table, as_frame, refuse_reordered
from pytidycv.core.vectors import read_vector
from pytidycv.core.wording import align_numbers, count_noun, offer_nearest, show_value
from pytidycv.engines.printing import format_columns
from pytidycv.plots import style
from pytidycv.plots.style import Plot

_MOST_DRAWS = 1_000_000_000
_DRAWS_AT_ONCE = 2**20
# The largest table of counts that influence is regressed on.
_MOST_COUNTS = 50_000_000


@frozen(eq=False, repr=False)
class Bootstrap(PublicObject):
    """What `boot` gives: `t0` is the statistic of the data, and `t` has a row for each resample."""

    _original: Floats
    _replicates: Floats
    # None if the statistic does not name its values.
    _terms: tuple[str, ...] | None
    _statistic: Callable[[Ints], Any]
    # The rows of each stratum, and the stream as it was before they were resampled.
    _strata: Sequence[Ints]
    _stream: Stream

    @property
    def t0(self) -> Floats:
        return self._original.copy()

    @property
    def t(self) -> Floats:
        return self._replicates.copy()

    @property
    def R(self) -> int:
        return len(self._replicates)

    @public
    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, conf_method: str = "perc"
    ) -> pd.DataFrame:
        """Give each value's bias and standard error, and if asked one interval of `boot_ci`."""
        level = check_number("conf_level", conf_level, 0, 1, strict=True)
        check_choice("conf_method", conf_method, INTERVALS)
        finite = pd.DataFrame(np.where(np.isfinite(self._replicates), self._replicates, np.nan))
        columns: dict[str, Any] = {} if self._terms is None else {"term": self._terms}
        columns["statistic"] = self.t0
        columns |= {"bias": finite.mean() - self._original, "std.error": finite.std()}
        if check_flag("conf_int", conf_int):
            every = range(len(self._original))
            intervals = [self._compute_intervals(j, [conf_method], [level]) for j in every]
            columns["conf.low"], columns["conf.high"] = np.concatenate(intervals).T
        return pd.DataFrame(columns)

    @public
    def autoplot(self, index: int | str = 0) -> Plot:
        """Draw a histogram of one value of the statistic, with a line at that of the data."""
        column, p9 = self._find_column(index), style.import_plotnine()
        values = self._take_finite(column)
        parts = [
            p9.geom_histogram(bins=30, fill=style.BLUE, color="white"),
            p9.geom_vline(xintercept=self._original[column], linetype="dashed"),
        ]
        notes = ["The dashed line is the statistic of the data."]
        table, name = pd.DataFrame({"t": values}), style.shorten_text(self._name_terms()[column])
        return style.make_plot(table, ("t",), parts, notes=notes, x=name, y="Resamples")

    def __repr__(self) -> str:
        title = "STRATIFIED" if len(self._strata) > 1 else "ORDINARY NONPARAMETRIC"
        numbers = self.tidy()[["statistic", "bias", "std.error"]].to_numpy()
        columns = {"": [f"t{j + 1}*" for j in range(len(numbers))]}
        for name, values in zip(("original", " bias  ", " std. error"), numbers.T, strict=True):
            columns[name] = align_numbers(values, 7)
        table = format_columns(columns)
        sizes = (
            f"{count_noun(self.R, 'resample')} of {count_noun(sum(map(len, self._strata)), 'row')}"
        )
        return printable(f"{title} BOOTSTRAP\n{sizes}\n\nBootstrap Statistics :\n{table}")

    def _name_terms(self) -> Sequence[str]:
        return self._terms or [f"t{j + 1}*" for j in range(len(self._original))]

    def _find_column(self, index: object) -> int:
        if isinstance(index, str) and self._terms:
            if index not in self._terms:
                refuse("index", "a name or a position", index, offer_nearest(index, self._terms))
            return self._terms.index(index)
        return check_whole("index", index, 0, len(self._original) - 1)

    def _take_finite(self, column: int) -> Floats:
        values: Floats = self._replicates[np.isfinite(self._replicates[:, column]), column]
        if len(values) < 2 or not np.isfinite(self._original[column]):
            raise DataError(
                f"`{self._name_terms()[column]}` must be a finite number for the data and for two "
                "resamples or more. Look for missing values in the data."
            )
        return values

    def _compute_intervals(
        self, column: int, types: Sequence[str], levels: Sequence[float]
    ) -> Floats:
        values, original = self._take_finite(column), self._original[column]
        influence = self._estimate_influence(column) if "bca" in types else None
        pairs = product(levels, types)
        return np.array(
            [compute_interval(kind, level, original, values, influence) for level, kind in pairs]
        )

    def _estimate_influence(self, column: int) -> Floats:
        """Estimate each row's influence as R does, or where that cannot work, by the jackknife."""
        n_rows, values = sum(map(len, self._strata)), self._replicates[:, column]
        finite, influence = np.isfinite(values), None
        if n_rows <= finite.sum() <= _MOST_COUNTS / n_rows:
            resamples = _draw_resamples(self._stream.copy(), self._strata, self.R)
            counts = np.array([np.bincount(rows, minlength=n_rows) for rows in resamples])
            influence = regress_on_counts(values[finite], counts[finite], self._strata)
        if influence is None:
            everyone = np.arange(n_rows)
            with with_seed(1):
                without = [self._statistic(np.delete(everyone, row)) for row in range(n_rows)]
            influence = -np.array([_read_statistic(each, self._terms)[column] for each in without])
            for rows in self._strata:
                influence[rows] *= len(rows) - 1
        for rows in self._strata:
            influence[rows] -= influence[rows].mean()
        return influence


@public
def boot(
    data: Any,
    statistic: Callable[..., Any],
    R: int,
    strata: Any = None,
    *,
    seed: int | None = None,
    **arguments: Any,
) -> Bootstrap:
    """Compute a statistic on R resamples of the rows, drawn with replacement as R's `boot` draws.

    Parameters
    ----------
    data
        A table, a Series, an array or a list.
    statistic
        A function of the data and an array of row positions, which gives a number or several.
        It gets pandas data under the index 0, 1, 2 and so on, so positions are labels too.
    R
        The number of resamples.
    strata
        A column's name, or a label for each row. Each stratum is resampled within itself.
    seed
        Draw as if just after `set_seed(seed)`, and leave the global stream alone.
    **arguments
        Passed on to `statistic`.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> means = boot(auto, lambda data, rows: data["mpg"][rows].mean(), R=200, seed=1)
    >>> tidy(means).round(3)
       statistic   bias  std.error
    0     23.446  0.029      0.376
    """
    from joblib import wrap_non_picklable_objects

    if isinstance(data, pd.DataFrame | pd.Series):
        refuse_reordered("strata", strata, data.index, "data")
    data, count = _copy_by_position(data), check_whole("R", R)
    if not callable(statistic):
        refuse("statistic", "a function of the data and the row positions", statistic)
    if count * len(data) > _MOST_DRAWS:
        refuse("R", f"at most {_MOST_DRAWS // len(data):,} for {len(data):,} rows", R)
    groups, compute = _group_by_stratum(data, strata), partial(statistic, data, **arguments)
    with with_seed(seed):
        start = stream_for(None).copy()
        resamples = _draw_resamples(stream_for(None), groups, count)
        first = _compute_original(compute, len(data))
        terms = tuple(map(str, first.keys())) if isinstance(first, pd.Series | dict) else None
        original = _read_statistic(first, terms)
        replicates = np.empty((count, len(original)))
        for number, rows in enumerate(resamples):
            values = _read_statistic(compute(rows), terms)
            if len(values) != len(original):
                raise DataError(
                    f"`statistic` gave {count_noun(len(original), 'number')} for the data, but "
                    f"{len(values):,} for resample {number + 1:,}. It must always give as many. "
                    "If that resample lacks a rare level, pass its column as `strata`."
                )
            replicates[number] = values
    if lacking := int((~np.isfinite(replicates)).any(axis=1).sum()):
        warn(
            f"The statistic has a missing or infinite value in {lacking:,} of the {count:,} "
            "resamples. Standard errors and intervals leave those values out."
        )
    if count > 9 and len(data) > 9 and (replicates == original).all():
        warn(
            "The statistic is the same in every resample. Check that it uses its second "
            "argument, as in data.iloc[rows]."
        )
    # So that a result pickles even if its statistic is a lambda.
    picklable = wrap_non_picklable_objects(compute)
    return Bootstrap(original, replicates, terms, picklable, groups, start)


@public
def boot_ci(
    boot_out: Bootstrap,
    conf: float | Sequence[float] = 0.95,
    type: str | Sequence[str] = "all",
    index: int | str = 0,
) -> pd.DataFrame:
    """Give the confidence intervals of R's `boot.ci`, with a row for each level and type.

    Parameters
    ----------
    boot_out
        What `boot` gave.
    conf
        A level, or several.
    type
        "all", or any of "norm" (normal, less the bias), "basic", "perc" (percentile) and "bca"
        (bias-corrected and accelerated).
    index
        Which value of the statistic: its name, or its position from 0.

    Examples
    --------
    >>> mpg = load_dataset("Auto")["mpg"].to_numpy()
    >>> means = boot(mpg, lambda values, rows: values[rows].mean(), R=999, seed=1)
    >>> boot_ci(means, type=["perc", "bca"]).round(2)
       term  type  level  conf.low  conf.high
    0   t1*  perc   0.95     22.66      24.19
    1   t1*   bca   0.95     22.60      24.16
    """
    if not isinstance(boot_out, Bootstrap):
        refuse("boot_out", "the result of boot()", boot_out, "For bootstraps(), use int_pctl().")
    levels = [check_number("conf", each, 0, 1, strict=True) for each in _read_several("conf", conf)]
    types = [
        check_choice("type", each, ("all", *INTERVALS)) for each in _read_several("type", type)
    ]
    types, column = list(INTERVALS) if "all" in types else types, boot_out._find_column(index)
    low, high = boot_out._compute_intervals(column, types, levels).T
    term, level = boot_out._name_terms()[column], np.repeat(levels, len(types))
    labels = {"term": term, "type": types * len(levels), "level": level}
    return pd.DataFrame({**labels, "conf.low": low, "conf.high": high})


def _read_several(name: str, value: Any) -> tuple[Any, ...]:
    values = tuple(value) if pd.api.types.is_list_like(value) else (value,)
    return values or refuse(name, "one value or more", value)


def _copy_by_position(data: Any) -> Any:
    rows: Any
    if isinstance(data, pd.DataFrame | pd.Series):
        rows = data.reset_index(drop=True)
    elif isinstance(data, list | tuple | range):
        try:
            rows = np.array(data)
        except ValueError:
            refuse("data", "rows of equal length", data, "For other items, pass pd.Series(data).")
    else:
        rows = copy.copy(data)
    if not (getattr(rows, "shape", None) and len(rows)):
        refuse("data", "a table, Series, array or list with one row or more", data)
    return rows


def _group_by_stratum(data: Any, strata: Any) -> list[Ints]:
    if strata is None:
        return [np.arange(len(data))]
    if isinstance(strata, str):
        column = Table.of(as_frame(data)).column_for("strata", strata)
    else:
        rule = f"a column's name, or a label for each of the {len(data):,} rows"
        column = read_vector("strata", strata, rule, len(data))
    if column.missing() is not None:
        raise DataError("`strata` has missing values. Give those rows a stratum, or remove them.")
    codes = column.as_factor().values if column.is_nominal else column.values
    rows = np.argsort(codes, kind="stable")
    return np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1)


def _draw_resamples(stream: Stream, strata: Sequence[Ints], count: int) -> Iterator[Ints]:
    """Draw at once, as R does: by stratum, then by row, and last by resample."""
    n_rows = sum(map(len, strata))
    drawn, step = np.empty((n_rows, count), np.min_scalar_type(n_rows)), _DRAWS_AT_ONCE // count + 1
    for rows in strata:
        if len(rows) == 1:
            drawn[rows] = rows
            continue
        members = rows.astype(drawn.dtype)
        for some in np.split(rows, range(step, len(rows), step)):
            picks = stream.sample(len(rows), len(some) * count, replace=True)
            drawn[some] = members.take(picks).reshape(-1, count)
    # Turning a few columns at a time uses the cache well.
    runs = (drawn[:, start : start + 16].T for start in range(0, count, 16))
    return (rows for run in runs for rows in run.astype(np.intp, order="C"))


def _compute_original(compute: Callable[[Ints], Any], n_rows: int) -> Any:
    try:
        return compute(np.arange(n_rows))
    except (KeyError, IndexError, TypeError, pd.errors.InvalidIndexError) as error:
        error.add_note(
            "boot() calls statistic(data, rows), where rows is an array of positions. "
            "R's data[rows, ] is data.iloc[rows]."
        )
        raise


def _read_statistic(result: Any, terms: tuple[str, ...] | None) -> Floats:
    values = pd.Series(result) if isinstance(result, dict) else result
    if terms and isinstance(values, pd.Series):
        names = tuple(map(str, values.index.tolist()))
        # `value_counts` and `groupby` may give the same names in another order.
        if names != terms and set(names) == set(terms) and len(set(names)) == len(names):
            values = values.iloc[[names.index(term) for term in terms]]
    try:
        numbers = np.array(values, dtype=np.float64).ravel(order="F")
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if result is None or not len(numbers):
        raise DataError(
            f"`statistic` must return a number, or several (got {show_value(result)}). "
            "For a model, return coef(fit)."
        )
    return numbers
