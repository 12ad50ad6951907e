"""The results of resampling or tuning, and the one merge that makes them."""

from typing import Any, NoReturn, cast

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Bools, Ints
from pytidycv.core.checks import public, refuse
from pytidycv.core.display import PrintedAsTable, Printout, first_rows
from pytidycv.core.errors import PytidycvError
from pytidycv.core.folds import Folds
from pytidycv.core.wording import count_noun
from pytidycv.evaluation import collect_metrics, collect_predictions, compare, notes, select
from pytidycv.evaluation.candidates import Candidates
from pytidycv.evaluation.held_out import HeldOut
from pytidycv.evaluation.int_pctl import int_pctl
from pytidycv.evaluation.job import Job, drop_lagged_rows
from pytidycv.evaluation.plotting import autoplot
from pytidycv.evaluation.record import Note, Record, ScoreTable
from pytidycv.evaluation.summary import Estimates, summarise_scores
from pytidycv.fitting.model_fit import (
    WorkflowFit,
    extract_fit_engine,
    extract_fit_parsnip,
    extract_recipe,
    find_fit,
)
from pytidycv.resampling import Resamples
from pytidycv.scoring.metric import Metric


@frozen(eq=False, repr=False)
class Results(PrintedAsTable):
    """What `fit_resamples`, `last_fit` and the tuning functions return.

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

    resamples: Resamples
    # The workflow or model as the user gave it, and the job made from it.
    _source: Any
    _job: Job
    # Shaped (candidates, resamples): where there are predictions.
    _fitted: Bools
    _scores: ScoreTable
    _estimates: Estimates
    _predictions: tuple[HeldOut, ...]
    _notes: tuple[Note, ...]
    # As in `Record`.
    _missing: tuple[tuple[str, Ints], ...]
    _extracts: dict[tuple[int, int], Any]
    _final_fit: WorkflowFit | None
    _interruption: str | None
    # The candidates that lost a race.
    _dropped: frozenset[int] = frozenset()
    # Whether Ctrl-C ended a search between rounds.
    _stopped_early: bool = False
    _chosen: pd.DataFrame | None = None

    @property
    def chosen(self) -> pd.DataFrame | None:
        return None if self._chosen is None else self._chosen.copy()

    @property
    def _candidates(self) -> Candidates:
        return self._job.candidates

    @property
    def _metric_names(self) -> list[str]:
        return [metric.name for metric in self._job.metrics]

    @property
    def _metrics(self) -> tuple[Metric, ...]:
        return self._job.metrics

    @property
    def _default_metric(self) -> str:
        return self._metric_names[self._job.default_metric]

    @property
    def _folds(self) -> Folds:
        return drop_lagged_rows(self.resamples.folds)

    @property
    def _counted(self) -> Bools:
        return mark_counted(self.resamples)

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
        return cast(WorkflowFit, self._source) if self._final_fit is None else self._final_fit

    def _make_printout(self) -> Printout:
        folds, tuned = self._folds, bool(self._candidates.ids)
        one_score_each = not tuned and len(self._scores.resamples) == len(folds)
        shown_metrics = self._metric_names if one_score_each else []

        def row(index: int) -> list[str]:
            sizes = f"<split [{len(folds.in_id(index))}/{len(folds.out_id(index))}]>"
            ids = [each[0] for each in self.resamples.id_columns(np.array([index])).values()]
            scores = [f"{self._scores.values[x, 0, index]:.4g}" for x in range(len(shown_metrics))]
            fitted = [str(self._fitted[:, index].sum())] if tuned else []
            noted = sum(index in note.resamples for note in self._notes)
            return [sizes, *ids, *scores, *fitted, str(noted)]

        title = "Resampling results"
        if tuned:
            title = f"Tuning results: {count_noun(len(self._candidates), 'candidate')}"
            title += f", of which {len(self._dropped):,} lost the race" * bool(self._dropped)
        titles = [
            title + " (partial)" * bool(self._interruption),
            *self.resamples.title.splitlines(),
        ]
        if self._scores.event is not None:
            titles.append(f'The event is "{self._scores.event}".')
        ids = self.resamples.id_columns(np.arange(0))
        header = ["splits", *ids, *shown_metrics, *(["candidates"] if tuned else []), "notes"]
        rows, footer = first_rows(len(folds), row)
        return Printout(titles, header, rows, footer + notes.describe_run(self))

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
    int_pctl = int_pctl
    autoplot = autoplot
    extract_fit_parsnip = extract_fit_parsnip
    extract_fit_engine = extract_fit_engine
    extract_recipe = extract_recipe


@find_fit.register
def _find_final_fit(x: Results, argument: str) -> WorkflowFit:
    if x._final_fit is None:
        refuse(argument, "a fitted model or workflow", x, "Get one with fit_best() or last_fit().")
    return x._final_fit


def mark_counted(resamples: Resamples) -> Bools:
    """Mark the resamples that summaries average over: all but the apparent one."""
    marks = np.ones(len(resamples), dtype=bool)
    if resamples.apparent is not None:
        marks[resamples.apparent] = False
    return marks


def make_results(
    source: Any, job: Job, resamples: Resamples, record: Record, **extras: Any
) -> Results:
    """Make results of all that has been recorded. If every fit failed, raise the cause."""
    noted = sorted(record.notes, key=lambda note: int(note.resamples[0]))
    fitted = np.zeros((len(job.candidates), len(resamples)), dtype=bool)
    parts: list[Any] = record.scores or record.predictions
    if not parts:
        record.require_finished()
        raise_cause(noted, len(resamples))
    for part in parts:
        for candidate in part.candidates.tolist():
            fitted[candidate][part.resamples] = True
    scores, estimates, late_notes = summarise_scores(job, record, mark_counted(resamples))
    return Results(
        resamples,
        source,
        job,
        fitted,
        scores,
        estimates,
        tuple(record.predictions),
        (*noted, *late_notes),
        tuple(record.missing),
        dict(record.extracts),
        record.final_fit,
        record.interruption,
        **extras,
    )


def raise_cause(noted: list[Note], n_resamples: int) -> NoReturn:
    cause, kind = next((note, note.error) for note in noted if note.error)
    error = kind(("Every resample failed. " if n_resamples > 1 else "") + cause.text)
    if kind is PytidycvError:
        # It came from the user's code or a library's, so show where.
        error.add_note(str(cause.trace))
    raise error
