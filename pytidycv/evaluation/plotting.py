"""`autoplot` for the results of resampling or tuning."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_choice, check_number, public, refuse
from pytidycv.core.errors import DataError
from pytidycv.evaluation.tables import (
    find_metric,
    make_table,
    mark_shown,
)
from pytidycv.plots.scores import plot_overall_scores, plot_resample_scores
from pytidycv.plots.searches import plot_by_iteration
from pytidycv.plots.style import Plot, make_label, make_labels
from pytidycv.plots.tuning import ParameterAxis, plot_tuning_curves
from pytidycv.scoring.metric import Metric

if TYPE_CHECKING:
    from pytidycv.evaluation.results import Results

Metrics: TypeAlias = str | Metric | Sequence[str | Metric] | None


def choose_metrics(x: "Results", metric: Metrics) -> list[int]:
    """Find one metric or several; by default, all."""
    if metric is None:
        return list(range(len(x._metric_names)))
    several = metric if isinstance(metric, Sequence) and not isinstance(metric, str) else [metric]
    if not several:
        refuse("metric", "the name of one metric or more", metric)
    return list(dict.fromkeys(find_metric(x, each) for each in several))


@public
def autoplot(
    object: "Results", type: str = "marginals", metric: Metrics = None, std_errs: float = 1
) -> Plot:
    """Draw tuning curves with error bars or, with nothing tuned, the score of each resample.

    Parameters
    ----------
    type
        "marginals" for the scores against the tuned values. After an iterative search, also
        "performance" for the scores by iteration, and "parameters" for the values by iteration.
    metric
        The metric or metrics to show; by default, all.
    std_errs
        The number of standard errors on each side of a mean; 0 draws no bars.

    Examples
    --------
    >>> knn, auto = nearest_neighbor("regression", neighbors=tune()), load_dataset("Auto")
    >>> tuned = tune_grid(knn, "mpg ~ weight", vfold_cv(auto), grid={"neighbors": [5, 25, 50]})
    >>> tuned.autoplot(metric="rmse").data["value"].tolist()
    [5, 25, 50]
    """
    x, estimates, std_errs = object, object._estimates, check_number("std_errs", std_errs, 0)
    check_choice(
        "type", type, ["marginals", *["performance", "parameters"] * bool(x._candidates.iterations)]
    )
    metrics = [at for at in choose_metrics(x, metric) if np.isfinite(estimates.mean[at]).any()]
    if not metrics:
        raise DataError("There is no score to draw: all are missing. See collect_notes().")
    labels = make_labels([x._metric_names[at] for at in metrics])
    fitted = np.flatnonzero(mark_shown(x).any(axis=1))
    columns = {
        name: getattr(estimates, name)[metrics][:, fitted].ravel() for name in ("mean", "std_err")
    }
    means = make_table(x, {"metric": labels.repeat(len(fitted)), **columns})
    if type == "performance":
        iterations = np.tile(np.take(x._candidates.iterations, fitted), len(metrics))
        renamed = {"metric": "panel", "mean": "value"}
        return plot_by_iteration(
            means.rename(columns=renamed).assign(iteration=iterations), "Mean score", std_errs
        )
    if type == "parameters":
        return plot_by_iteration(_values_by_iteration(x, fitted), "Value")
    if x._candidates.ids:
        settings = x._candidates.columns(np.tile(fitted, len(metrics)))
        return plot_tuning_curves(
            means, [_axis(x, id, pd.Series(v)) for id, v in settings.items()], std_errs
        )
    counted = np.flatnonzero(x._counted)
    if 1 in (len(x._scores.resamples), len(counted)):
        return plot_overall_scores(
            means, "Test set" if x._final_fit else x.resamples.title, std_errs
        )
    each = {
        "metric": labels.repeat(len(counted)),
        "resample": np.tile(counted + 1, len(metrics)),
        "estimate": x._scores.values[metrics, 0][:, counted].ravel(),
    }
    return plot_resample_scores(means, pd.DataFrame(each), x.resamples.title, std_errs)


def _values_by_iteration(x: "Results", candidates: Ints) -> pd.DataFrame:
    tables = []
    for id, column in x._candidates.columns(candidates).items():
        axis = _axis(x, id, pd.Series(column))
        if pd.api.types.is_any_real_numeric_dtype(axis.values):
            base, values = axis.log_base, axis.values.astype(float)
            scaled = np.log(values.where(values > 0)) / np.log(base) if base else values
            panel = make_label(axis.label + f" (log {base})" * bool(base))
            iterations = np.take(x._candidates.iterations, candidates)
            tables.append(pd.DataFrame({"panel": panel, "value": scaled, "iteration": iterations}))
    if not tables:
        raise DataError('No tuned argument is a number. Use type="performance".')
    return pd.concat(tables).dropna().assign(std_err=np.nan)


def _axis(x: "Results", id: str, values: "pd.Series[float]") -> ParameterAxis:
    parameter = x._job.parameters.get(id) if x._job.parameters else None
    if parameter is None:
        return ParameterAxis(id, None, values)
    # As in R, a name that the user gave in `tune()` is the label.
    unnamed = any(each.id == id == each.name for each in x._job.plan.tunables())
    return ParameterAxis(parameter.label if unnamed else id, parameter.log_base, values)
