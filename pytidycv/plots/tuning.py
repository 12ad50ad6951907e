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
    def numeric(self) -> bool:
        return self.values.dtype.kind in "iuf" and bool(np.isfinite(self.values).all())

    @property
    def count(self) -> int:
        return len(self.names.categories)

    @property
    def names(self) -> "pd.Categorical[str]":
        return style.names(self.values if self.numeric else self.values.map(str), sort=self.numeric)


def tuning_curves(scores: pd.DataFrame, axes: Sequence[ParameterAxis], std_errs: float) -> Plot:
    """Draw each `metric`'s `mean` and `std_err` against the parameters."""
    varied = [axis for axis in axes if axis.count > 1] or [axes[0]]
    varied.sort(key=lambda axis: (not axis.numeric, -axis.count))
    numeric = [axis for axis in varied if axis.numeric]
    n_candidates = len(scores) / scores["metric"].nunique()
    # A regular grid that has lost a few candidates is still best drawn as curves.
    regular = n_candidates > 0.75 * math.prod(axis.count for axis in varied)
    few_panels = math.prod(axis.count for axis in varied[2:]) <= style.MOST_PANELS
    if len(varied) < 2 or (regular and few_panels and varied[1].count <= style.MOST_KEYS):
        return _curves(scores, varied[0], varied[1:2], varied[2:], std_errs)
    if len(numeric) < 2:
        return _curves(scores, varied[0], varied[1:], [], std_errs)
    return _marginals(scores, numeric, varied[len(numeric) :], std_errs)


def _groups(
    scores: pd.DataFrame, axes: Sequence[ParameterAxis], titled: bool = False
) -> "pd.Categorical[str]":
    if len(axes) == 1 and not titled:
        return axes[0].names
    columns = {axis.label: axis.values if axis.numeric else axis.values.map(str) for axis in axes}
    return style.joint_names(pd.DataFrame(columns, scores.index), titled=titled)


def _curves(
    scores: pd.DataFrame,
    x: ParameterAxis,
    coloured: Sequence[ParameterAxis],
    panelled: Sequence[ParameterAxis],
    std_errs: float,
) -> Plot:
    p9, continuous = style.plotnine(), x.numeric and x.count > 1
    table = scores.assign(
        value=x.values if continuous else x.names,
        curve=_groups(scores, coloured),
        panel=_groups(scores, panelled, titled=True),
    ).dropna(subset="mean")
    n_curves, n_panels = len(table["curve"].cat.categories), table["panel"].nunique()
    ordered = len(coloured) == 1 and coloured[0].numeric
    bounded, dense = (
        style.with_errors(table, std_errs),
        x.numeric and x.count * (1 + (n_curves > 2)) > _MOST_BARS,
    )
    parts = [style.colours(n_curves, ordered=ordered)]
    place, width = p9.position_dodge(0.5), 0.15
    if continuous:
        scale, span = _scale(x)
        place, width = p9.position_identity(), span / 70
        joined = table.duplicated(["metric", "panel", "curve"], keep=False)
        parts += [scale, p9.geom_line(p9.aes(**_BY_CURVE), table[joined], size=0.6)]
    bounds = style.error_bounds(std_errs)
    if dense:
        band = p9.geom_ribbon(
            p9.aes(**bounds, fill="curve", group="curve"),
            bounded,
            alpha=0.2 if n_curves < 3 else 0.1,
        )
        parts += [band, style.colours(n_curves, "fill", ordered=ordered)]
    else:
        bars = p9.aes(**bounds, **_BY_CURVE)
        parts.append(p9.geom_errorbar(bars, bounded, width=width, size=0.4, position=place))
    parts.append(p9.geom_point(p9.aes(**_BY_CURVE), size=0.7 if dense else 1.8, position=place))
    n_metrics = table["metric"].nunique()
    if panelled or n_metrics > 1:
        parts.append(p9.facet_grid("metric", "panel" if panelled else None, scales="free_y"))
    legend = _legend_title(coloured)
    return style.plot(
        table,
        {"x": "value", "y": "mean"},
        parts,
        notes=[style.error_note("Bands" if dense else "Bars", std_errs, bounded)],
        size=_size(n_panels, n_metrics, coloured),
        x=style.short(x.label),
        y=_y_label(table),
        color=legend,
        fill=legend,
    )


