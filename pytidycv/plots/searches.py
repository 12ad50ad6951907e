"""How a search went: a race's paths, and scores or values by iteration."""

import pandas as pd

from pytidycv.plots import style
from pytidycv.plots.style import Plot


def plot_race_paths(table: pd.DataFrame, metric: str) -> Plot:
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
    labels = {"x": "Resamples used", "y": f"Mean {metric} so far", "color": "Candidate"}
    return style.make_plot(table, ("stage", "mean"), parts, notes=[], size=(6.4, 4.2), **labels)


def plot_by_iteration(table: pd.DataFrame, y: str, std_errs: float = 0) -> Plot:
    """Draw a `value` by `iteration` in a `panel` each, with bars where there is a `std_err`."""
    p9 = style.import_plotnine()
    bars, note = style.make_error_marks(
        "linerange", table, std_errs, centre="value", color=style.GREY
    )
    parts = [
        bars,
        p9.geom_point(color=style.BLUE, size=2),
        p9.scale_x_continuous(breaks=style.place_whole_ticks),
        p9.facet_wrap("panel", scales="free_y", ncol=1),
    ]
    notes = ["Iteration 0 holds the first candidates.", note]
    size = (6.4, 1.6 + 2 * table["panel"].nunique())
    return style.make_plot(
        table, ("iteration", "value"), parts, notes=notes, size=size, x="Iteration", y=y
    )
