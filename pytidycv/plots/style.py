"""What all plots share: plotnine, the theme, the colours, and users' text made safe to draw.

plotnine evaluates the strings in `aes` and in facets, so those name only our own fixed columns.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats
from pytidycv.core.errors import DataError, needs_extra
from pytidycv.core.wording import number_text

if TYPE_CHECKING:
    from plotnine import ggplot

Plot: TypeAlias = "ggplot"

# Okabe and Ito's colours, which people with the common kinds of colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9"
PALETTE = (BLUE, ORANGE, GREEN, RED, SKY, "#CC79A7", "#000000", "#F0E442")
GREY, PALE, DARK = "#999999", "#E5E5E5", "#333333"

MOST_PANELS = 12
MOST_KEYS = 12
_LONGEST_NAME = 40
_ERROR_MARKS = {"errorbar": "Bars", "linerange": "Bars", "ribbon": "Bands", "rect": "Band"}


def import_plotnine() -> Any:
    with needs_extra("plot", "Plotting"):
        import plotnine
    return plotnine


def make_plot(
    table: pd.DataFrame,
    axes: Sequence[str],
    parts: Iterable[Any],
    *,
    notes: Sequence[str] = (),
    size: tuple[float, float] = (6.4, 4.2),
    **labels: str,
) -> Plot:
    """Put a plot together. `notes` go below it; `labels`, not yet escaped, name its other parts.

    `axes` names the columns for x and y. Nothing else is mapped here, because a layer that the
    user adds inherits this mapping, and must have its columns.
    """
    p9 = import_plotnine()
    texts = {name: escape_text(text) for name, text in labels.items()}
    if caption := "\n".join(filter(None, notes)):
        texts["caption"] = escape_text(caption)
    look = p9.theme(
        figure_size=size,
        panel_grid_minor=p9.element_blank(),
        strip_background=p9.element_rect(fill="#F2F2F2"),
        legend_key=p9.element_blank(),
        plot_title=p9.element_text(size=11, ha="left"),
        plot_caption=p9.element_text(size=8, color="#555555", ha="right"),
    )
    drawn: Plot = p9.ggplot(table, p9.aes(*axes))
    return drawn + [p9.theme_bw(base_size=10), look, p9.labs(**texts), *parts]  # noqa: RUF005


def make_error_marks(
    geom: str,
    table: pd.DataFrame,
    std_errs: float,
    mapping: Mapping[str, Any] | None = None,
    centre: str = "mean",
    **options: Any,
) -> tuple[Any, str]:
    """Give a layer that reaches this many `std_err` each way from `centre`, and a note on it.

    The note is empty if the layer draws nothing.
    """
    p9, bounded = import_plotnine(), table[table["std_err"].notna() & (std_errs > 0)]
    reach = f"{std_errs:f} * std_err"
    ends = p9.aes(ymin=f"{centre} - {reach}", ymax=f"{centre} + {reach}", **mapping or {})
    note = f"{_ERROR_MARKS[geom]}: ± {std_errs:.3g} standard error{'s' * (std_errs != 1)}."
    return getattr(p9, f"geom_{geom}")(ends, bounded, **options), note * (len(bounded) > 0)


def read_numbers(table: pd.DataFrame, name: str) -> Floats:
    """Read a column of a table that a verb made, but that the user may have changed."""
    try:
        return table[name].to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise DataError(f"Column `{name}` must hold numbers, or it cannot be drawn.") from None


def escape_text(text: str) -> str:
    """Keep matplotlib from reading the text between two dollar signs as mathematics."""
    return text.replace("$", r"\$")


def shorten_text(value: object) -> str:
    """Write a name or a value so that it leaves room for the plot."""
    text = number_text(float(value), 4) if isinstance(value, float | np.floating) else str(value)
    half = _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[1 - half :]}"


def make_label(value: object) -> str:
    return escape_text(shorten_text(value))


def make_labels(values: Any, *, sort: bool = False) -> "pd.Categorical[str]":
    """Give values as drawable categories, in order of appearance. Distinct values stay distinct."""
    codes, distinct = pd.factorize(pd.Series(values), sort=sort, use_na_sentinel=False)
    return pd.Categorical.from_codes(codes, _make_distinct(map(make_label, distinct)))


def join_labels(table: pd.DataFrame, *, titled: bool = False) -> "pd.Categorical[str]":
    """Name each row's combination of values; `titled` writes the column before each value."""
    if table.columns.empty:
        return make_labels(np.full(len(table), ""))
    columns = [make_labels(column) for _, column in table.items()]
    codes = np.zeros(len(table), dtype=np.intp)
    for each in columns:
        codes = pd.factorize(codes * len(each.categories) + each.codes)[0]
    first = np.unique(codes, return_index=True)[1]
    titles = [f"{make_label(name)}:\n" * titled for name in table.columns]
    rows = zip(*(each.take(first) for each in columns), strict=True)
    texts = (("\n" if titled else ", ").join(map(str.__add__, titles, row)) for row in rows)
    return pd.Categorical.from_codes(codes, _make_distinct(texts))


def _make_distinct(texts: Iterable[str]) -> "pd.Index[str]":
    taken: dict[str, None] = {}
    for number, text in enumerate(texts, start=1):
        while text in taken:
            text += f" ({number})"
        taken[text] = None
    return pd.Index(list(taken))


def choose_colours(count: int, *, ordered: bool = False) -> list[str]:
    """Give at least this many colours."""
    from mizani.palettes import gradient_n_pal

    if count <= len(PALETTE) and not (ordered and count > 2):
        return list(PALETTE)
    # Viridis, without the yellow end that is lost on white.
    ramp = gradient_n_pal(["#440154", "#3E4A89", "#26828E", "#35B779", "#B4DE2C"])
    return [str(each) for each in ramp(np.linspace(0, 1, count))]


def make_colour_scale(
    count: int, aesthetic: str = "color", *, ordered: bool = False, always_named: bool = False
) -> Any:
    """Give a scale for this many groups. One group, or too many to tell apart, gets no legend."""
    scale = getattr(import_plotnine(), f"scale_{aesthetic}_manual")
    named = always_named or 1 < count <= MOST_KEYS
    return scale(values=choose_colours(count, ordered=ordered), guide="legend" if named else None)


def format_ticks(breaks: Iterable[float]) -> list[str]:
    """Label an axis or a legend, each number in its shortest form."""
    return [f"{x:,.0f}" if 1000 <= abs(x) < 1e7 else number_text(x, 6) for x in breaks]


def place_whole_ticks(limits: tuple[float, float]) -> list[float]:
    """Place the ticks of an axis of counts."""
    from matplotlib.ticker import MaxNLocator

    locator = MaxNLocator(12, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    if max(map(abs, limits)) >= 10_000:
        locator.set_params(nbins=5)
    return [float(each) for each in locator.tick_values(*limits)]
