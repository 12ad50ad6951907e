"""`autoplot` for resamples."""

from typing import Any

from pytidycv.core.checks import public
from pytidycv.plots.row_map import row_map, stripes
from pytidycv.plots.style import Plot
from pytidycv.plots.thinning import evenly, showing

_MOST_BARS = 30


@public
def autoplot(object: Any) -> Plot:
    """Draw which rows each resample fits to, and which it holds out.

    Examples
    --------
    >>> vfold_cv(load_dataset("Auto").head(30), v=3).autoplot().labels.title
    '3-fold cross-validation'
    """
    folds, shown = object.folds, evenly(len(object), _MOST_BARS)
    splits = [
        stripes(folds.n_rows, {"Analysis": folds.in_id(at), "Assessment": folds.out_id(at)})
        for at in shown.tolist()
    ]
    ids = [" ".join(each) for each in zip(*object.id_columns(shown).values(), strict=True)]
    return row_map(splits, ids, object.title, showing(len(shown), len(object), "resamples"))
