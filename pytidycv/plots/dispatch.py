"""`autoplot`: an object draws itself, and our tables are known by their columns."""

import inspect
from collections.abc import Callable
from typing import Any

from pytidycv.core.checks import check_keywords, public
from pytidycv.core.errors import ArgumentError
from pytidycv.core.table import as_frame
from pytidycv.core.wording import list_items, show_value
from pytidycv.plots import curves, importance, predictions
from pytidycv.plots.scores import plot_differences
from pytidycv.plots.style import Plot

_BY_COLUMNS: dict[tuple[str, ...], Callable[..., Plot]] = {
    (".threshold", "specificity", "sensitivity"): curves.plot_roc_curve,
    (".threshold", "recall", "precision"): curves.plot_pr_curve,
    ("model_1", "model_2", ".metric", "estimate", "conf.low", "conf.high"): plot_differences,
    ("Variable", "Importance"): importance.vip,
    (".pred",): predictions.plot_predictions,
}
_TAKES = (
    "autoplot() takes resamples, a split, results, a workflow set, a fitted model, a confusion "
    "matrix, or a table from roc_curve(), pr_curve(), compare_models(), vi(), augment() or "
    "collect_predictions()"
)


@public
def autoplot(object: Any, *args: Any, **kwargs: Any) -> Plot:
    """Draw an object or a table. The result is a plotnine plot, to add to or to `save`.

    It needs the `plot` extra.

    Parameters
    ----------
    object
        Resamples, a split, results, a workflow set, a fitted model or a confusion matrix; or a
        table from `roc_curve`, `pr_curve`, `compare_models`, `vi`, `augment` or
        `collect_predictions`. Any other object with an `autoplot` method is drawn by that.
    *args, **kwargs
        Those of the object's own `autoplot` method, such as `type` and `metric`. A table of
        predictions takes `truth` and `type` ("observed" or "residuals"); one from `vi` takes the
        arguments of `vip`.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> autoplot(linear_reg().fit("mpg ~ weight", auto).augment(auto)).labels.y
    'Observed mpg'
    """
    kind = type(object)
    if hasattr(kind, "autoplot"):
        drawn: Plot = object.autoplot(*args, **kwargs)
        return drawn
    if not hasattr(kind, "columns"):
        advice = " Fit or resample it first." * hasattr(kind, "fit_resamples")
        raise ArgumentError(f"{_TAKES} (got {show_value(object)}).{advice}")
    frame = as_frame(object, "object")
    for columns, draw in _BY_COLUMNS.items():
        if set(columns) <= set(frame.columns):
            takes = list(inspect.signature(draw).parameters)[1:]
            check_keywords("autoplot() of this table", kwargs, takes)
            if len(args) > len(takes) or set(takes[: len(args)]) & set(kwargs):
                raise ArgumentError(
                    "autoplot() was given too many arguments. After this kind of table, it takes "
                    f"{list_items(takes) or 'no other'}."
                )
            return draw(frame, *args, **kwargs)
    names = list(map(str, frame.columns))
    raise ArgumentError(f"{_TAKES} (got a table of {list_items(names)}).{_advise_on_table(names)}")


def _advise_on_table(names: list[str]) -> str:
    if any(name.startswith(".pred_") for name in names):
        return " For predicted classes or probabilities, plot their conf_mat() or roc_curve()."
    return " Pass the results themselves, not their metrics." * (".metric" in names)
