"""`predict`: one row for each input row, in order, under the input's index."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from attrs import evolve

from pytidycv.core.checks import check_choice, check_number, public, refuse
from pytidycv.core.column import Column
from pytidycv.core.design import Design
from pytidycv.core.errors import ArgumentError, DataError, warn
from pytidycv.core.outcome import Predictions, probability_names
from pytidycv.core.random import stream_for
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.engines.base import usable_rows
from pytidycv.fitting.training import describe_missing, positions_of, predict_rows, spread_rows

if TYPE_CHECKING:
    from pytidycv.fitting.model_fit import ModelFit

DEFAULT_LEVEL = 0.95


@public
def predict(
    object: "ModelFit",
    new_data: Data = None,
    type: str | None = None,
    *,
    level: float = DEFAULT_LEVEL,
    penalty: float | None = None,
    newdata: Data = None,
) -> pd.DataFrame:
    """Predict the outcome of each row.

    Parameters
    ----------
    new_data, newdata
        The rows to predict, under either name. The outcome is not needed.
    type
        "numeric" or "class" (the defaults), "prob", "conf_int" or "pred_int".
    level
        The coverage of an interval.
    penalty
        For "glmnet", a penalty in place of the one that was fitted.

    Returns
    -------
    pandas.DataFrame
        `.pred`, `.pred_class`, `.pred_<level>` or `.pred_lower` and `.pred_upper`. A row with a
        missing predictor or an unseen level has missing values, unless the engine takes those.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> linear_reg().fit("mpg ~ weight", auto).predict(auto.head(2))[".pred"].round(2).tolist()
    [19.42, 17.97]
    """
    frame, types = rows_to_predict(new_data, newdata), table_types(object)
    type = types[0] if type is None else check_choice("type", type, types)
    submodel, design = submodel_at(object, penalty), replay_rows(object, Table.of(frame))
    return pd.DataFrame(
        predict_columns(object, design, type, level, submodel), frame.index, copy=False
    )


@public
def augment(
    x: "ModelFit", new_data: Data = None, *, penalty: float | None = None, newdata: Data = None
) -> pd.DataFrame:
    """Put predictions beside the data, and residuals if it holds a numeric outcome.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> list(linear_reg().fit("mpg ~ weight", auto).augment(auto).columns[:3])
    ['.pred', '.resid', 'mpg']
    """
    frame = rows_to_predict(new_data, newdata)
    design = replay_rows(x, Table.of(frame), with_outcome=True)
    types = {"class", "prob"} if x._engine.gives_probabilities else {"class"}
    predictions = _predict_design(x, design, submodel_at(x, penalty))
    if x._classes is not None and "prob" in types:
        # R predicts twice: classes, and then probabilities.
        x._model.advance(stream_for(None), design)
    columns = prediction_columns(predictions, x._classes, types)
    if design.outcome is not None and not design.outcome.is_nominal:
        columns[".resid"] = design.outcome.values - columns[".pred"]
    return add_columns(frame, columns, first=True)


def table_types(fit: "ModelFit") -> list[str]:
    """List the values of `type`, with the default first."""
    return [*(["numeric", "pred_int"] if fit._classes is None else ["class", "prob"]), "conf_int"]


def submodel_at(fit: "ModelFit", penalty: float | None) -> float | None:
    """Give the submodel value that a `penalty=` argument asks for."""
    if penalty is None:
        return None
    if fit._engine.submodel != "penalty":
        raise ArgumentError('`penalty` applies only to models fitted by the "glmnet" engine.')
    return check_number("penalty", penalty, 0)


def predict_columns(
    fit: "ModelFit", design: Design, type: str, level: float, submodel: float | None = None
) -> dict[str, Any]:
    if type in ("conf_int", "pred_int"):
        if submodel is not None:
            refuse("penalty", "left out when asking for an interval", submodel)
        return _predict_bounds(fit, design, check_number("level", level, 0, 1, strict=True), type)
    warn_of_idle_level(level)
    if type == "prob":
        refuse_without_probabilities(fit._engine.gives_probabilities)
    return prediction_columns(_predict_design(fit, design, submodel), fit._classes, {type})


def warn_of_idle_level(level: float) -> None:
    if check_number("level", level, 0, 1, strict=True) != DEFAULT_LEVEL:
        warn('`level` has no effect unless you ask for an interval, as with type="conf_int".')


def _predict_design(fit: "ModelFit", design: Design, submodel: float | None) -> Predictions:
    submodels = None if submodel is None else [submodel]
    predictions = predict_rows(fit._model, fit._engine, design, fit._classes, submodels)
    fit._model.advance(stream_for(None), design)
    after = fit._plan.postprocessor
    return predictions if after is None else after.apply(predictions, fit._classes, fit._event)


def refuse_without_probabilities(gives_probabilities: bool) -> None:
    if not gives_probabilities:
        raise ArgumentError(
            "This model predicts classes but no probabilities. Ask only for classes: "
            'type="class", or metrics=metric_set(accuracy).'
        )


def rows_to_predict(new_data: Data, newdata: Data) -> pd.DataFrame:
    if new_data is not None and newdata is not None:
        raise ArgumentError("Give `new_data` or `newdata`, not both.")
    if new_data is None and newdata is None:
        raise ArgumentError("Pass the rows to predict as `new_data`, even if they were fitted.")
    return as_frame(newdata if new_data is None else new_data, "new_data", allow_empty=True)


def replay_rows(fit: "ModelFit", table: Table, *, with_outcome: bool = False) -> Design:
    """Make the design of new rows. `with_outcome` adds a numeric outcome, if the table has it."""
    needed = fit._plan.outcome_columns
    outcome = with_outcome and fit._classes is None and all(name in table for name in needed)
    design = fit._learned.replay(table, outcome=outcome)
    if design.missing and not fit._engine.takes_missing:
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
        if "class" in classes.levels:
            raise DataError(
                'The outcome has a level called "class". Its probability would be named '
                "`.pred_class`, which is the column of predicted classes. Rename that level."
            )
        by_class = predictions.values.reshape(-1, len(classes.levels)).T
        columns |= dict(zip(probability_names(classes), by_class, strict=True))
    return columns


def _predict_bounds(fit: "ModelFit", design: Design, level: float, type: str) -> dict[str, Any]:
    usable = usable_rows(design, fit._engine)
    rows = design if usable is None else design.take(np.flatnonzero(usable))
    bounds = fit._model.interval(rows, level, prediction=type == "pred_int")
    lower, upper = (
        each if usable is None else spread_rows(each, usable, np.nan) for each in bounds
    )
    if fit._classes is None:
        return {".pred_lower": lower, ".pred_upper": upper}
    return {
        name.replace(".pred", f".pred_{side}", 1): values[:, position]
        for position, name in enumerate(probability_names(fit._classes))
        for side, values in (("lower", lower), ("upper", upper))
    }


def add_columns(frame: pd.DataFrame, columns: Mapping[str, Any], *, first: bool) -> pd.DataFrame:
    """Add columns to a copy of a frame, by position, in place of any that have their names."""
    added = pd.DataFrame(columns, frame.index)
    kept = frame.drop(columns=list(columns), errors="ignore")
    return pd.concat([added, kept] if first else [kept, added], axis=1)
