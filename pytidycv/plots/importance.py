"""Variable importance."""

from typing import Any

import pandas as pd

from pytidycv.core.checks import check_choice, check_whole, public, refuse
from pytidycv.core.errors import DataError
from pytidycv.plots import style
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import describe_shown

_MOST_FEATURES = 100


@public
def vip(object: Any, num_features: int = 10, geom: str = "col") -> Plot:
    """Draw the most important predictors of a fitted model.

    Parameters
    ----------
    object
        A fitted model or workflow, or the table that `vi` gives.
    num_features
        How many predictors to show; never more than 100.
    geom
        "col" for bars, or "point".

    Examples
    --------
    >>> vip(lm("mpg ~ year + weight", load_dataset("Auto"))).data["Variable"].tolist()
    ['weight', 'year']
    """
    count = min(check_whole("num_features", num_features), _MOST_FEATURES)
    check_choice("geom", geom, ("col", "point"))
    ranked = object.vi() if hasattr(type(object), "vi") else object
    if not (isinstance(ranked, pd.DataFrame) and {"Variable", "Importance"} <= set(ranked.columns)):
        refuse("object", "a fitted model or workflow, or the table that vi() gives", object)
    ranked = ranked.assign(Importance=style.read_numbers(ranked, "Importance"))
    top = ranked.dropna(subset="Importance").nlargest(count, "Importance")
    if top.empty:
        raise DataError("The model uses no predictor, so there is no importance to draw.")
    p9, variables = style.import_plotnine(), style.make_labels(top["Variable"])
    table = pd.DataFrame({"Variable": variables, "Importance": top["Importance"].to_numpy()})
    bars = p9.geom_col(fill=style.BLUE, width=0.7)
    parts = [
        bars if geom == "col" else p9.geom_point(color=style.BLUE, size=2.5),
        p9.scale_x_discrete(limits=list(variables.categories)[::-1]),
        p9.coord_flip(),
    ]
    return style.make_plot(
        table,
        ("Variable", "Importance"),
        parts,
        notes=[describe_shown(len(top), len(ranked), "predictors")],
        size=(6.4, max(2.5, 1.2 + 0.22 * len(top))),
        x="",
        y="Importance",
    )
