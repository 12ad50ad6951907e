"""From the user's table to the arrays that are scored."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from attrs import evolve, frozen
from pandas.api.typing import DataFrameGroupBy

from pytidycv.core.arrays import Floats, Ints, bounds_of
from pytidycv.core.checks import refuse
from pytidycv.core.column import Column
from pytidycv.core.errors import ArgumentError, DataError, warn
from pytidycv.core.misread import refuse_numbers_as_text
from pytidycv.core.outcome import (
    EventLevel,
    Predictions,
    as_classes,
    event_code,
    is_indicator,
    probability_names,
)
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.core.wording import count_noun, list_items

# A column's name, several names, or a run of columns such as ".pred_a:.pred_c".
Columns: TypeAlias = str | Iterable[str]

MOST_CLASSES = 2_000
_INDICATOR_NAMES = (("FALSE", "False", "false", "0", "0.0"), ("TRUE", "True", "true", "1", "1.0"))


@frozen(eq=False)
class GroupedTable:
    """A table with each group's rows side by side. An ungrouped table is one group."""

    table: Table
    bounds: Ints
    keys: pd.DataFrame | None = None

    @classmethod
    def of(cls, data: Data) -> "GroupedTable":
        if isinstance(data, pd.Series | np.ndarray | list):
            advice = "Name its columns after it. For arrays, use a metric's `_vec` form."
            refuse("data", "a table", data, advice)
        if not isinstance(data, DataFrameGroupBy):
            return cls.whole(Table.of(as_frame(data)))
        table = Table.of(as_frame(data.obj))
        # With unobserved categories, pandas 2 numbers and lists the groups in different orders.
        grouped = data.obj.groupby(
            data.keys, level=data.level, sort=data.sort, dropna=data.dropna, observed=True
        )
        group = grouped.ngroup().to_numpy(dtype=np.intp, na_value=-1)
        if ungrouped := int(np.count_nonzero(group < 0)):
            warn(
                f"Left out {count_noun(ungrouped, 'row')} with no group. To score them as one "
                "group, pass dropna=False to groupby()."
            )
        order = np.argsort(group, kind="stable")[ungrouped:]
        # An empty period of time is listed, but has no rows.
        counts = grouped.size().loc[lambda size: size > 0]
        bounds = bounds_of(counts.to_numpy(dtype=np.intp))
        return cls(table.take(order), bounds, counts.index.to_frame(index=False))

    @classmethod
    def whole(cls, table: Table) -> "GroupedTable":
        return cls(table, bounds_of([table.n_rows]))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def make_frame(self, group: Ints, columns: dict[str, Any]) -> pd.DataFrame:
        """Make a result, with the keys of each row's group in front."""
        result = pd.DataFrame(columns, copy=False)
        if self.keys is None:
            return result
        return pd.concat([self.keys.take(group).reset_index(drop=True), result], axis=1)


@frozen(eq=False)
class ScoredColumns:
    """The truth and one model's predictions."""

    truth: Column
    predictions: Predictions
    event: int = 0

    def find_missing_rows(self, weights: Floats | None) -> Ints:
        """Return the positions of the rows with a missing value."""
        missing = np.isnan(self.predictions.values[0].reshape(len(self.truth), -1)).any(axis=1)
        for more in (self.truth.missing(), None if weights is None else np.isnan(weights)):
            if more is not None:
                missing |= more
        return np.flatnonzero(missing)


def expand_columns(table: Table, columns: Iterable[Columns]) -> list[str]:
    """Spell out lists and runs of columns."""
    names: list[str] = []
    for each in columns:
        if isinstance(each, list | tuple | pd.Index):
            names += expand_columns(table, each)
        elif not isinstance(each, str):
            advice = "For arrays, use the metric's `_vec` form."
            refuse("estimate", "the name of a column, as a string", each, advice)
        elif each not in table and all(end in table for end in each.partition(":")[::2]):
            first, last = sorted(map(table.names.index, each.partition(":")[::2]))
            names += table.names[first : last + 1]
        else:
            names.append(each)
    return names


def _read_numeric(table: Table, argument: str, name: object, advice: str) -> Column:
    column = table.column_for(argument, name)
    if not (column.is_numeric or column.kind == "logical"):
        refuse_numbers_as_text(str(name), column)
        raise DataError(
            f"`{argument}` must be numbers, but `{name}` holds {column.holds}. {advice}"
        )
    return column


def read_weights(table: Table, name: str | None) -> Floats | None:
    """Read a column of case weights."""
    if name is None:
        return None
    weights = _read_numeric(table, "case_weights", name, "Name another column.").values
    if ((weights < 0) | np.isinf(weights)).any():
        raise DataError(f"Case weights must be finite and not negative: check column `{name}`.")
    return weights


def read_numbers(table: Table, truth: str, estimate: str) -> ScoredColumns:
    """Read a numeric outcome and its predictions."""
    advice = "For classes, use a metric such as accuracy()."
    observed = _read_numeric(table, "truth", truth, advice)
    predicted = _read_numeric(table, "estimate", estimate, advice)
    return ScoredColumns(observed, Predictions(predicted.values[None]))


