"""Scores of resamples, ranks of workflows, and differences between models."""

import pandas as pd

from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import choose_evenly, describe_shown

_MOST_RESAMPLES = 2000
_MOST_NAMED = 20
_MOST_PAIRS = 60


def _facet_by_metric(table: pd.DataFrame, scales: str) -> tuple[object, tuple[float, float]]:
    """Give a panel for each metric, and the size of figure that holds them."""
    count = table["metric"].nunique()
    facets = style.import_plotnine().facet_wrap("metric", scales=scales, ncol=min(count, 3))
    return facets, (max(6.4, 3.2 * min(count, 3)), 1 + 3 * -(-count // 3))


def plot_overall_scores(means: pd.DataFrame, title: str, std_errs: float) -> Plot:
    """Draw each `metric`'s `mean` and `std_err`, where resamples have no scores of their own."""
    p9 = style.import_plotnine()
    table = means.assign(place=0, label=means["mean"].map(style.shorten_text))
    bars, note = style.make_error_marks("errorbar", table, std_errs, color=style.BLUE, width=0.1)
    facets, size = _facet_by_metric(table, "free_y")
    parts = [
        bars,
        p9.geom_point(color=style.BLUE, size=3),
        p9.geom_text(p9.aes(label="label"), ha="left", nudge_x=0.1, size=10),
        p9.scale_x_continuous(breaks=[], limits=(-1, 1)),
        facets,
    ]
    return style.make_plot(
        table, ("place", "mean"), parts, notes=[note], size=size, title=title, x="", y="Estimate"
    )


def plot_resample_scores(
    means: pd.DataFrame, each: pd.DataFrame, title: str, std_errs: float
) -> Plot:
    """Draw each `metric`'s `mean` and `std_err`, beside the `estimate` of each `resample`."""
    p9, known = style.import_plotnine(), each.dropna(subset="estimate")
    count = int(each["resample"].max())
    shown = known[known["resample"].isin(choose_evenly(count, _MOST_RESAMPLES) + 1)]
    facets, size = _facet_by_metric(means, "free_y")
    across = {"xmin": 0.5, "xmax": count + 0.5}
    band, note = style.make_error_marks(
        "rect", means, std_errs, across, inherit_aes=False, fill=style.ORANGE, alpha=0.25
    )
    parts = [
        band,
        p9.geom_point(color=style.BLUE, size=2 if count <= 100 else 0.5),
        p9.geom_hline(p9.aes(yintercept="mean"), means, color=style.RED),
        p9.scale_x_continuous(breaks=style.place_whole_ticks, expand=(0, 0)),
        facets,
    ]
    return style.make_plot(
        shown,
        ("resample", "estimate"),
        parts,
        notes=[
            f"Line: the mean. {note}".strip(),
            describe_shown(_MOST_RESAMPLES, count, "resamples"),
        ],
        size=size,
        title=title,
        x="Resample",
        y="Estimate",
    )


def plot_ranks(ranked: pd.DataFrame, by_id: bool, std_errs: float) -> Plot:
    """Draw what `rank_results` gives, coloured by model or by workflow."""
    p9, ranked = style.import_plotnine(), ranked.dropna(subset="mean")
    texts = {
        name: style.make_labels(ranked[name]) for name in ("wflow_id", "model", "preprocessor")
    }
    table = ranked[["rank", "mean", "std_err"]].assign(
        **texts, metric=style.make_labels(ranked[".metric"]), reach=std_errs * ranked["std_err"]
    )
    colour = "wflow_id" if by_id else "model"
    bars, note = style.make_error_marks("errorbar", table, std_errs, {"color": colour}, width=0.2)
    facets, (width, height) = _facet_by_metric(table, "free_y")
    places = table.drop_duplicates("rank")
    parts = [
        bars,
        p9.geom_point(p9.aes(shape="preprocessor", color=colour), size=2),
        style.make_colour_scale(table[colour].nunique()),
        facets,
    ]
    if len(places) <= _MOST_NAMED and places["wflow_id"].is_unique:
        parts += [
            p9.scale_x_continuous(breaks=list(places["rank"]), labels=list(places["wflow_id"])),
            p9.theme(axis_text_x=p9.element_text(rotation=90)),
        ]
        height += 0.06 * max(map(len, places["wflow_id"]))
    else:
        parts.append(p9.scale_x_continuous(breaks=style.place_whole_ticks))
    return style.make_plot(
        table,
        ("rank", "mean"),
        parts,
        notes=[note],
        size=(width + 1, height),
        x="Workflow rank",
        y="Mean over the resamples",
        color="Workflow" if by_id else "Model",
        shape="Preprocessor",
    )


def plot_differences(compared: pd.DataFrame) -> Plot:
    """Draw what `compare_models` gives."""
    p9 = style.import_plotnine()
    one, other = (style.make_labels(compared[name]).astype(str) for name in ("model_1", "model_2"))
    pairs = pd.Series([f"{a} \N{MINUS SIGN} {b}" for a, b in zip(one, other, strict=True)])
    every = pairs.unique()
    table = pd.DataFrame(
        {
            "pair": pairs.where(pairs.isin(every[:_MOST_PAIRS])),
            "metric": style.make_labels(compared[".metric"]),
            "estimate": style.read_numbers(compared, "estimate"),
            "low": style.read_numbers(compared, "conf.low"),
            "high": style.read_numbers(compared, "conf.high"),
        }
    ).dropna(subset="pair")
    table["pair"] = pd.Categorical(table["pair"], list(every[:_MOST_PAIRS])[::-1])
    facets, (width, height) = _facet_by_metric(table, "free_x")
    parts = [
        p9.geom_vline(xintercept=0, linetype="dashed", color=style.GREY),
        p9.geom_errorbarh(p9.aes(xmin="low", xmax="high"), color=style.BLUE, height=0.15),
        p9.geom_point(color=style.BLUE, size=2.5),
        p9.theme(panel_spacing_x=0.02),
        facets,
    ]
    return style.make_plot(
        table,
        ("estimate", "pair"),
        parts,
        notes=["Bars: confidence intervals.", describe_shown(_MOST_PAIRS, len(every), "pairs")],
        size=(width + 1, min(height / 4 * (2 + 0.25 * table["pair"].nunique()), 24)),
        x="Difference in the mean score",
        y="",
    )
