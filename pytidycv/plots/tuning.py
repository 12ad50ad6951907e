"""Tuning curves."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.plots import style
from pytidycv.plots.style import Plot

# Beyond this many values on an axis, bars would hide the curve.
_MOST_BARS = 25
_BY_CURVE = {"color": "curve", "group": "curve"}


@frozen(eq=False)
class ParameterAxis:
    """A tuned parameter, and its value in each row of the scores."""

    label: str
    log_base: int | None
    values: "pd.Series[Any]"

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind in "iuf" and bool(np.isfinite(self.values).all())

    @property
    def comparable_values(self) -> "pd.Series[Any]":
        """Numbers, or else text: a qualitative value may be a list or a function."""
        return self.values if self.is_numeric else self.values.map(str)

    @property
    def count(self) -> int:
        return len(self.value_labels.categories)

    @property
    def value_labels(self) -> "pd.Categorical[str]":
        return style.make_labels(self.comparable_values, sort=self.is_numeric)


def plot_tuning_curves(
    scores: pd.DataFrame, axes: Sequence[ParameterAxis], std_errs: float
) -> Plot:
    """Draw each `metric`'s `mean` and `std_err` against the parameters."""
    varied = [axis for axis in axes if axis.count > 1] or [axes[0]]
    varied.sort(key=lambda axis: (not axis.is_numeric, -axis.count))
    numeric = [axis for axis in varied if axis.is_numeric]
    n_candidates = len(scores) / scores["metric"].nunique()
    # A regular grid that has lost a few candidates is still best drawn as curves.
    regular = n_candidates > 0.75 * math.prod(axis.count for axis in varied)
    few_panels = math.prod(axis.count for axis in varied[2:]) <= style.MOST_PANELS
    if len(varied) < 2 or (regular and few_panels and varied[1].count <= style.MOST_KEYS):
        return _plot_curves(scores, varied[0], varied[1:2], varied[2:], std_errs)
    if len(numeric) < 2:
        return _plot_curves(scores, varied[0], varied[1:], [], std_errs)
    return _plot_marginals(scores, numeric, varied[len(numeric) :], std_errs)


def _label_groups(
    scores: pd.DataFrame, axes: Sequence[ParameterAxis], titled: bool = False
) -> "pd.Categorical[str]":
    if len(axes) == 1 and not titled:
        return axes[0].value_labels
    columns = {axis.label: axis.comparable_values for axis in axes}
    return style.join_labels(pd.DataFrame(columns, scores.index), titled=titled)


def _plot_curves(
    scores: pd.DataFrame,
    x: ParameterAxis,
    coloured: Sequence[ParameterAxis],
    panelled: Sequence[ParameterAxis],
    std_errs: float,
) -> Plot:
    p9, continuous = style.import_plotnine(), x.is_numeric and x.count > 1
    table = scores.assign(
        value=x.values if continuous else x.value_labels,
        curve=_label_groups(scores, coloured),
        panel=_label_groups(scores, panelled, titled=True),
    ).dropna(subset="mean")
    n_curves, n_panels = len(table["curve"].cat.categories), table["panel"].nunique()
    ordered = len(coloured) == 1 and coloured[0].is_numeric
    dense = x.is_numeric and x.count * (1 + (n_curves > 2)) > _MOST_BARS
    parts = [style.make_colour_scale(n_curves, ordered=ordered)]
    place, width = p9.position_dodge(0.5), 0.15
    if continuous:
        scale, span = _make_x_scale(x)
        place, width = p9.position_identity(), span / 70
        joined = table.duplicated(["metric", "panel", "curve"], keep=False)
        parts += [scale, p9.geom_line(p9.aes(**_BY_CURVE), table[joined], size=0.6)]
    if dense:
        by_curve, alpha = {"fill": "curve", "group": "curve"}, 0.2 if n_curves < 3 else 0.1
        marks, note = style.make_error_marks("ribbon", table, std_errs, by_curve, alpha=alpha)
        parts.append(style.make_colour_scale(n_curves, "fill", ordered=ordered))
    else:
        marks, note = style.make_error_marks(
            "errorbar", table, std_errs, _BY_CURVE, width=width, size=0.4, position=place
        )
    parts.append(marks)
    parts.append(p9.geom_point(p9.aes(**_BY_CURVE), size=0.7 if dense else 1.8, position=place))
    n_metrics = table["metric"].nunique()
    if panelled or n_metrics > 1:
        parts.append(p9.facet_grid("metric", "panel" if panelled else None, scales="free_y"))
    legend = _name_legend(coloured)
    return style.make_plot(
        table,
        ("value", "mean"),
        parts,
        notes=[note],
        size=_choose_size(n_panels, n_metrics, coloured),
        x=style.shorten_text(x.label),
        y=_name_y_axis(table),
        color=legend,
        fill=legend,
    )


