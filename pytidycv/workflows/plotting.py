"""`autoplot` for a workflow set."""

from typing import TYPE_CHECKING

from pytidycv.core.checks import check_choice, check_number, public
from pytidycv.core.errors import record_warnings
from pytidycv.evaluation.plotting import Metrics, choose_metrics
from pytidycv.plots.scores import plot_ranks
from pytidycv.plots.style import Plot
from pytidycv.scoring.metric import Metric

if TYPE_CHECKING:
    from pytidycv.workflows.sets import WorkflowSet

# The normal quantile at 0.95, which gives 90% intervals.
_STD_ERRS = 1.6448536269514722


@public
def autoplot(
    object: "WorkflowSet",
    rank_metric: str | Metric | None = None,
    metric: Metrics = None,
    id: str = "workflow_set",
    select_best: bool = False,
    std_errs: float | None = None,
    type: str = "class",
) -> Plot:
    """Draw the candidates of every workflow in order of rank, or the results of one workflow.

    Parameters
    ----------
    rank_metric, select_best
        As in `rank_results`. By default, the first of `metric` ranks.
    metric
        The metric or metrics to show; by default, all.
    id
        A workflow's id, to draw its own results.
    std_errs
        The number of standard errors on each side of a mean: by default 1.645, or 1 with `id`.
    type
        "class" colours by model, and "wflow_id" by workflow.

    Examples
    --------
    >>> flows = workflow_set({"year": "mpg ~ year", "weight": "mpg ~ weight"}, {"lm": linear_reg()})
    >>> flows = flows.workflow_map(resamples=vfold_cv(load_dataset("Auto"), seed=1))
    >>> flows.autoplot(metric="rmse").data["wflow_id"].tolist()
    ['weight_lm', 'year_lm']
    """
    by_id = check_choice("type", type, ("class", "wflow_id")) == "wflow_id"
    if id != "workflow_set":
        return object.extract_workflow_set_result(id).autoplot(
            metric=metric, std_errs=1 if std_errs is None else std_errs
        )
    std_errs = _STD_ERRS if std_errs is None else check_number("std_errs", std_errs, 0)
    # `rank_results` says which workflows have no results; once is enough.
    with record_warnings():
        first = next(iter(object._results_by_id().values()))
    shown = [first._metric_names[at] for at in choose_metrics(first, metric)]
    ranked = object.rank_results(
        rank_metric or (None if metric is None else shown[0]), select_best=select_best
    )
    return plot_ranks(ranked[ranked[".metric"].isin(shown)], by_id, std_errs)
