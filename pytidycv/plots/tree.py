"""A decision tree."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats
from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import choose_largest, describe_shown

_MOST_ENDS = 20
_MOST_SHARES = 3


def plot_tree(nodes: pd.DataFrame, classes: Sequence[str]) -> Plot:
    """Draw a tree's nodes, which come each before its branches, as deep as there is room for."""
    p9 = style.import_plotnine()
    deepest = max(d for d in nodes["depth"].unique() if _mark_ends(nodes, d).sum() <= _MOST_ENDS)
    shown = nodes[nodes["depth"] <= deepest]
    ends = _mark_ends(shown, deepest)
    places = {node: float(at) for at, node in enumerate(shown["node"][ends])}
    for node in shown["node"][~ends][::-1]:
        places[node] = (places[2 * node] + places[2 * node + 1]) / 2
    cut_off = (ends & ~shown["is_leaf"]).map({True: "\n…", False: ""})
    shares = [_format_shares(row, classes) for row in shown.filter(regex=r"^\.pred_").to_numpy()]
    lines = zip(shown["prediction"], shares, shown["n"], cut_off, strict=True)
    table = pd.DataFrame(
        {
            "node": shown["node"],
            "x": shown["node"].map(places),
            "y": -shown["depth"],
            "parent_x": shown["parent"].map(places),
            "rule": shown["rule"].map(_wrap_text),
            "label": [
                f"{_wrap_text(style.shorten_text(value))}\n{mix}n = {n:,}{more}"
                for value, mix, n, more in lines
            ],
            "prediction": shown["prediction"],
        }
    )
    # Pale fills, so that black text can be read on them.
    if table["prediction"].dtype.kind == "f":
        fills = p9.scale_fill_gradient(low="#F4F8FB", high=style.SKY, guide=None)
    else:
        table["prediction"] = style.make_labels(table["prediction"])
        pale = ["#BBDFF6", "#F7DCA3", "#A9DFD0", "#EBC9DC", "#F9F4B3", style.PALE]
        fills = p9.scale_fill_manual(values=pale * len(table), guide=None)
    branches, layer_height = table[1:], 1.05 + 0.16 * min(len(classes), _MOST_SHARES)
    across = p9.aes(x="parent_x", xend="x", y="y + 1", yend="y + 1")
    parts = [
        p9.geom_segment(across, branches, color=style.GREY),
        p9.geom_segment(p9.aes(xend="x", yend="y + 1"), branches, color=style.GREY),
        p9.geom_label(p9.aes(y="y + 0.52", label="rule"), branches, size=7, label_size=0),
        p9.geom_label(p9.aes(label="label", fill="prediction"), size=8, label_size=0.4),
        fills,
        p9.scale_x_continuous(expand=(0, 0.6)),
        p9.scale_y_continuous(expand=(0, 0.35)),
        p9.theme(
            **dict.fromkeys(
                ["axis_text", "axis_ticks", "panel_border", "panel_grid_major"], p9.element_blank()
            )
        ),
    ]
    return style.make_plot(
        table,
        ("x", "y"),
        parts,
        notes=[describe_shown(len(shown), len(nodes), "nodes: print the model for the rest")],
        size=(
            max(4, 0.6 + (1.45 if classes else 1.05) * int(ends.sum())),
            min(layer_height * (deepest + 1.15), 24),
        ),
        x="",
        y="",
    )


def _format_shares(shares: Floats, classes: Sequence[str]) -> str:
    """Write a line for each class's share; of many classes, for the commonest."""
    codes = choose_largest(shares, _MOST_SHARES)
    codes = codes if len(classes) <= _MOST_SHARES else codes[shares[codes] > 0]
    names = (name if len(name) <= 12 else f"{name[:11]}…" for name in np.take(classes, codes))
    lines = (f"{name}: {share:.0%}\n" for name, share in zip(names, shares[codes], strict=True))
    return style.escape_text("".join(lines))


def _mark_ends(nodes: pd.DataFrame, depth: int) -> "pd.Series[bool]":
    """Mark the nodes that are drawn as leaves when the tree is cut at a depth."""
    return (nodes["depth"] == depth) | (nodes["is_leaf"] & (nodes["depth"] < depth))


def _wrap_text(text: str) -> str:
    # A comparison stays on one line with its number.
    joined = text.replace(" >= ", " ≥\xa0").replace(" < ", " <\xa0")
    lines = textwrap.wrap(joined, 18, max_lines=3, placeholder="…", break_on_hyphens=False)
    return style.escape_text("\n".join(lines))
