"""How a search went: a race's paths, and scores or values by iteration."""

import pandas as pd

from pytidycv.plots import style
from pytidycv.plots.style import Plot


def race_paths(table: pd.DataFrame, metric: str) -> Plot:
    """Draw each `candidate`'s `mean` by `stage`, and whether it was `dropped`."""
    p9, fates = style.import_plotnine(), {True: "dropped", False: "finished"}
    table = table.assign(fate=table["dropped"].map(fates)).sort_values("fate", kind="stable")
    parts = [
        p9.geom_line(
            p9.aes(group="candidate", color="fate"),
            table[table.duplicated("candidate", keep=False)],
            size=0.5,
        ),
        p9.geom_point(
            p9.aes(color="fate"), table.drop_duplicates("candidate", keep="last"), size=1.5
        ),
        p9.scale_color_manual({"dropped": style.GREY, "finished": style.BLUE}),
        p9.scale_x_continuous(breaks=style.place_whole_ticks),
    ]
    mapping = {"x": "stage", "y": "mean"}
    labels = {"x": "Resamples used", "y": f"Mean {metric} so far", "color": "Candidate"}
    return style.make_plot(table, mapping, parts, notes=[], size=(6.4, 4.2), **labels)


def by_iteration(table: pd.DataFrame, y: str, std_errs: float = 0) -> Plot:
    """Draw a `value` by `iteration` in a `panel` each, with bars where there is a `std_err`."""
    p9, bounded = style.import_plotnine(), style.keep_with_errors(table, std_errs)
    bars = p9.aes(**style.map_error_bounds(std_errs, "value"))
    parts = [
        p9.geom_linerange(bars, bounded, color=style.GREY),
        p9.geom_point(color=style.BLUE, size=2),
        p9.scale_x_continuous(breaks=style.place_whole_ticks),
        p9.facet_wrap("panel", scales="free_y", ncol=1),
    ]
    notes = [
        "Iteration 0 holds the first candidates.",
        style.describe_errors("Bars", std_errs, bounded),
    ]
    size = (6.4, 1.6 + 2 * table["panel"].nunique())
    mapping = {"x": "iteration", "y": "value"}
    return style.make_plot(table, mapping, parts, notes=notes, size=size, x="Iteration", y=y)
