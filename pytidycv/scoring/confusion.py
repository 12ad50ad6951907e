"""The confusion matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.arrays import Floats, read_only
from pytidycv.core.checks import public, refuse
from pytidycv.core.column import Column
from pytidycv.core.display import SHOWN_ROWS, PrintedAsTable, Printout, first_rows
from pytidycv.core.errors import DataError
from pytidycv.core.outcome import EventLevel
from pytidycv.core.table import Data, Table
from pytidycv.core.wording import number_text
from pytidycv.plots.confusion import autoplot
from pytidycv.scoring import classes
from pytidycv.scoring.batch import make_batches
from pytidycv.scoring.frames import MetricCall
from pytidycv.scoring.inputs import GroupedTable, read_classes, read_weights

_MOST_CELLS = 100_000_000


@frozen(eq=False, repr=False)
class ConfusionMatrix(PrintedAsTable):
    """Counts of predicted against true classes. `conf_mat` makes it.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaab"), "guess": list("abbb")})
    >>> conf_mat(scored, "y", "guess").table.loc["b", "a"].item()
    2
    """

    _counts: Floats
    # The levels, with no rows.
    _classes: Column
    _event: int
    _weighted: bool
    _axes: tuple[str, ...]

    @property
    def table(self) -> pd.DataFrame:
        """The counts, with predictions in rows and the truth in columns."""
        labels = list(self._classes.labels or self._classes.levels)
        rows, columns = (pd.Index(labels, name=name, tupleize_cols=False) for name in self._axes)
        return pd.DataFrame(self._counts.astype(float if self._weighted else int), rows, columns)

    @public
    def tidy(self) -> pd.DataFrame:
        """Give each count under the name `cell_<row>_<column>`, numbered from 1 as in R.

        Examples
        --------
        >>> scored = pd.DataFrame({"y": list("aaab"), "guess": list("abbb")})
        >>> conf_mat(scored, "y", "guess").tidy()["value"].tolist()
        [1.0, 2.0, 0.0, 1.0]
        """
        places = range(1, len(self._counts) + 1)
        names = [f"cell_{row}_{column}" for column in places for row in places]
        return pd.DataFrame({"name": names, "value": self._counts.flatten(order="F")})

    @public
    def summary(
        self,
        prevalence: float | None = None,
        beta: float = 1,
        estimator: str | None = None,
        event_level: EventLevel = None,
    ) -> pd.DataFrame:
        """Give every class metric. `prevalence` goes to `ppv` and `npv`, and `beta` to `f_meas`.

        Examples
        --------
        >>> scored = pd.DataFrame({"y": list("aaab"), "guess": list("abbb")})
        >>> conf_mat(scored, "y", "guess").summary().head(1)
            .metric .estimator  .estimate
        0  accuracy     binary        0.5
        """
        metrics = [
            classes.accuracy,
            classes.kap,
            classes.sens,
            classes.spec,
            classes.ppv.with_settings(prevalence=prevalence),
            classes.npv.with_settings(prevalence=prevalence),
            classes.mcc,
            classes.j_index,
            classes.bal_accuracy,
            classes.detection_prevalence,
            classes.precision,
            classes.recall,
            classes.f_meas.with_settings(beta=beta),
        ]
        if event_level is None:
            event_level = ("first", "second")[self._event]
        # Each cell is scored as one row, with its count as the weight.
        predicted, actual = np.indices(self._counts.shape).reshape(2, -1)
        columns = {
            "truth": evolve(self._classes, values=actual),
            "estimate": evolve(self._classes, values=predicted),
            "count": Column("double", self._counts.ravel()),
        }
        cells = GroupedTable.whole(Table(columns, len(actual)))
        call = MetricCall(cells, "truth", (), "estimate", True, "count")
        return call.tabulate([each.with_settings(estimator, event_level) for each in metrics])

    def _make_printout(self) -> Printout:
        labels = [str(label) for label in self._classes.labels or self._classes.levels]

        def row(position: int) -> list[str]:
            counts = self._counts[position, :SHOWN_ROWS]
            texts = [number_text(n, 7) if n % 1 else f"{n:.0f}" for n in counts.tolist()]
            return [labels[position], *texts]

        rows, footer = first_rows(len(labels), row)
        title = f"Confusion matrix: {self._axes[0]} in rows, {self._axes[1]} in columns"
        return Printout([title], (self._axes[0], *labels[:SHOWN_ROWS]), rows, footer)

    autoplot = autoplot


@public
def conf_mat(
    data: Data,
    truth: str,
    estimate: str,
    dnn: Sequence[str] = ("Prediction", "Truth"),
    case_weights: str | None = None,
) -> ConfusionMatrix | Any:
    """Count each pair of predicted and true class. Rows with a missing value are left out.

    Parameters
    ----------
    data
        A table. A grouped DataFrame gives a table with a `conf_mat` for each group.
    truth, estimate
        The columns of true and of predicted classes.
    dnn
        The names of the rows and of the columns.
    case_weights
        A column of weights to add up in place of counts.

    Examples
    --------
    >>> conf_mat(pd.DataFrame({"y": list("aaab"), "guess": list("abbb")}), "y", "guess")
    # Confusion matrix: Prediction in rows, Truth in columns
    Prediction  a  b
    a           1  0
    b           2  1
    """
    if not (isinstance(dnn, list | tuple) and len(dnn) == 2):
        refuse("dnn", "two names", dnn)
    groups = GroupedTable.of(data)
    read = read_classes(groups.table, truth, estimate, None)
    weights, size = read_weights(groups.table, case_weights), len(read.truth.levels)
    n_groups = len(groups)
    if n_groups * size**2 > _MOST_CELLS:
        raise DataError(
            f"{n_groups:,} tables of {size:,} classes would have too many cells: the limit is "
            f"{_MOST_CELLS:,}. Use fewer groups."
        )
    counts = np.zeros((n_groups, size, size))
    batches = make_batches(read.truth, read.predictions, groups.bounds, weights, read.event)
    for _, where, batch in batches:
        counts[where] = batch.confusion[0]
    levels, axes = evolve(read.truth, values=np.empty(0, dtype=np.int32)), tuple(map(str, dnn))
    matrices = [
        ConfusionMatrix(each, levels, read.event, weights is not None, axes)
        for each in read_only(counts)
    ]
    if groups.keys is None:
        return matrices[0]
    return groups.make_frame(np.arange(n_groups), {"conf_mat": matrices})
