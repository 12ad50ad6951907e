"""Observed against predicted values."""

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_choice
from pytidycv.core.errors import ArgumentError, DataError
from pytidycv.core.table import Table
from pytidycv.core.wording import count_noun
from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import keep_finite, make_scatter


def plot_predictions(frame: pd.DataFrame, truth: str | None = None, type: str = "observed") -> Plot:
    """Draw the truth, or the residuals, against `.pred`, with a panel for each model."""
    observed = check_choice("type", type, ("observed", "residuals")) == "observed"
    p9, columns = style.import_plotnine(), Table.of(frame)
    x, (truth, y) = _read_numbers(columns, ".pred"), _find_truth(columns, truth)
    keys = [name for name in ("wflow_id", ".config") if name in frame and frame[name].nunique() > 1]
    panels = style.join_labels(frame[keys])
    if (count := len(panels.categories)) > style.MOST_PANELS:
        raise DataError(
            f"The table holds the predictions of {count:,} models, and a plot has room for "
            f"{style.MOST_PANELS}. Keep one with collect_predictions(parameters=select_best(...))."
        )
    with np.errstate(invalid="ignore", over="ignore"):
        points = keep_finite(pd.DataFrame({"x": x, "y": y if observed else y - x, "panel": panels}))
    if points.empty:
        raise DataError(f"There is nothing to draw: no row has both `.pred` and `{truth}`.")
    table, layers = make_scatter(points)
    parts = [*layers, p9.geom_abline(slope=int(observed), linetype="dashed", color=style.RED)]
    if observed:
        ends = (points[["x", "y"]].min().min(), points[["x", "y"]].max().max())
        parts.append(p9.coord_fixed(xlim=ends, ylim=ends))
    if keys:
        parts.append(p9.facet_wrap("panel"))
    lost, name = len(frame) - len(points), style.shorten_text(truth)
    return style.make_plot(
        table,
        ("x", "y"),
        parts,
        notes=[f"Left out: {count_noun(lost, 'row')} with a missing value." * (lost > 0)],
        size=(8, 4 if count <= 3 else 7) if keys else (5.4, 4.6),
        x=f"Predicted {name}",
        y=f"Observed {name}" if observed else "Residual",
    )


def _read_numbers(columns: Table, name: str) -> Floats:
    column = columns.column_for("truth", name)
    if not column.is_numeric:
        raise DataError(
            f"Column `{name}` must hold numbers, but holds {column.holds}. For classes, plot "
            "conf_mat() or roc_curve()."
        )
    return column.values


def _find_truth(columns: Table, name: str | None) -> tuple[str, Floats]:
    """Give the outcome's name and its values."""
    names = columns.names
    if name is not None:
        return name, _read_numbers(columns, name)
    if ".resid" in names:
        # These sums are on the scale of `.pred` even if the model transformed the outcome.
        predicted = _read_numbers(columns, ".pred")
        sums = predicted + _read_numbers(columns, ".resid")
        known = np.isfinite(sums)
        slack = 1e-9 * abs(predicted[known])
        for each in names:
            if each != ".pred" and columns[each].is_numeric:
                values = columns[each].values
                if np.isclose(values[known], sums[known], 1e-9, slack).all():
                    return each, values
        return "outcome", sums
    # `collect_predictions` puts the outcome just before `.row`.
    before = names[names.index(".row") - 1] if ".row" in names and ".config" in names else ".pred"
    if before == ".pred" or not columns[before].is_numeric:
        raise ArgumentError(
            'Name the column of observed values, as in autoplot(table, truth="mpg"). It must be '
            "on the same scale as `.pred`."
        )
    return before, columns[before].values
