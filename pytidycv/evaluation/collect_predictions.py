"""The held-out predictions as tables."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from attrs import evolve

from pytidycv.core.arrays import bounds_of
from pytidycv.core.checks import check_flag, public
from pytidycv.core.errors import ArgumentError
from pytidycv.core.outcome import Predictions
from pytidycv.core.tuning import read_candidate
from pytidycv.evaluation.held_out import HeldOut, concatenate_held_out, group_by_candidate
from pytidycv.evaluation.select import best_candidate
from pytidycv.evaluation.tables import (
    check_results,
    config_column,
    make_table,
    mark_shown,
)
from pytidycv.fitting.predicting import add_columns, prediction_columns

if TYPE_CHECKING:
    from pytidycv.evaluation.results import Results


def select_predictions(x: "Results", parameters: Any, all_configs: bool = False) -> list[HeldOut]:
    if not x._job.control.save_pred:
        raise ArgumentError(
            "The predictions were not kept. Run again with "
            "control=control_resamples(save_pred=True)."
        )
    settings = x._candidates.settings
    by_candidate = group_by_candidate(x._predictions, len(settings))
    if parameters is None:
        shown = mark_shown(x, all_configs)
        by_candidate = {at: held for at, held in by_candidate.items() if shown[at].any()}
    else:
        wanted = read_candidate(parameters, x._candidates.ids).items()
        by_candidate = {
            k: v
            for k, v in by_candidate.items()
            if all(settings[k][id] == value for id, value in wanted)
        }
        if not by_candidate:
            raise ArgumentError(
                f"No candidate with predictions has the `parameters` {dict(wanted)}."
            )
    return [held.in_order() for held in by_candidate.values()]


def average_by_row(x: "Results", held: HeldOut) -> HeldOut:
    """Average each row's predictions over the resamples that held it out."""
    held = held.only(x._counted)
    rows, first, group = np.unique(held.rows, return_index=True, return_inverse=True)
    once = held.of_rows(first, np.arange(1), bounds_of([len(rows)]))
    if len(rows) == len(held.rows):
        return once
    values = held.predictions.values[0].reshape(len(group), -1)
    known = ~np.isnan(values[:, 0])
    sums = [np.bincount(group[known], each, len(rows)) for each in values[known].T]
    with np.errstate(invalid="ignore"):
        means = np.column_stack(sums) / np.bincount(group[known], minlength=len(rows))[:, None]
    return evolve(once, predictions=Predictions(means[None] if held.truth.is_nominal else means.T))


def _prediction_columns(x: "Results", held: HeldOut) -> dict[str, Any]:
    types: set[str] = {metric.needs for metric in x._metrics}
    classes = held.truth if held.truth.is_nominal else None
    columns = prediction_columns(held.predictions, classes, types)
    return {name: values.copy() for name, values in columns.items()}


@public
def collect_predictions(
    x: "Results", summarize: bool = False, parameters: Any = None, *, all_configs: bool = False
) -> pd.DataFrame:
    """Give the held-out predictions that `save_pred=True` kept. `.row` counts from 0.

    As in R, classes or probabilities are there only if one of the metrics uses them.

    Parameters
    ----------
    summarize
        Whether to average each row's predictions over the resamples that held it out.
    parameters
        One candidate, as `select_best` gives; by default, all.
    all_configs
        After a race, whether the candidates that were dropped are shown too.

    Examples
    --------
    >>> folds, keep = vfold_cv(load_dataset("Auto"), seed=1), control_resamples(save_pred=True)
    >>> results = fit_resamples(linear_reg(), "mpg ~ weight", folds, control=keep)
    >>> list(results.collect_predictions().columns)
    ['.pred', 'id', 'mpg', '.row', '.config']
    """
    parts = select_predictions(x, parameters, all_configs)
    if check_flag("summarize", summarize):
        parts = [average_by_row(x, held) for held in parts]
    held = concatenate_held_out(parts)
    candidates = np.repeat(
        [part.candidates[0] for part in parts], [len(part.rows) for part in parts]
    )
    columns = _prediction_columns(x, held)
    if not summarize:
        columns |= x.resamples.id_columns(held.resample_of_rows())
    taken = {*columns, *x._candidates.ids, ".row", ".config"}
    outcome = ".outcome" if held.outcome_name in taken else held.outcome_name
    columns |= {outcome: held.outcome().to_array(), ".row": held.rows.astype(np.int64)}
    table = make_table(
        x, columns | x._candidates.columns(candidates) | config_column(x, candidates)
    )
    return table.sort_values([outcome, ".row"], ignore_index=True) if summarize else table


@public
def augment(x: "Results", parameters: Any = None) -> pd.DataFrame:
    """Put the held-out predictions beside the data: after `last_fit`, beside the test rows.

    Parameters
    ----------
    parameters
        After tuning, the candidate; by default, the one that `select_best` gives.

    Examples
    --------
    >>> split = initial_split(load_dataset("Auto"), seed=1)
    >>> last_fit(linear_reg(), "mpg ~ weight", split).augment().shape
    (98, 11)
    """
    if parameters is None and x._candidates.ids:
        parameters = x._candidates.settings[best_candidate(x, None)]
    held, *others = select_predictions(x, parameters)
    if others:
        raise ArgumentError("`parameters` must give a value for every tuned argument.")
    held = average_by_row(x, held)
    columns = _prediction_columns(x, held)
    if not held.truth.is_nominal:
        columns[".resid"] = held.truth.values - columns[".pred"]
    frame = x.resamples.frame
    if x._final_fit is not None:
        return add_columns(frame.take(held.rows), columns, first=True)
    every_row = make_table(x, columns).set_axis(held.rows).reindex(np.arange(len(frame)))
    return add_columns(
        frame, {name: every_row[name].array for name in every_row.columns}, first=True
    )


@public
def conf_mat_resampled(x: "Results", parameters: Any = None) -> pd.DataFrame:
    """Give the confusion counts of the held-out predictions, averaged over the resamples.

    Examples
    --------
    >>> folds, keep = vfold_cv(load_dataset("Carseats"), seed=1), control_resamples(save_pred=True)
    >>> results = fit_resamples(logistic_reg(), "US ~ Advertising", folds, control=keep)
    >>> list(conf_mat_resampled(results).columns)
    ['Prediction', 'Truth', 'Freq']
    """
    held, *others = select_predictions(check_results("x", x), parameters)
    if others or not held.truth.is_nominal:
        raise ArgumentError(
            "conf_mat_resampled() needs one classification model. After tuning, choose it with "
            "parameters=select_best(results)."
        )
    held, count = held.only(x._counted), len(held.truth.levels)
    cells, known = held.predictions.class_codes()[0] * count + held.truth.values, held.scorable()[0]
    weights = None if held.weights is None else held.weights[known]
    predicted, true = (
        evolve(held.truth, values=each) for each in np.divmod(np.arange(count**2), count)
    )
    frequency = np.bincount(cells[known], weights, count**2) / len(held.resamples)
    return make_table(
        x, {"Prediction": predicted.to_array(), "Truth": true.to_array(), "Freq": frequency}
    )