def _make_x_scale(x: ParameterAxis) -> tuple[Any, float]:
    """Give the x scale, and the length of the axis in that scale's units."""
    from mizani.transforms import pseudo_log_trans

    p9, values = style.import_plotnine(), x.values.to_numpy(dtype=float)
    if not (x.log_base and values.min() >= 0 and values.max() > 0):
        whole = {"breaks": style.place_whole_ticks} if (values % 1 == 0).all() else {}
        return p9.scale_x_continuous(**whole), float(np.ptp(values))
    if values.min() > 0:
        scale = p9.scale_x_continuous(trans=f"log{x.log_base}", labels=style.format_ticks)
        return scale, math.log(values.max() / values.min(), x.log_base)
    # A penalty of 0 has no logarithm: the axis is linear just beside it.
    positive = np.unique(values[values > 0])
    low, high = np.floor(np.log10(positive[[0, -1]]))
    breaks = [0, *10 ** np.arange(low, high + 1, (high - low) // 6 + 1)]
    trans = pseudo_log_trans(sigma=10 ** (low - 1), base=10)
    scale = p9.scale_x_continuous(trans=trans, breaks=breaks, labels=style.format_ticks)
    return scale, float(high - low + 1)


def _plot_marginals(
    scores: pd.DataFrame,
    numeric: Sequence[ParameterAxis],
    coloured: Sequence[ParameterAxis],
    std_errs: float,
) -> Plot:
    p9, scores = style.import_plotnine(), scores.assign(curve=_label_groups(scores, coloured))
    titles, values = zip(*map(_transform_values, numeric), strict=True)
    table = pd.concat([scores.assign(value=each) for each in values], ignore_index=True)
    table["panel"] = pd.Categorical(np.repeat(titles, len(scores)), list(titles))
    table = table.dropna(subset="mean")
    bars, note = style.make_error_marks(
        "linerange", table, std_errs, {"color": "curve"}, size=0.4, alpha=0.3
    )
    parts = [
        bars,
        p9.geom_point(p9.aes(color="curve"), size=1.5),
        style.make_colour_scale(len(table["curve"].cat.categories)),
        p9.facet_grid("metric", "panel", scales="free"),
        p9.theme(panel_spacing_x=0.02),
    ]
    return style.make_plot(
        table,
        ("value", "mean"),
        parts,
        notes=[note],
        size=_choose_size(len(numeric), table["metric"].nunique(), coloured),
        x="Value of the parameter",
        y=_name_y_axis(table),
        color=_name_legend(coloured),
    )


def _transform_values(axis: ParameterAxis) -> tuple[str, Floats]:
    """Panels share one kind of scale, so each parameter is put on its own beforehand."""
    title, values = style.make_label(axis.label), axis.values.to_numpy(dtype=float)
    if axis.log_base and values.min() > 0:
        return f"{title}\n(log-{axis.log_base})", np.log(values) / math.log(axis.log_base)
    return title, values


def _name_y_axis(table: pd.DataFrame) -> str:
    metrics = table["metric"].unique()
    # `make_plot` escapes the label again.
    return str(metrics[0]).replace(r"\$", "$") if len(metrics) == 1 else "Mean over the resamples"


def _name_legend(coloured: Sequence[ParameterAxis]) -> str:
    return ",\n".join(textwrap.fill(style.shorten_text(axis.label), 18) for axis in coloured)


def _choose_size(columns: int, rows: int, coloured: Sequence[ParameterAxis]) -> tuple[float, float]:
    width = max(6.4, 1.2 + 2.2 * columns) + 1.3 * bool(coloured)
    return min(width, 24), min(max(4, 1 + 1.7 * rows), 24)
