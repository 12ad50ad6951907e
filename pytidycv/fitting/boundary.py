"""`autoplot(type="boundary")`: what a fitted classifier predicts around its two predictors."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.errors import ArgumentError, DataError, PytidycvError, record_warnings
from pytidycv.core.random import with_seed
from pytidycv.core.reading import read_column
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.core.wording import list_items
from pytidycv.fitting.predicting import predict
from pytidycv.fitting.training import read_outcome
from pytidycv.plots.boundary import plot_class_regions
from pytidycv.plots.style import Plot

if TYPE_CHECKING:
    from pytidycv.fitting.model_fit import ModelFit


def plot_boundary(fit: "ModelFit", data: Data = None) -> Plot:
    """Draw the rows of `data` over the regions in which the fit predicts each class."""
    if fit._classes is None:
        raise ArgumentError("Only a classifier has a boundary, and this model predicts numbers.")
    if data is None:
        raise ArgumentError('Give the rows to draw: autoplot(fit, type="boundary", data=...).')
    levels, table = fit._classes.levels, Table.of(as_frame(data))
    predictors = _find_predictors(fit, table)
    design = fit._learned.replay(table, outcome=True)
    truth = read_outcome(fit._plan, design).recode(levels)[0]
    x, y = (table[name].values for name in predictors)

    def classify(across: Floats, up: Floats) -> Ints:
        grid = pd.DataFrame(dict(zip(predictors, (across, up), strict=True)))
        # Predicting may draw, or warn of made-up points: neither is the user's concern.
        with with_seed(0), record_warnings():
            predicted = predict(fit, grid, type="class")
        return read_column(predicted[".pred_class"]).as_factor().recode(levels)[0]

    points = pd.DataFrame({"x": x, "y": y, "code": truth})
    return plot_class_regions(points, classify, levels, [*predictors, design.outcome_name])


def _find_predictors(fit: "ModelFit", table: Table) -> list[str]:
    """Return the columns without which the fit cannot predict, if they are two of numbers."""
    predictors = []
    with record_warnings():
        one_row = table.take(np.arange(1))
        fit._learned.replay(one_row, outcome=False)
        for name in table.names:
            try:
                fit._learned.replay(one_row.drop([name]), outcome=False)
            except PytidycvError:
                predictors.append(name)
    if len(predictors) != 2 or not all(table[name].is_numeric for name in predictors):
        raise DataError(
            "A boundary can be drawn for a model of exactly two numeric columns, but this one "
            f"uses {list_items(predictors) or 'none'}."
        )
    return predictors
