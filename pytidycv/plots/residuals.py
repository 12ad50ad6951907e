"""The four classic checks of a regression."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats
from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import keep_finite, make_scatter

_PANELS = (
    "Residuals (y) against fitted values (x)",
    "Standardised residuals against normal quantiles",
    "√|Standardised residuals| against fitted values",
    "Standardised residuals against leverage",
)
_NAMED_ROWS = 3


def plot_residual_checks(columns: Mapping[str, Floats], index: "pd.Index[Any]", link: bool) -> Plot:
    """Draw broom's columns of diagnostics. `link` says that they are those of a `glm`."""
    from scipy import special

    p9, fitted, standard = style.import_plotnine(), columns[".fitted"], columns[".std.resid"]
    known = np.flatnonzero(np.isfinite(standard))
    quantiles, offset = np.full(len(standard), np.nan), 3 / 8 if len(known) <= 10 else 0.5
    shares = (np.arange(1, len(known) + 1) - offset) / (len(known) + 1 - 2 * offset)
    quantiles[known[standard[known].argsort()]] = special.ndtri(shares)
    pairs = [
        (fitted, columns[".resid"]),
        (quantiles, standard),
        (fitted, np.sqrt(abs(standard))),
        (columns[".hat"], standard),
    ]
    panels = [keep_finite(_make_panel(at, x, y)) for at, (x, y) in enumerate(pairs)]
    table, layers = make_scatter(pd.concat(panels, ignore_index=True))
    extremes = [abs(columns[".resid"]), abs(standard), abs(standard), columns[".cooksd"]]
    named = pd.concat(map(_find_extremes, panels, extremes))
    named["label"] = [f" {style.make_label(each)} " for each in index[named.index]]
    guides = pd.DataFrame({"panel": _name_panels([0, 1, 3]), "slope": [0, 1, 0], "intercept": 0})
    trends = pd.concat([_find_trend(panels[0]), _find_trend(panels[2])])
    line = p9.aes(slope="slope", intercept="intercept")
    parts = [
        *layers,
        p9.geom_abline(line, guides, linetype="dashed", color=style.DARK, size=0.4),
        p9.geom_line(data=trends, color=style.RED, size=0.7),
        p9.geom_text(p9.aes(label="label", ha="side"), named, size=7, color=style.DARK),
        p9.facet_wrap("panel", scales="free", ncol=2),
    ]
    notes = [
        "Solid lines: local means. Named: the largest residuals; by leverage, Cook's distances.",
        "Residuals are deviance residuals, and fitted values are on the scale of the link." * link,
    ]
    return style.make_plot(table, ("x", "y"), parts, notes=notes, size=(8.4, 6.4), x="", y="")


def _name_panels(codes: Any) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(codes, pd.Index(_PANELS))


def _make_panel(number: int, x: Floats, y: Floats) -> pd.DataFrame:
    return pd.DataFrame(
        {"x": x, "y": y, "panel": _name_panels(np.full(len(x), number, dtype=np.int8))}
    )


def _find_extremes(points: pd.DataFrame, sizes: Floats) -> pd.DataFrame:
    """Give the points to name, and the `side` of each name that keeps it inside the panel."""
    chosen = points.loc[pd.Series(sizes[points.index], points.index).nlargest(_NAMED_ROWS).index]
    middle = (points["x"].min() + points["x"].max()) / 2
    return chosen.assign(side=np.where(chosen["x"] > middle, "right", "left"))


def _find_trend(points: pd.DataFrame) -> pd.DataFrame:
    """Average the points in intervals of x that hold about as many rows each."""
    count = int(np.clip(len(points) // 10, 2, 8))
    x = points["x"].to_numpy()
    edges = np.quantile(x, np.arange(1, count) / count) if len(x) else x
    groups = points.assign(interval=np.searchsorted(edges, x)).groupby("interval")
    means = groups.agg({"x": "mean", "y": "mean", "panel": "first"})
    return means if len(means) > 1 else means[:0]
