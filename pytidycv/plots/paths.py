"""Coefficient paths."""

import pandas as pd

from pytidycv.core.errors import DataError
from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import showing

_MOST_TERMS = 100


def coefficient_paths(path: pd.DataFrame, top_n: int, marked: float) -> Plot:
    """Draw each `term`'s `estimate` against the `penalty`, and name the `top_n` largest."""
    p9, path = style.plotnine(), path[path["penalty"] > 0]
    if path["penalty"].nunique() < 2:
        raise DataError("A path needs two penalties or more above 0, and above `min_penalty`.")
    sizes = path["estimate"].abs().groupby(path["term"], sort=False).max()
    terms = sizes.nlargest(_MOST_TERMS).index
    path = path[path["term"].isin(terms)]
    table = pd.DataFrame(
        {
            "penalty": path["penalty"].to_numpy(),
            "estimate": path["estimate"].to_numpy(),
            "term": style.names(terms).take(terms.get_indexer(pd.Index(path["term"]))),
            "panel": style.joint_names(path.filter(["class"])),
        }
    )
    is_top = table["term"].cat.codes < top_n
    top = table[is_top].assign(term=lambda x: x["term"].cat.remove_unused_categories())
    parts = [
        p9.geom_line(data=table[~is_top], color=style.GREY, size=0.3),
        p9.geom_line(p9.aes(color="term"), top, size=0.8),
        style.colours(top["term"].nunique(), always_named=True),
        p9.scale_x_log10(labels=style.numbers),
    ]
    notes = [showing(len(terms), len(sizes), "terms, the largest")]
    if marked > 0:
        parts.append(p9.geom_vline(xintercept=marked, linetype="dashed", color=style.DARK))
        notes.append(f"Dashed line: a penalty of {style.short(marked)}.")
    if "class" in path:
        parts += [p9.facet_wrap("panel"), p9.theme(panel_spacing_x=0.02)]
    return style.plot(
        table,
        {"x": "penalty", "y": "estimate", "group": "term"},
        parts,
        notes=notes,
        size=(9, 4.2) if "class" in path else (7, 4.2),
        x="Penalty",
        y="Coefficient",
        color="Term",
    )