def read_classes(table: Table, truth: str, estimate: str, event_level: EventLevel) -> ScoredColumns:
    """Read true and predicted classes, matched by the names of their levels."""
    column, predicted = table.column_for("truth", truth), table.column_for("estimate", estimate)
    classes = _as_classes(truth, column)
    if predicted.is_numeric and not is_indicator(predicted):
        if (np.floor(predicted.values) < predicted.values).any():
            raise DataError(
                f"`estimate` must be predicted classes, such as `.pred_class`, but `{estimate}` "
                "holds fractions. For probabilities, use a metric such as roc_auc()."
            )
        predicted = predicted.as_factor()
    predicted = _match_spelling(_as_classes(estimate, predicted), classes)
    extra = [level for level in predicted.keep_observed().levels if level not in classes.levels]
    if extra or (column.kind == "text" and not set(predicted.levels) <= set(classes.levels)):
        classes = _add_predicted_levels(column, classes, predicted, (truth, estimate))
    codes, _ = predicted.recode(classes.levels)
    missing = np.where(codes < 0, np.nan, 0.0)[None, :, None]
    event = _find_event(truth, column, classes, event_level)
    return ScoredColumns(classes, Predictions(missing, codes[None]), event)


def _as_classes(name: str, column: Column) -> Column:
    classes = as_classes(name, column)
    if len(classes.levels) > MOST_CLASSES:
        raise DataError(
            f"`{name}` has {len(classes.levels):,} classes, and the limit is {MOST_CLASSES:,}. "
            "Check that it is the right column."
        )
    return classes


def _match_spelling(predicted: Column, classes: Column) -> Column:
    """Let True, "True" and 1 be one level, and likewise False and 0."""
    spelling = {
        name: level
        for names in _INDICATOR_NAMES
        for level in classes.levels
        if level in names
        for name in names
        if name not in classes.levels
    }
    return evolve(predicted, levels=tuple(spelling.get(x, x) for x in predicted.levels))


def _add_predicted_levels(
    column: Column, classes: Column, predicted: Column, names: tuple[str, str]
) -> Column:
    """Add the classes that are only predicted. Text does not declare its levels, so it may."""
    levels = tuple(dict.fromkeys((*classes.levels, *predicted.levels)))
    shares_a_level = len(levels) < len(classes.levels) + len(predicted.levels)
    misspelt = len({level.strip().casefold() for level in levels}) < len(levels)
    if column.kind != "text" or misspelt or not (shares_a_level or len(levels) == 2):
        raise DataError(
            f"`{names[0]}` and `{names[1]}` must have the same classes, but one has "
            f"{list_items(classes.levels)} and the other {list_items(predicted.levels)}. Check the "
            "spelling."
        )
    return _set_levels(classes, levels)


def _set_levels(classes: Column, levels: Sequence[str]) -> Column:
    ordered = Column("text", np.arange(len(levels)), tuple(levels)).keep_observed().levels
    return Column("category", classes.recode(ordered)[0], ordered)


def _find_event(name: str, column: Column, classes: Column, event_level: EventLevel) -> int:
    if len(classes.levels) < 2:
        raise DataError(
            f"`{name}` must have at least two classes (got "
            f"{list_items(classes.levels) or 'none'}). "
            f'Declare them all with pd.Categorical(data["{name}"], categories=[...]).'
        )
    return event_code(column, classes, event_level)


def read_probabilities(
    table: Table, truth: str, names: Sequence[str], event_level: EventLevel
) -> ScoredColumns:
    """Read true classes and their probabilities: one column for each, or one of two."""
    column = table.column_for("truth", truth)
    classes = _as_classes(truth, column)
    advice = "Name columns of probabilities, such as `.pred_Yes`."
    table.read_ahead(names)
    given = [_read_numeric(table, "estimate", name, advice).values for name in names]
    if column.kind == "text" and _find_named_classes(classes, names) is None:
        # A class that does not occur in text is still known by its column.
        named = [name.removeprefix(".pred_") for name in names if name.startswith(".pred_")]
        levels = tuple(dict.fromkeys((*classes.levels, *named)))
        classes = _set_levels(classes, levels) if len(levels) == max(len(names), 2) else classes
    event = _find_event(truth, column, classes, event_level)
    count, codes = len(classes.levels), _find_named_classes(classes, names)
    if len(names) != count and (len(names), count) != (1, 2):
        raise ArgumentError(
            f"`{truth}` has {count} classes, so it needs {'one' if count == 2 else 'all'} of the "
            f"columns {list_items(probability_names(classes))} (got "
            f"{count_noun(len(names), 'column')})."
        )
    if codes is None and len(names) > 1 and any(name.startswith(".pred_") for name in names):
        raise DataError(
            f"The columns {list_items(names)} must name each class of `{truth}` once: "
            f"{list_items(probability_names(classes))}."
        )
    if len(names) == 1:
        if codes is None and names[0].startswith(".pred_"):
            warn(
                f"`{names[0]}` names no class of `{truth}`, so it is taken as the probability of "
                f"the event, `{classes.levels[event]}`."
            )
        codes = [codes[0], 1 - codes[0]] if codes else [event, 1 - event]
        event = codes[0] if event_level is None else event
        given.append(1 - given[0])
    by_class = np.stack([given[position] for position in np.argsort(codes or range(count))])
    return ScoredColumns(classes, Predictions(by_class.T[None]), event)


def _find_named_classes(classes: Column, names: Sequence[str]) -> list[int] | None:
    """Return the class that each column names, if they all name different ones."""
    prefixed = all(name.startswith(".pred_") for name in names)
    if not prefixed and len(names) == 1:
        return None
    levels = tuple(name.removeprefix(".pred_") if prefixed else name for name in names)
    named = _match_spelling(Column("text", np.arange(len(names)), levels), classes)
    codes, unknown = named.recode(classes.levels)
    return codes.tolist() if unknown is None and len(set(codes)) == len(codes) else None
