"""Metrics on a table, or on each of its groups."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.checks import check_flag
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.outcome import EventLevel
from pytidycv.core.table import Table
from pytidycv.core.wording import count_noun, list_items
from pytidycv.scoring.inputs import (
    Columns,
    GroupedTable,
    ScoredColumns,
    expand_columns,
    read_classes,
    read_numbers,
    read_probabilities,
    read_weights,
)
from pytidycv.scoring.score import ScoreNote, Scores, score

if TYPE_CHECKING:
    from pytidycv.scoring.metric import Metric, Needs


@frozen(eq=False)
class MetricCall:
    """The columns that a call names."""

    groups: GroupedTable
    truth: str
    columns: Sequence[Columns]
    estimate: Columns | None
    na_rm: bool
    case_weights: str | None

    def score_groups(self, metrics: Sequence[Metric]) -> Scores:
        """Score each group, and warn of the values that are undefined."""
        check_flag("na_rm", self.na_rm)
        table, bounds = self.groups.table, self.groups.bounds
        weights = read_weights(table, self.case_weights)
        kinds = {metric.needs for metric in metrics}
        values, notes = [], []
        estimators: list[str] = []
        for (needs, event_level), alike in groupby(metrics, lambda m: (m.needs, m.event_level)):
            run = list(alike)
            names = self._pick_columns(table, run[0], kinds)
            read = _read_columns(table, needs, self.truth, names, event_level)
            found = score(
                run,
                read.truth,
                read.predictions,
                bounds,
                weights=weights,
                event=read.event,
                strict=True,
            )
            incomplete = set()
            if not self.na_rm:
                missing = read.find_missing_rows(weights)
                incomplete = set((bounds.searchsorted(missing, "right") - 1).tolist())
                found.values[..., list(incomplete)] = np.nan
            values.append(found.values)
            estimators += found.estimators
            notes += [note for note in found.notes if note[0] not in incomplete]
        self._warn_by_group(notes)
        return Scores(np.concatenate(values), tuple(estimators), notes)

    def tabulate(self, metrics: Sequence[Metric]) -> pd.DataFrame:
        """Give a row for each metric and group."""
        scores, count = self.score_groups(metrics), len(self.groups)
        columns = {
            ".metric": np.repeat([metric.name for metric in metrics], count),
            ".estimator": np.repeat(scores.estimators, count),
            ".estimate": scores.values.ravel(),
        }
        return self.groups.make_frame(np.tile(np.arange(count), len(metrics)), columns)

    def _pick_columns(self, table: Table, metric: Metric, kinds: set[Needs]) -> list[str]:
        """Pick the columns that hold the kind of prediction that a metric needs."""
        unnamed = expand_columns(table, self.columns)
        named = expand_columns(table, [] if self.estimate is None else [self.estimate])
        if len(kinds) > 1 and not named:
            named = [name for name in unnamed if table[name].kind != "double"]
            unnamed = [name for name in unnamed if name not in named]
        if metric.needs == "prob":
            names = unnamed if len(kinds) > 1 else unnamed or named
            if not names:
                raise ArgumentError(
                    f"{metric.name}() needs columns of probabilities after `truth`, such as "
                    '".pred_Yes".'
                )
            return names
        # A set of class metrics may be handed the probabilities too, as in R.
        names = unnamed + named if metric.needs == "numeric" else named or unnamed
        if len(names) != 1:
            example = ".pred" if metric.needs == "numeric" else ".pred_class"
            raise ArgumentError(
                f'{metric.name}() needs one column of predictions, such as estimate="{example}" '
                f"(got {list_items(names) or 'none'})."
            )
        return names

    def _warn_by_group(self, notes: list[ScoreNote]) -> None:
        groups: dict[str, set[int]] = {}
        for group, _, message in notes:
            groups.setdefault(message, set()).add(group)
        keys = self.groups.keys
        for message, where in groups.items():
            if keys is None:
                warn(message)
            else:
                first = ", ".join(f"{key} = {keys[key].iloc[min(where)]}" for key in keys)
                warn(f"In {count_noun(len(where), 'group')}, starting with {first}: {message}")


def _read_columns(
    table: Table, needs: Needs, truth: str, names: list[str], event_level: EventLevel
) -> ScoredColumns:
    if needs == "numeric":
        return read_numbers(table, truth, names[0])
    if needs == "class":
        return read_classes(table, truth, names[0], event_level)
    return read_probabilities(table, truth, names, event_level)
