"""The results of resampling or tuning."""

from typing import cast

import numpy as np
from attrs import frozen

from pytidycv.core.checks import public
from pytidycv.core.display import Summarised, Summary, first_rows
from pytidycv.core.wording import counted
from pytidycv.evaluation import collect_metrics, collect_predictions, compare, notes, select
from pytidycv.evaluation.plotting import autoplot
from pytidycv.evaluation.state import ResultState
from pytidycv.fitting.model_fit import (
    WorkflowFit,
    extract_fit_engine,
    extract_fit_parsnip,
    extract_recipe,
)


@frozen(eq=False, repr=False)
class Results(ResultState, Summarised):
    """What `fit_resamples`, `tune_grid`, `last_fit` and `tune_nested` return.

    Attributes
    ----------
    resamples
        The resamples that were used.
    chosen
        From `tune_nested`: the candidate that each outer resample chose.

    Examples
    --------
    >>> fit_resamples(linear_reg(), "mpg ~ weight", vfold_cv(load_dataset("Auto"), v=3, seed=1))
    # Resampling results
    # 3-fold cross-validation
    splits             id     rmse   rsq     notes
    <split [261/131]>  Fold1  4.645  0.6491  0
    <split [261/131]>  Fold2  4.496  0.6915  0
    <split [262/130]>  Fold3  3.8    0.7382  0
    """

    @public
    def extract_workflow(self) -> WorkflowFit:
        """Give the fitted workflow of `last_fit`; for other results, what was resampled.

        Examples
        --------
        >>> split = initial_split(load_dataset("Auto"), seed=1)
        >>> len(last_fit(linear_reg(), "mpg ~ weight", split).extract_workflow().tidy())
        2
        """
        # Typed for the usual case, so that editors complete `predict`.
        return cast(WorkflowFit, self.source) if self.final_fit is None else self.final_fit

    def _summary(self) -> Summary:
        folds, tuned = self.resamples.folds, bool(self.job.schedule.ids)
        shown_metrics = [] if tuned or self.job.pooled else self.metric_names

        def row(index: int) -> list[str]:
            sizes = f"<split [{len(folds.in_id(index))}/{len(folds.out_id(index))}]>"
            ids = [each[0] for each in self.resamples.id_columns(np.array([index])).values()]
            scores = [f"{self.tally.values[at, 0, index]:.4g}" for at in range(len(shown_metrics))]
            fitted = [str(self.run.predicted[:, index].sum())] if tuned else []
            noted = sum(index in note.resamples for note in self.notes)
            return [sizes, *ids, *scores, *fitted, str(noted)]

        title = "Resampling results"
        if tuned:
            title = f"Tuning results: {counted(len(self.job.schedule.configs), 'candidate')}"
        ids = self.resamples.id_columns(np.arange(0))
        header = ["splits", *ids, *shown_metrics, *(["candidates"] if tuned else []), "notes"]
        rows, footer = first_rows(len(folds), row)
        titles = [
            title + " (partial)" * bool(self.run.interruption),
            *self.resamples.title.splitlines(),
        ]
        return Summary(titles, header, rows, footer + notes.remarks(self))

    collect_metrics = collect_metrics.collect_metrics
    augment = collect_predictions.augment
    conf_mat_resampled = collect_predictions.conf_mat_resampled
    collect_predictions = collect_predictions.collect_predictions
    collect_notes = notes.collect_notes
    collect_extracts = notes.collect_extracts
    show_best = select.show_best
    select_best = select.select_best
    select_by_one_std_err = select.select_by_one_std_err
    select_by_pct_loss = select.select_by_pct_loss
    fit_best = select.fit_best
    compare_models = compare.compare_models
    autoplot = autoplot
    extract_fit_parsnip = extract_fit_parsnip
    extract_fit_engine = extract_fit_engine
    extract_recipe = extract_recipe
