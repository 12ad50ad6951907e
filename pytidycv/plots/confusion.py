"""`autoplot` for a confusion matrix."""

from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.checks import check_choice, public
from pytidycv.core.errors import DataError
from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import choose_largest, describe_shown

_MOST_CLASSES = 40
_MOST_WITH_COUNTS = 12


@public
def autoplot(object: Any, type: str = "heatmap") -> Plot:
    """Draw the counts as a "heatmap", or as a "mosaic" whose areas are in proportion to them.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": list("aaab"), "guess": list("abbb")})
    >>> conf_mat(scored, "y", "guess").autoplot(type="heatmap").data["count"].tolist()
    [1, 0, 2, 1]
    """
    check_choice("type", type, ("heatmap", "mosaic"))
    whole = object.table
    kept = choose_largest(whole.sum().to_numpy(), _MOST_CLASSES)
    classes = style.make_labels(whole.index[kept])
    rows, columns = np.indices((len(kept), len(kept))).reshape(2, -1)
    counts = whole.iloc[kept, kept].to_numpy().ravel()
    table = pd.DataFrame({"prediction": classes[rows], "truth": classes[columns], "count": counts})
    predicted, true = style.shorten_text(whole.index.name), style.shorten_text(whole.columns.name)
    notes = [describe_shown(len(kept), len(whole), "classes, the most frequent")]
    p9 = style.import_plotnine()
    crowded = len(kept) * max(map(len, classes)) > 50
    slant = [p9.theme(axis_text_x=p9.element_text(rotation=90))] * crowded
    parts = [p9.theme(panel_grid_major=p9.element_blank()), *slant]
    if type == "mosaic":
        table, layers = _make_mosaic(table)
        labels = {"x": true, "y": "Share of the class", "fill": predicted}
        return style.make_plot(table, (), [*layers, *parts], notes=notes, size=(6.4, 4.2), **labels)
    side = 4 + 0.1 * len(kept)
    return style.make_plot(
        table,
        ("truth", "prediction"),
        [*_make_heatmap(table), *parts],
        notes=notes,
        size=(side + 1, side),
        x=true,
        y=predicted,
        fill="Count",
    )


def _make_heatmap(table: pd.DataFrame) -> list[object]:
    p9, counts = style.import_plotnine(), table["count"]
    classes = list(table["truth"].cat.categories)
    layers = [
        p9.geom_tile(p9.aes(fill="count"), color="white"),
        p9.scale_fill_gradient(low="#F4F8FB", high=style.BLUE, limits=(0, counts.max() or 1)),
        p9.scale_x_discrete(expand=(0, 0)),
        p9.scale_y_discrete(limits=classes[::-1], expand=(0, 0)),
    ]
    if len(classes) > _MOST_WITH_COUNTS:
        return layers
    texts = table.assign(
        label=[f"{count:,.0f}" if count >= 1000 else f"{count:.4g}" for count in counts],
        ink=np.where(counts > 0.7 * counts.max(), "white", "black"),
    )
    size = 12 if len(classes) <= 5 else 8
    text = p9.geom_text(p9.aes(label="label", color="ink"), texts, size=size)
    return [*layers, text, p9.scale_color_identity()]


def _make_mosaic(table: pd.DataFrame) -> tuple[pd.DataFrame, list[object]]:
    p9, table = style.import_plotnine(), table[table["count"] > 0]
    if table.empty:
        raise DataError('Every count is 0, so a mosaic has no area. Use type="heatmap".')
    by_truth = table.groupby("truth", observed=True)["count"]
    widths = by_truth.sum() / table["count"].sum()
    rights = widths.cumsum() + 0.02 * np.arange(len(widths))
    totals = by_truth.transform("sum")
    table = table.assign(
        left=(rights - widths).loc[table["truth"]].to_numpy(),
        right=rights.loc[table["truth"]].to_numpy(),
        bottom=1 - by_truth.cumsum() / totals,
        top=1 - (by_truth.cumsum() - table["count"]) / totals,
    )
    box = p9.aes(xmin="left", xmax="right", ymin="bottom", ymax="top", fill="prediction")
    return table, [
        p9.geom_rect(box, color="white", size=0.3),
        p9.scale_x_continuous(breaks=list(rights - widths / 2), labels=list(widths.index)),
        style.make_colour_scale(len(table["prediction"].cat.categories), "fill"),
    ]
