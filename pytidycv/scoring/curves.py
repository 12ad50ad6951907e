"""The ROC curve and the precision-recall curve, as tables."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.checks import check_flag, public
from pytidycv.core.errors import DataError, warn
from pytidycv.core.outcome import EventLevel
from pytidycv.core.table import Data
from pytidycv.scoring.batch import make_batches
from pytidycv.scoring.inputs import (
    Columns,
    GroupedTable,
    expand_columns,
    read_probabilities,
    read_weights,
)
from pytidycv.scoring.ranking import pr_points, roc_points


@public
def roc_curve(
    data: Data,
    truth: str,
    *columns: Columns,
    estimate: Columns = (),
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: str | None = None,
) -> pd.DataFrame:
    """Give `specificity` and `sensitivity` at every `.threshold` on the event's probability.

    It takes the arguments of `roc_auc`. With several classes, each `.level` is set against the
    rest. With `na_rm=False`, a missing value is an error.

    Examples
    --------
    >>> roc_curve(pd.DataFrame({"y": ["a", "b"], ".pred_a": [0.9, 0.2]}), "y", ".pred_a")
       .threshold  specificity  sensitivity
    0        -inf          0.0          1.0
    1         0.2          0.0          1.0
    2         0.9          1.0          1.0
    3         inf          1.0          0.0
    """
    columns += (estimate,)
    return _trace_curves(roc_points, data, truth, columns, na_rm, event_level, case_weights)


@public
def pr_curve(
    data: Data,
    truth: str,
    *columns: Columns,
    estimate: Columns = (),
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: str | None = None,
) -> pd.DataFrame:
    """Give `recall` and `precision` at every `.threshold` on the event's probability.

    It takes the arguments of `roc_curve`.

    Examples
    --------
    >>> pr_curve(pd.DataFrame({"y": ["a", "b"], ".pred_a": [0.9, 0.2]}), "y", ".pred_a")
       .threshold  recall  precision
    0         inf     0.0        1.0
    1         0.9     1.0        1.0
    2         0.2     1.0        0.5
    """
    columns += (estimate,)
    return _trace_curves(pr_points, data, truth, columns, na_rm, event_level, case_weights)


def _trace_curves(
    points: Callable[[Bools, Floats, Floats | None], dict[str, Floats]],
    data: Data,
    truth: str,
    columns: tuple[Columns, ...],
    na_rm: bool,
    event_level: EventLevel,
    case_weights: str | None,
) -> pd.DataFrame:
    groups = GroupedTable.of(data)
    names = expand_columns(groups.table, columns)
    read = read_probabilities(groups.table, truth, names, event_level)
    weights, levels = read_weights(groups.table, case_weights), read.truth.levels
    if not check_flag("na_rm", na_rm) and len(read.find_missing_rows(weights)):
        raise DataError("A curve cannot be drawn through missing values. Use na_rm=True.")
    events = [read.event] if len(levels) == 2 else list(range(len(levels)))
    numbers = np.arange(len(groups))
    curves, owners = [], []
    batches = make_batches(read.truth, read.predictions, groups.bounds, weights, read.event)
    for _, where, batch in batches:
        for group, rows in zip(numbers[where], batch.segments, strict=True):
            some = batch.segments.weights_of(rows)
            scores, codes = batch.predictions.values[0, rows], batch.truth.values[rows]
            with np.errstate(invalid="ignore"):
                curves += [points(codes == event, scores[:, event], some) for event in events]
            owners += [(group, event) for event in events]
    if not curves:
        raise DataError(f"No row has both a class in `{truth}` and probabilities.")
    result = {name: np.concatenate([curve[name] for curve in curves]) for name in curves[0]}
    if any(np.isnan(values).any() for values in result.values()):
        warn(f"A curve is undefined, because `{truth}` has no events, or nothing but events.")
    group_of, event_of = np.repeat(owners, [len(each[".threshold"]) for each in curves], axis=0).T
    level = {".level": np.array(levels, dtype=object)[event_of]} if len(events) > 1 else {}
    return groups.make_frame(group_of, {**level, **result})