def _logarithmic(axis: ParameterAxis) -> bool:
    return bool(axis.log_base and axis.values.min() >= 0 and axis.values.max() > 0)


def _scale(x: ParameterAxis) -> tuple[Any, float]:
    """Give the x scale, and the length of the axis in that scale's units."""
    from mizani.transforms import pseudo_log_trans

    p9, values = style.plotnine(), x.values.to_numpy(dtype=float)
    if not _logarithmic(x):
        whole = {"breaks": style.whole_breaks} if (values % 1 == 0).all() else {}
        return p9.scale_x_continuous(**whole), float(np.ptp(values))
    if values.min() > 0:
        scale = p9.scale_x_continuous(trans=f"log{x.log_base}", labels=style.numbers)
        return scale, math.log(values.max() / values.min(), x.log_base or 10)
    # A penalty of 0 has no logarithm: the axis is linear just beside it.
    positive = np.unique(values[values > 0])
    low, high = np.floor(np.log10(positive[[0, -1]]))
    breaks = [0, *10 ** np.arange(low, high + 1, (high - low) // 6 + 1)]
    trans = pseudo_log_trans(sigma=10 ** (low - 1), base=10)
    scale = p9.scale_x_continuous(trans=trans, breaks=breaks, labels=style.numbers)
    return scale, float(high - low + 1)


def _marginals(
    scores: pd.DataFrame,
    numeric: Sequence[ParameterAxis],
    coloured: Sequence[ParameterAxis],
    std_errs: float,
) -> Plot:
    p9, scores = style.plotnine(), scores.assign(curve=_groups(scores, coloured))
    titles, values = zip(*map(_transformed, numeric), strict=True)
    table = pd.concat([scores.assign(value=each) for each in values], ignore_index=True)
    table["panel"] = pd.Categorical(np.repeat(titles, len(scores)), list(titles))
    table = table.dropna(subset="mean")
    bounded = style.with_errors(table, std_errs)
    parts = [
        p9.geom_linerange(
            p9.aes(**style.error_bounds(std_errs), color="curve"), bounded, size=0.4, alpha=0.3
        ),
        p9.geom_point(p9.aes(color="curve"), size=1.5),
        style.colours(len(table["curve"].cat.categories)),
        p9.facet_grid("metric", "panel", scales="free"),
        p9.theme(panel_spacing_x=0.02),
    ]
    return style.plot(
        table,
        {"x": "value", "y": "mean"},
        parts,
        notes=[style.error_note("Bars", std_errs, bounded)],
        size=_size(len(numeric), table["metric"].nunique(), coloured),
        x="Value of the parameter",
        y=_y_label(table),
        color=_legend_title(coloured),
    )


def _transformed(axis: ParameterAxis) -> tuple[str, Floats]:
    """Panels share one kind of scale, so each parameter is put on its own beforehand."""
    title, values = style.plain(style.short(axis.label)), axis.values.to_numpy(dtype=float)
    if axis.log_base and values.min() > 0:
        return f"{title}\n(log-{axis.log_base})", np.log(values) / math.log(axis.log_base)
    return title, values


def _y_label(table: pd.DataFrame) -> str:
    metrics = table["metric"].unique()
    return str(metrics[0]).replace(r"\$", "$") if len(metrics) == 1 else "Mean over the resamples"


def _legend_title(coloured: Sequence[ParameterAxis]) -> str:
    return ",\n".join(textwrap.fill(style.short(axis.label), 18) for axis in coloured)


def _size(columns: int, rows: int, coloured: Sequence[ParameterAxis]) -> tuple[float, float]:
    width = max(6.4, 1.2 + 2.2 * columns) + 1.3 * bool(coloured)
    return min(width, 24), min(max(4, 1 + 1.7 * rows), 24)
