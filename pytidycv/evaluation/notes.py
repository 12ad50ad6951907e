"""What went wrong on the way, and what `extract` kept."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_flag, public
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.folds import concatenate_rows
from pytidycv.core.wording import count_noun, list_items
from pytidycv.evaluation.record import Note
from pytidycv.evaluation.tables import check_results, config_column, make_table
from pytidycv.fitting.training import describe_missing

if TYPE_CHECKING:
    from pytidycv.evaluation.results import Results

_SHOWN_NOTES = 4


def warn_about_run(x: "Results") -> "Results":
    """Give one warning for the whole run."""
    if lines := describe_run(x):
        warn("\n".join(lines))
    return x


def describe_run(x: "Results") -> list[str]:
    """Say briefly all that the user should know of a run."""
    lines = [x._interruption] if x._interruption else []
    lines += describe_missing_rows(x._missing)
    alike: dict[str, list[Note]] = {}
    for note in sorted(x._notes, key=lambda note: note.error is None):
        alike.setdefault(note.text, []).append(note)
    for text, notes in list(alike.items())[:_SHOWN_NOTES]:
        failed = ", in `extract`" if notes[0].phase == "extracts" else " failed"
        lines.append(f"{_describe_resamples(x, notes)}{failed if notes[0].error else ''}: {text}")
    if len(alike) > _SHOWN_NOTES:
        lines.append(f"collect_notes() has {count_noun(len(alike) - _SHOWN_NOTES, 'more note')}.")
    return lines


def describe_missing_rows(missing: Iterable[tuple[str, Ints]]) -> list[str]:
    """Give a sentence on the rows that missing values cost, if there are any."""
    parts: dict[str, list[Ints]] = {}
    for name, rows in missing:
        parts.setdefault(name, []).append(rows)
    by_name = {name: np.concatenate(rows) for name, rows in parts.items()}
    return [describe_missing(by_name, "neither fitted nor scored")] if parts else []


def _describe_resamples(x: "Results", notes: Sequence[Note]) -> str:
    resamples = np.unique(concatenate_rows(note.resamples for note in notes)[0])
    if len(resamples) == len(x.resamples) > 2:
        return "Every resample"
    ids = zip(*x.resamples.id_columns(resamples[:3]).values(), strict=True)
    more = f" and {len(resamples) - 3:,} more" if len(resamples) > 3 else ""
    return list_items(map(" ".join, ids), mark="") + more


@public
def collect_notes(x: "Results") -> pd.DataFrame:
    """Give each resample's warnings and errors: its id, `location`, `type`, `note` and `trace`.

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> list(fit_resamples(linear_reg(), "mpg ~ weight", folds).collect_notes().columns)
    ['id', 'location', 'type', 'note', 'trace']
    """
    resamples, bounds = concatenate_rows(note.resamples for note in x._notes)
    order = np.argsort(resamples, kind="stable")
    which = np.arange(len(x._notes)).repeat(np.diff(bounds))[order]
    texts = {
        "location": [
            note.location + (f" ({note.phase})" if note.phase else "") for note in x._notes
        ],
        "type": ["error" if note.error else "warning" for note in x._notes],
        "note": [note.text for note in x._notes],
        "trace": [note.trace for note in x._notes],
    }
    columns = {name: np.array(values, dtype=object)[which] for name, values in texts.items()}
    return pd.DataFrame(x.resamples.id_columns(resamples[order]) | columns)


@public
def collect_extracts(x: "Results", *, unnest: bool = False) -> pd.DataFrame:
    """Give what the control's `extract` function returned for each fit.

    Parameters
    ----------
    x
        Results.
    unnest
        Where the extracts are tables, whether to stack them in place of the `.extracts` column.

    Examples
    --------
    >>> folds, keep = vfold_cv(load_dataset("Auto"), v=3, seed=1), control_resamples(extract=tidy)
    >>> results = fit_resamples(linear_reg(), "mpg ~ weight", folds, control=keep)
    >>> collect_extracts(results, unnest=True)[["id", "term"]].head(3)
          id         term
    0  Fold1  (Intercept)
    1  Fold1       weight
    2  Fold2  (Intercept)
    """
    extracts = check_results("x", x)._extracts
    if not extracts:
        failures = [note.text for note in x._notes if note.error and note.phase == "extracts"]
        advice = "Run again with control=control_resamples(extract=...)."
        raise ArgumentError(f"Nothing was extracted. {[*failures, advice][0]}")
    keys = sorted(extracts)
    values = np.fromiter((_copy_table(extracts[key]) for key in keys), object, len(keys))
    resamples, candidates = np.array(keys).T
    middle = {".extracts": values}
    if check_flag("unnest", unnest):
        if not all(isinstance(value, pd.DataFrame) for value in values):
            raise ArgumentError("unnest=True needs `extract` to return DataFrames, as tidy does.")
        stacked = pd.concat(list(values), ignore_index=True)
        sizes = [len(value) for value in values]
        resamples, candidates = resamples.repeat(sizes), candidates.repeat(sizes)
        middle = {str(name): stacked[name].array for name in stacked.columns}
    ids = x.resamples.id_columns(resamples)
    return make_table(
        x, ids | x._candidates.columns(candidates) | middle | config_column(x, candidates)
    )


def _copy_table(value: object) -> object:
    return value.copy() if isinstance(value, pd.DataFrame | pd.Series | np.ndarray) else value
