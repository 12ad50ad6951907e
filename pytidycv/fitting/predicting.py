"""`predict`: one row for each input row, in order, under the input's index."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve

from pytidycv.core.checks import check_choice, check_number, public, refuse
from pytidycv.core.column import Column
from pytidycv.core.design import Design
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.outcome import Predictions, probability_names
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.engines.base import usable_rows
from pytidycv.engines.linear.lm import LeastSquaresModel
from pytidycv.fitting.state import FitState, checked_fit
from pytidycv.fitting.training import describe_missing, positions_of, spread

_INTERVALS = {"confidence": "conf_int", "prediction": "pred_int"}


@public
def predict(
    object: FitState,
    new_data: Data = None,
    type: str | None = None,
    *,
    level: float = 0.95,
    penalty: float | None = None,
    newdata: Data = None,
    interval: str | None = None,
) -> pd.DataFrame:
    """Predict the outcome of each row.

    Parameters
    ----------
    object
        A fitted model or workflow.
    new_data
        The rows to predict; the outcome is not needed. `lm` and `glm` default to their own rows.
    type
        "numeric" or "class" (the defaults), "prob", "conf_int" or "pred_int". A fit by `glm`
        also takes "response" and, as its default, "link".
    level
        The coverage of an interval.
    penalty
        For "glmnet", a penalty in place of the one that was fitted.
    newdata, interval
        As R's `predict.lm` spells them: "confidence" or "prediction" gives `.pred` with its bounds.

    Returns
    -------
    pandas.DataFrame
        `.pred`, `.pred_class`, `.pred_<level>` or `.pred_lower` and `.pred_upper`. A row with a
        missing predictor or an unseen level has missing values.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> model = linear_reg().fit("mpg ~ weight", auto)
    >>> predict(model, auto.head(2))[".pred"].round(2).tolist()
    [19.42, 17.97]
    """
    fit = checked_fit("object", object)
    frame = rows_to_predict(fit, new_data, newdata)
    types = ["class", "prob"] if fit.classes is not None else ["numeric", "pred_int"]
    default = "link" if fit.call else types[0]
    types += ["conf_int", *(["link", "response"] if fit.call else [])]
    type = check_choice("type", type or default, types)
    if interval is not None and not isinstance(fit.model, LeastSquaresModel):
        refuse("interval", "left out for this model", interval, 'Use type="conf_int".')
    level = check_number("level", level, 0, 1, strict=True)
    design = replayed(fit, Table.of(frame), outcome=False)
    columns: dict[str, Any]
    if type in _INTERVALS.values():
        columns = _bounds(fit, design, level, type)
    elif type in ("link", "response"):
        purpose = f'type="{type}"'
        link = fit.link(design, purpose)
        columns = {".pred": link if type == "link" else fit.regression(purpose).mean(link)}
    else:
        if type == "prob":
            refuse_without_probabilities(fit.engine.gives_probabilities)
        columns = prediction_columns(fit.predictions(design, penalty), fit.classes, {type})
    if interval is not None:
        columns |= _bounds(
            fit, design, level, _INTERVALS[check_choice("interval", interval, _INTERVALS)]
        )
    return pd.DataFrame(columns, frame.index, copy=False)


def refuse_without_probabilities(gives_probabilities: bool) -> None:
    if not gives_probabilities:
        raise ArgumentError(
            "This model predicts classes but no probabilities. Ask only for classes: "
            'type="class", or metrics=metric_set(accuracy).'
        )


def rows_to_predict(fit: FitState, new_data: Data, newdata: Data) -> pd.DataFrame:
    if new_data is not None and newdata is not None:
        raise ArgumentError("Give `new_data` or `newdata`, not both.")
    given = newdata if new_data is None else new_data
    return as_frame(fit.frame if given is None else given, "new_data", allow_empty=True)


def replayed(fit: FitState, table: Table, *, outcome: bool) -> Design:
    design = fit.learned.replay(table, outcome=outcome)
    if design.missing and not fit.engine.takes_missing:
        warn(describe_missing(positions_of(design.missing, None), "not predicted"))
    return design


def prediction_columns(
    predictions: Predictions, classes: Column | None, types: set[str]
) -> dict[str, Any]:
    """Name predictions as R does, with the candidates end to end."""
    if classes is None:
        return {".pred": predictions.values.ravel()}
    columns = {}
    if "class" in types:
        columns[".pred_class"] = evolve(
            classes, values=predictions.class_codes().ravel()
        ).to_array()
    if "prob" in types:
        by_class = predictions.values.reshape(-1, len(classes.levels)).T
        columns |= dict(zip(probability_names(classes), by_class, strict=True))
    return columns


def _bounds(fit: FitState, design: Design, level: float, type: str) -> dict[str, Any]:
    usable = usable_rows(design, fit.engine)
    rows = design if usable is None else design.take(np.flatnonzero(usable))
    bounds = fit.model.interval(rows, level, prediction=type == "pred_int")
    lower, upper = (each if usable is None else spread(each, usable, np.nan) for each in bounds)
    if fit.classes is None:
        return {".pred_lower": lower, ".pred_upper": upper}
    return {
        name.replace(".pred", f".pred_{side}", 1): values[:, position]
        for position, name in enumerate(probability_names(fit.classes))
        for side, values in (("lower", lower), ("upper", upper))
    }


def beside(frame: pd.DataFrame, columns: Mapping[str, Any], *, first: bool) -> pd.DataFrame:
    """Add columns to a copy of a frame, by position, in place of any that have their names."""
    added = pd.DataFrame(columns, frame.index)
    kept = frame.drop(columns=list(columns), errors="ignore")
    return pd.concat([added, kept] if first else [kept, added], axis=1)
