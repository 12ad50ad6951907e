"""Observed against predicted values."""

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_choice
from pytidycv.core.errors import ArgumentError, DataError
from pytidycv.core.table import Table
from pytidycv.core.wording import counted
from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import finite, scatter


def predictions(frame: pd.DataFrame, truth: str | None = None, type: str = "observed") -> Plot:
    """Draw the truth, or the residuals, against `.pred`, with a panel for each model."""
    observed = check_choice("type", type, ("observed", "residuals")) == "observed"
    p9, columns = style.plotnine(), Table.of(frame)
    truth = _find_truth(columns) if truth is None else truth
    x, y = _numbers(columns, ".pred"), _numbers(columns, truth)
    keys = [name for name in ("wflow_id", ".config") if name in frame and frame[name].nunique() > 1]
    panels = style.joint_names(frame[keys])
    if (count := len(panels.categories)) > style.MOST_PANELS:
        raise DataError(
            f"The table holds the predictions of {count:,} models, and a plot has room for "
            f"{style.MOST_PANELS}. Keep one with collect_predictions(parameters=select_best(...))."
        )
    with np.errstate(invalid="ignore", over="ignore"):
        points = finite(pd.DataFrame({"x": x, "y": y if observed else y - x, "panel": panels}))
    if points.empty:
        raise DataError(f"No row has both `.pred` and `{truth}`.")
    table, layers = scatter(points)
    parts = [*layers, p9.geom_abline(slope=int(observed), linetype="dashed", color=style.RED)]
    if observed:
        ends = (points[["x", "y"]].min().min(), points[["x", "y"]].max().max())
        parts.append(p9.coord_fixed(xlim=ends, ylim=ends))
    if keys:
        parts.append(p9.facet_wrap("panel"))
    lost, name = len(frame) - len(points), style.short(truth)
    return style.plot(
        table,
        {"x": "x", "y": "y"},
        parts,
        notes=[f"Left out: {counted(lost, 'row')} with a gap." * (lost > 0)],
        size=(8, 4 if count <= 3 else 7) if keys else (5.4, 4.6),
        x=f"Predicted {name}",
        y=f"Observed {name}" if observed else "Residual",
    )


def _numbers(columns: Table, name: str) -> Floats:
    column = columns.column_for("truth", name)
    if not column.is_numeric:
        raise DataError(
            f"Column `{name}` must hold numbers, but holds {column.holds}. For classes, plot "
            "conf_mat() or roc_curve()."
        )
    return column.values


def _find_truth(columns: Table) -> str:
    names = columns.names
    found = [name for name in names if name[:1] != "." and columns[name].is_numeric]
    if ".resid" in names:
        predicted, residual = _numbers(columns, ".pred"), _numbers(columns, ".resid")
        known = np.isfinite(residual)
        sums, slack = predicted[known] + residual[known], 1e-9 * abs(predicted[known])
        found = [x for x in found if np.isclose(columns[x].values[known], sums, 1e-9, slack).all()]
    elif ".row" in names and ".config" in names:
        # `collect_predictions` puts the outcome just before `.row`.
        before = names[names.index(".row") - 1]
        found = [before] if before in (*found, ".outcome") else []
    elif len(names) > 2:
        found = []
    if not found:
        raise ArgumentError(
            'Name the column of observed values, as in autoplot(table, truth="mpg"). It must be '
            "on the same scale as `.pred`."
        )
    return found[0]
