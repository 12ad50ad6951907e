"""ROC and precision-recall curves."""

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats
from pytidycv.core.errors import DataError
from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import choose_evenly, describe_shown, find_cells, keep_finite

_MOST_CURVES = 100
_MOST_POINTS = 5000
_CELLS = 500
_OWN_COLUMNS = (".level", ".threshold", "specificity", "sensitivity", "recall", "precision")


def plot_roc_curve(curve: pd.DataFrame) -> Plot:
    """Draw what `roc_curve` gives."""
    chance = style.import_plotnine().geom_abline(linetype="dashed", color=style.GREY)
    x, y = 1 - style.read_numbers(curve, "specificity"), style.read_numbers(curve, "sensitivity")
    return _plot_curves(curve, x, y, [chance], ("1 - specificity", "Sensitivity"))


def plot_pr_curve(curve: pd.DataFrame) -> Plot:
    """Draw what `pr_curve` gives."""
    x, y = style.read_numbers(curve, "recall"), style.read_numbers(curve, "precision")
    return _plot_curves(curve, x, y, [], ("Recall", "Precision"))


def _find_groups(curve: pd.DataFrame) -> pd.DataFrame:
    """Give the columns that tell curves apart, but not a measure that was added to each point."""
    # Every curve has an infinite threshold, so there are no more curves than those.
    most = np.isinf(style.read_numbers(curve, ".threshold")).sum()
    others = curve.drop(columns=list(_OWN_COLUMNS), errors="ignore")
    return others.loc[:, [x.dtype.kind != "f" or x.nunique() <= most for _, x in others.items()]]


def _plot_curves(
    curve: pd.DataFrame, x: Floats, y: Floats, behind: list[object], axes: tuple[str, str]
) -> Plot:
    p9, keys = style.import_plotnine(), _find_groups(curve)
    groups, panels = style.join_labels(keys), style.join_labels(curve.filter([".level"]))
    table = keep_finite(pd.DataFrame({"x": x, "y": y, "curve": groups, "panel": panels}))
    if table.empty:
        raise DataError("The curve is undefined: the truth needs both events and non-events.")
    n_curves, n_panels = len(groups.categories), len(panels.categories)
    table = table[
        table["curve"].cat.codes.isin(choose_evenly(n_curves, _MOST_CURVES))
        & (table["panel"].cat.codes < style.MOST_PANELS)
    ]
    table = table.assign(curve=table["curve"].cat.remove_unused_categories())
    if len(table) > _MOST_POINTS:
        table = _keep_corners(table)
    parts = [
        *behind,
        p9.geom_path(
            p9.aes(color="curve", group="curve"), size=0.7 if n_curves <= style.MOST_KEYS else 0.3
        ),
        style.make_colour_scale(table["curve"].nunique()),
        p9.coord_fixed(xlim=(0, 1), ylim=(0, 1)),
    ]
    if ".level" in curve:
        parts += [p9.facet_wrap("panel"), p9.theme(panel_spacing_x=0.02)]
    return style.make_plot(
        table,
        ("x", "y"),
        parts,
        notes=[
            describe_shown(_MOST_CURVES, n_curves, "curves"),
            describe_shown(style.MOST_PANELS, n_panels, "classes"),
        ],
        size=(8, 3.4 if n_panels <= 3 else 7) if n_panels > 1 else (4.5 + (n_curves > 1), 4.5),
        x=axes[0],
        y=axes[1],
        color=", ".join(map(style.shorten_text, keys.columns)),
    )


def _keep_corners(table: pd.DataFrame) -> pd.DataFrame:
    """Keep the points at which a curve enters or leaves a cell too small to see."""
    places = [find_cells(table[name].to_numpy(), _CELLS) for name in ("x", "y")]
    places += [table[name].cat.codes.to_numpy() for name in ("curve", "panel")]
    moved = np.any([np.diff(each) != 0 for each in places], axis=0)
    return table.iloc[np.flatnonzero(np.append(True, moved) | np.append(moved, True))]
