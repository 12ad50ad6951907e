"""Plots of a subset search."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.errors import DataError
from pytidycv.core.wording import align_numbers
from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import choose_largest, describe_shown

# Each one's title, and the sign that makes less of it better.
CRITERIA = {
    "rss": ("RSS", 1),
    "rsq": ("R-squared", -1),
    "adjr2": ("Adjusted R-squared", -1),
    "cp": ("Mallows' Cp", 1),
    "bic": ("BIC", 1),
}
_MOST_SHOWN = 40


def plot_membership(names: Sequence[str], chosen: Bools, criterion: str, values: Floats) -> Plot:
    """Draw a row for each subset, with the best on top, and fill in the predictors it holds."""
    title, sign = CRITERIA[criterion]
    defined = np.flatnonzero(np.isfinite(values))
    if not len(defined):
        raise DataError(f'{title} is not defined for these subsets. Use scale="rss".')
    rows = defined[np.argsort(sign * values[defined], kind="stable")][:_MOST_SHOWN]
    columns = choose_largest(chosen[rows].sum(axis=0), _MOST_SHOWN)
    place, column = chosen[np.ix_(rows, columns)].nonzero()
    shown = style.make_labels([names[each] for each in columns])
    table = pd.DataFrame(
        {"predictor": shown[column], "place": -place, "value": values[rows][place]}
    )
    texts = zip(align_numbers(values[rows], 3), chosen[rows].sum(axis=1), strict=True)
    p9, shades = style.import_plotnine(), (style.BLUE, "#BBD7EA")[::sign]
    parts = [
        p9.geom_tile(p9.aes(fill="value"), color="white", show_legend=False),
        p9.scale_fill_gradient(*shades),
        p9.scale_x_discrete(limits=list(shown.categories), expand=(0, 0)),
        p9.scale_y_continuous(
            breaks=list(-np.arange(len(rows))),
            labels=[f"{value} ({size})" for value, size in texts],
            expand=(0, 0),
        ),
        p9.theme(axis_text_x=p9.element_text(rotation=90), panel_grid_major=p9.element_blank()),
    ]
    return style.make_plot(
        table,
        ("predictor", "place"),
        parts,
        notes=[
            "Each row is a subset, with the best on top.",
            describe_shown(len(rows), len(defined), "subsets, the best"),
            describe_shown(len(columns), len(names), "predictors, the most often chosen"),
        ],
        size=(6.4, max(4.2, 1.5 + 0.14 * len(rows))),
        x="",
        y=f"{title} (size)",
    )


def plot_criteria(sizes: Ints, criteria: Mapping[str, Floats]) -> Plot:
    """Draw each criterion against the size of the subset, and mark the subset that it prefers."""
    panels = []
    for name in ("rss", "adjr2", "cp", "bic"):
        title, sign = CRITERIA[name]
        panel = pd.DataFrame({"criterion": title, "size": sizes, "value": criteria[name]})
        panel = panel[np.isfinite(criteria[name])]
        signed = sign * panel["value"]
        # RSS always prefers the largest.
        panels.append(panel.assign(best=(signed == signed.min()) & (name != "rss")))
    table = pd.concat(panels, ignore_index=True)
    table["criterion"] = style.make_labels(table["criterion"])
    p9 = style.import_plotnine()
    parts = [
        p9.geom_point(color=style.BLUE, size=1.2),
        p9.geom_point(data=table[table["best"]], color=style.RED, size=3),
        p9.facet_wrap("criterion", scales="free_y"),
        p9.scale_x_continuous(breaks=style.place_whole_ticks),
        p9.scale_y_continuous(labels=style.format_ticks),
    ]
    if sizes[0] < sizes[-1]:
        parts.insert(
            0, p9.geom_line(data=table.drop_duplicates(["criterion", "size"]), color=style.BLUE)
        )
    notes = ["The large point is the subset that the criterion prefers."]
    return style.make_plot(
        table, ("size", "value"), parts, notes=notes, x="Number of predictors", y=""
    )
