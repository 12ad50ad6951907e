"""The smooth terms of an additive model, a panel for each."""

import pandas as pd

from pytidycv.core.wording import number_text
from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import describe_shown

_ACROSS = 3


def plot_smooth_curves(
    curves: pd.DataFrame, marks: pd.DataFrame | None, std_errs: float, effect: str
) -> Plot:
    """Draw each `term`'s `effect` against `x`, in a band of `std_err`, over a rug of `marks`."""
    p9, terms = style.import_plotnine(), pd.Index(curves["term"].unique())
    shown = terms[: style.MOST_PANELS]

    def keep_shown(table: pd.DataFrame) -> pd.DataFrame:
        table = table[table["term"].isin(shown)]
        return table.assign(term=style.make_labels(shown).take(shown.get_indexer(table["term"])))

    curves = keep_shown(curves)
    band, note = style.make_error_marks(
        "ribbon", curves, std_errs, centre="effect", fill=style.BLUE, alpha=0.2
    )
    parts = [p9.geom_hline(yintercept=0, color=style.GREY, size=0.3), band]
    if marks is not None:
        rug = p9.geom_rug(p9.aes(x="x"), keep_shown(marks), inherit_aes=False, alpha=0.5, size=0.3)
        parts.append(rug)
    across = 2 if len(shown) == 4 else min(len(shown), _ACROSS)
    parts += [
        p9.geom_line(color=style.BLUE, size=0.8),
        p9.facet_wrap("term", ncol=across, scales="free_x"),
        # No commas: a predictor is often a year.
        p9.scale_x_continuous(labels=lambda breaks: [number_text(x, 7) for x in breaks]),
        p9.scale_y_continuous(labels=style.format_ticks),
        p9.theme(panel_spacing_x=0.02),
    ]
    notes = [
        describe_shown(len(shown), len(terms), "smooths"),
        "Titles give the effective degrees of freedom.",
        note,
    ]
    size = (3 + 2.2 * across, 1.4 + 2.4 * -(-len(shown) // across))
    return style.make_plot(
        curves, ("x", "effect"), parts, notes=notes, size=size, x="Predictor", y=effect
    )
