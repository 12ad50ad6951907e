"""Which rows play which part in each split."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Ints
from pytidycv.core.folds import Folds
from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import choose_evenly, describe_shown

_MOST_BARS = 30
# More would be narrower than a pixel or two, and vanish.
_MOST_STRIPES = 200
_AGAIN, _BOTH, _UNUSED = "Analysis, drawn again", "Both", "Not used"
_COLOURS = {
    "Analysis": style.SKY,
    "Training": style.SKY,
    _AGAIN: style.BLUE,
    "Validation": style.GREEN,
    "Assessment": style.ORANGE,
    "Testing": style.ORANGE,
    _BOTH: style.DARK,
    _UNUSED: style.PALE,
}
_CODES = {role: code for code, role in enumerate(_COLOURS)}


def plot_split(n_rows: int, parts: Mapping[str, Ints]) -> Plot:
    """Draw one bar, from the rows of each role, such as "Training"."""
    title = ", ".join(f"{role}: {len(rows):,}" for role, rows in parts.items())
    return _plot_stripes([find_stripes(n_rows, parts)], [""], title)


def plot_resamples(
    folds: Folds, id_columns: Callable[[Ints], Mapping[str, Any]], title: str
) -> Plot:
    """Draw a bar for each resample. `id_columns` gives the ids of those at some positions."""
    shown = choose_evenly(len(folds), _MOST_BARS)
    splits = [
        find_stripes(folds.n_rows, {"Analysis": folds.in_id(at), "Assessment": folds.out_id(at)})
        for at in shown.tolist()
    ]
    ids = [" ".join(each) for each in zip(*id_columns(shown).values(), strict=True)]
    return _plot_stripes(splits, ids, title, describe_shown(len(shown), len(folds), "resamples"))


def find_stripes(n_rows: int, parts: Mapping[str, Ints]) -> pd.DataFrame:
    """Give the runs of rows, from `start` to before `stop`, that have one `role` in a split."""
    count = min(n_rows, _MOST_STRIPES)
    edges = np.arange(count + 1) * n_rows // count
    roles = np.full(count, _CODES[_UNUSED])
    for role, rows in parts.items():
        # A stripe shows its first row.
        copies = np.bincount(rows, minlength=n_rows)[edges[:-1]]
        shared = (copies > 0) & (roles != _CODES[_UNUSED])
        roles[copies > 0] = _CODES[role]
        roles[copies > 1] = _CODES[_AGAIN]
        roles[shared] = _CODES[_BOTH]
        if len(rows) and not copies.any():
            _squeeze_in(roles, int(np.searchsorted(edges, rows[0], side="right")) - 1, role)
    starts = np.flatnonzero(np.diff(roles, prepend=-1))
    role_names = np.array(list(_COLOURS))[roles[starts]]
    stops = edges[np.append(starts[1:], count)]
    return pd.DataFrame({"start": edges[starts], "stop": stops, "role": role_names})


def _squeeze_in(roles: Ints, at: int, role: str) -> None:
    """Show a part narrower than a stripe, as in leave-one-out, without hiding another such part."""
    if (roles == roles[at]).sum() == 1:
        if at + 1 < len(roles):
            at += 1
        else:
            roles[at - 1] = roles[at]
    roles[at] = _CODES[role]


def _plot_stripes(
    splits: Sequence[pd.DataFrame], ids: Sequence[str], title: str, note: str = ""
) -> Plot:
    """Draw a bar of stripes for each split, the first on top."""
    p9 = style.import_plotnine()
    table = pd.concat([each.assign(split=at) for at, each in enumerate(splits)], ignore_index=True)
    table["role"] = pd.Categorical(table["role"], list(_COLOURS)).remove_unused_categories()
    n_rows = int(table["stop"].max())
    box = {"xmin": "start - 0.5", "xmax": "stop - 0.5", "ymin": "split - 0.4"}
    labels = [style.make_label(each) for each in ids]
    parts = [
        p9.geom_rect(p9.aes(**box, ymax="split + 0.4", fill="role"), size=0),
        p9.scale_fill_manual(values=_COLOURS),
        p9.scale_x_continuous(
            breaks=style.place_whole_ticks, labels=style.format_ticks, expand=(0.01, 0)
        ),
        p9.scale_y_reverse(breaks=list(range(len(ids))), labels=labels, expand=(0, 0.2)),
        p9.theme(
            legend_position="bottom",
            panel_grid_major=p9.element_blank(),
            axis_ticks_major_y=p9.element_blank(),
            plot_margin_right=0.05,
        ),
    ]
    return style.make_plot(
        table,
        (),
        parts,
        notes=[note, describe_shown(_MOST_STRIPES, n_rows, "rows, evenly spaced")],
        size=(6.4, 2 + 0.2 * len(ids) + 0.2 * title.count("\n")),
        title=title,
        x="Row",
        y="",
        fill="",
    )
