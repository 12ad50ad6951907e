"""`autoplot` for resamples."""

from typing import Any

from pytidycv.core.checks import public
from pytidycv.plots.splits import plot_resamples
from pytidycv.plots.style import Plot


@public
def autoplot(object: Any) -> Plot:
    """Draw which rows each resample fits to, and which it holds out.

    Examples
    --------
    >>> vfold_cv(load_dataset("Auto").head(30), v=3).autoplot().labels.title
    '3-fold cross-validation'
    """
    return plot_resamples(object.folds, object.id_columns, object.title)
