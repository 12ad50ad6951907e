"""The regions in which a classifier of two predictors gives each class."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.errors import DataError
from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import choose_evenly, describe_shown, keep_finite

_CELLS = 200
_MOST_POINTS = 5000


def plot_class_regions(
    points: pd.DataFrame,
    classify: Callable[[Floats, Floats], Ints],
    levels: Sequence[str],
    names: Sequence[str],
) -> Plot:
    """Draw each row's `x`, `y` and true class `code` over the classes predicted around it.

    A code of -1 is no class. `names` are those of the two predictors and of the outcome.
    """
    p9, labels = style.import_plotnine(), style.make_labels(levels).categories
    points = keep_finite(points[points["code"] >= 0])
    if (points[["x", "y"]].nunique() < 2).any():
        raise DataError("Each predictor needs two values or more in the complete rows of `data`.")
    x, y = (each.ravel() for each in np.meshgrid(_make_grid(points["x"]), _make_grid(points["y"])))
    codes = classify(x, y)
    regions = pd.DataFrame({"x": x, "y": y, "predicted": pd.Categorical.from_codes(codes, labels)})
    shown = points.iloc[choose_evenly(len(points), _MOST_POINTS)]
    table = shown[["x", "y"]].assign(truth=pd.Categorical.from_codes(shown["code"], labels))
    # A class keeps its colour even where it is never predicted.
    colours = dict(zip(labels, style.choose_colours(len(labels)), strict=False))
    guide = "legend" if len(labels) <= style.MOST_KEYS else None
    parts = [
        p9.geom_raster(
            p9.aes(fill="predicted"), regions[codes >= 0], alpha=0.25, show_legend=False
        ),
        p9.geom_point(p9.aes(color="truth"), size=1.8 if len(table) < 1000 else 1, stroke=0),
        p9.scale_fill_manual(values=colours, guide=None),
        p9.scale_color_manual(values=colours, guide=guide),
        p9.coord_cartesian(expand=False),
        p9.theme(panel_grid_major=p9.element_blank()),
    ]
    across, up, outcome = map(style.shorten_text, names)
    return style.make_plot(
        table,
        ("x", "y"),
        parts,
        notes=[
            "Shading: the predicted class.",
            describe_shown(len(table), len(points), "rows, evenly spaced"),
        ],
        size=(6.4, 4.8),
        x=across,
        y=up,
        color=outcome,
    )


def _make_grid(values: "pd.Series[float]") -> Floats:
    """Cover the values with a margin, but keep positive ones positive, for a model of logs."""
    low, high = float(values.min()), float(values.max())
    margin = (high - low) / 30
    return np.linspace(
        max(low - margin, low / 2) if low >= 0 else low - margin, high + margin, _CELLS
    )
