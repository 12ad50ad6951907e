"""Ways to draw large data quickly. None of them draws a random number."""

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats, Ints
from pytidycv.plots.style import BLUE, format_ticks, import_plotnine

_MOST_POINTS = 10_000
_CELLS = 100


def choose_evenly(count: int, most: int) -> Ints:
    """Choose evenly spaced positions, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def choose_largest(values: Floats, most: int) -> Ints:
    """Choose the positions of the largest values, and keep them in their order."""
    return np.sort(np.argsort(-values, kind="stable")[:most])


def describe_shown(shown: int, count: int, what: str) -> str:
    """Say what was left out, if anything was."""
    return f"Showing {shown:,} of {count:,} {what}." if shown < count else ""


def find_cells(values: Floats, count: int) -> Ints:
    """Number the equal intervals that finite values fall in."""
    halves = values / 2  # Their range cannot overflow.
    shares = (halves - halves.min()) / (np.ptp(halves) or 1)
    numbered: Ints = np.minimum((shares * count).astype(np.intp), count - 1)
    return numbered


def keep_finite(points: pd.DataFrame) -> pd.DataFrame:
    return points[np.isfinite(points["x"].to_numpy()) & np.isfinite(points["y"].to_numpy())]


def make_scatter(points: pd.DataFrame) -> tuple[pd.DataFrame, list[object]]:
    """Give the table and the layers that draw finite `x` and `y` in each `panel`.

    Of many points, one stands for each cell of a grid, so that no outlier is lost.
    """
    p9 = import_plotnine()
    if len(points) <= _MOST_POINTS:
        alpha = 0.6 if len(points) < 2000 else 0.3
        return points, [p9.geom_point(color=BLUE, alpha=alpha, size=1.6, stroke=0)]
    panels = [_keep_one_per_cell(each) for _, each in points.groupby("panel", observed=True)]
    return pd.concat(panels, ignore_index=True).sort_values("rows", kind="stable"), [
        p9.geom_point(p9.aes(color="rows"), size=1.6, stroke=0),
        p9.scale_color_cmap("viridis", name="Rows", trans="log10", labels=format_ticks),
    ]


def _keep_one_per_cell(points: pd.DataFrame) -> pd.DataFrame:
    across, up = (find_cells(points[name].to_numpy(), _CELLS) for name in ("x", "y"))
    cell = across * _CELLS + up
    counts = np.bincount(cell)
    one_row = np.empty(len(counts), dtype=np.intp)
    one_row[cell] = np.arange(len(cell))
    return points.take(one_row[counts > 0]).assign(rows=counts[counts > 0])
