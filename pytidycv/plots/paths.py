"""Coefficients, and cross-validated error, along a path of penalties."""

import numpy as np
import pandas as pd

from pytidycv.core.errors import DataError
from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import describe_shown

_MOST_TERMS = 100
_MOST_COUNTS = 16
_AXES = {"lambda": "Penalty", "norm": "L1 norm", "dev": "Share of deviance explained"}


def plot_coefficient_paths(path: pd.DataFrame, top_n: int, marked: float, xvar: str) -> Plot:
    """Draw each `term`'s `estimate` against the `penalty` or `xvar`. Name the `top_n` largest."""
    p9, path = style.import_plotnine(), path[path["penalty"] > 0]
    along = "penalty" if xvar == "lambda" else xvar
    if path["penalty"].nunique() < 2:
        raise DataError(
            "There is no path to draw: it needs two penalties or more that are above 0 and no "
            "less than `min_penalty`. Lower `min_penalty`, or fit more penalties."
        )
    sizes = path["estimate"].abs().groupby(path["term"], sort=False).max()
    terms = sizes.nlargest(_MOST_TERMS).index
    path = path[path["term"].isin(terms)]
    table = pd.DataFrame(
        {
            "penalty": path["penalty"].to_numpy(),
            along: path[along].to_numpy(),
            "estimate": path["estimate"].to_numpy(),
            "term": style.make_labels(terms).take(terms.get_indexer(pd.Index(path["term"]))),
            "panel": style.join_labels(path.filter(["class"])),
        }
    )
    is_top = table["term"].cat.codes < top_n
    top = table[is_top].assign(term=lambda x: x["term"].cat.remove_unused_categories())
    parts = [
        p9.geom_line(p9.aes(group="term"), table[~is_top], color=style.GREY, size=0.3),
        p9.geom_line(p9.aes(color="term", group="term"), top, size=0.8),
        style.make_colour_scale(top["term"].nunique(), always_named=True),
        (p9.scale_x_log10 if along == "penalty" else p9.scale_x_continuous)(
            labels=style.format_ticks
        ),
    ]
    notes = [describe_shown(len(terms), len(sizes), "terms, the largest")]
    if marked > 0:
        at = marked if along == "penalty" else np.interp(-marked, -path["penalty"], path[along])
        parts.append(p9.geom_vline(xintercept=at, linetype="dashed", color=style.DARK))
        notes.append(f"Dashed line: a penalty of {style.shorten_text(marked)}.")
    if "class" in path:
        parts += [p9.facet_wrap("panel"), p9.theme(panel_spacing_x=0.02)]
    return style.make_plot(
        table,
        (along, "estimate"),
        parts,
        notes=notes,
        size=(9, 4.2) if "class" in path else (7, 4.2),
        x=_AXES[xvar],
        y="Coefficient",
        color="Term",
    )


def plot_penalty_curve(table: pd.DataFrame, measure: str, best: float, simplest: float) -> Plot:
    """Draw broom's table of `cv.glmnet`, with the number of predictors in use along the top."""
    p9, table = style.import_plotnine(), table[table["lambda"] > 0]
    if table.empty:
        raise DataError("There is no curve to draw: a log axis needs a penalty above 0.")
    names = {"lambda": "penalty", "conf.low": "low", "conf.high": "high"}
    table = table.rename(columns=names).reset_index(drop=True)
    top = table["high"].max() + 0.06 * (table["high"].max() - table["low"].min())
    counts = table[:: -(-len(table) // _MOST_COUNTS)].assign(estimate=top)
    marks = [each for each in (best, simplest) if each > 0]
    parts = [
        p9.geom_linerange(p9.aes(ymin="low", ymax="high"), color=style.GREY, size=0.4),
        p9.geom_vline(xintercept=marks, linetype="dashed", color=style.DARK),
        p9.geom_point(color=style.RED, size=1.2),
        p9.geom_label(p9.aes(label="nzero"), counts, size=8, label_size=0, label_padding=0.1),
        p9.scale_x_log10(labels=style.format_ticks),
        p9.scale_y_continuous(labels=style.format_ticks),
    ]
    notes = [
        "Bars: one standard error. Numbers: the predictors in use.",
        f"Dashed lines: lambda_min, {style.shorten_text(best)}, and lambda_1se, "
        f"{style.shorten_text(simplest)}.",
    ]
    return style.make_plot(
        table, ("penalty", "estimate"), parts, notes=notes, size=(7, 4.2), x="Penalty", y=measure
    )
