"""From a design to rows that an engine can fit, and from a model to every row's prediction."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.column import MISSING, Column
from pytidycv.core.design import CaseWeights, Design
from pytidycv.core.errors import DataError, FitError
from pytidycv.core.misread import refuse_numbers_as_text
from pytidycv.core.outcome import Predictions, as_classes
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.core.wording import counted, listed
from pytidycv.engines.base import SEEDS, Engine, Model, Training, usable_rows
from pytidycv.fitting.plan import Plan


@frozen(eq=False)
class Prepared:
    training: Training
    # The design's rows that are in `training`; None if all are.
    kept: Ints | None
    # The outcome's classes, without rows; None in regression.
    classes: Column | None
    # For each column whose gaps cost rows, the positions of those rows in the table.
    dropped: Mapping[str, Ints]


def read_weights(weights: CaseWeights, table: Table) -> Floats:
    column = table[weights.column]
    values: Floats = column.values
    if not column.is_numeric:
        raise DataError(f"The weights in `{weights.column}` must be numbers, not {column.holds}.")
    odd = (values < 0) | np.isinf(values)
    if weights.frequency:
        odd |= np.floor(values) < values
    if odd.any():
        rule = "whole numbers" if weights.frequency else "finite"
        raise DataError(
            f"The weights in `{weights.column}` must be {rule} and not negative "
            f"(got {values[odd][0]} at position {odd.argmax()})."
        )
    return values


def read_outcome(plan: Plan, design: Design) -> Column:
    """Give the outcome as numbers or as a category, whichever the mode needs."""
    outcome, name = design.outcome, design.outcome_name
    assert outcome is not None
    if plan.classifies:
        return as_classes(name, outcome)
    if outcome.is_nominal or outcome.kind == "other":
        refuse_numbers_as_text(name, outcome)
        raise DataError(
            f"Regression needs a numeric outcome, but `{name}` holds {outcome.holds}. For classes, "
            'use a model such as logistic_reg(), or set_mode("classification").'
        )
    return outcome


def find_missing(design: Design, engine: Engine) -> dict[str, Bools]:
    """Mark, for each column, the rows that its gaps keep from being fitted or scored."""
    gaps = {} if engine.takes_missing else dict(design.missing)
    if design.outcome is not None and (missing := design.outcome.missing()) is not None:
        gaps[design.outcome_name] = missing
    return gaps


def positions_of(gaps: Mapping[str, Bools], rows: Ints | None) -> dict[str, Ints]:
    return {
        name: marks.nonzero()[0] if rows is None else rows[marks] for name, marks in gaps.items()
    }


def describe_missing(gaps: Mapping[str, Ints], fate: str) -> str:
    count = len(np.unique(np.concatenate(list(gaps.values()))))
    return f"{counted(count, 'row')} with missing values in {listed(gaps)}: {fate}."


def engine_seeds(engine: type[Engine], stream: Stream, count: int) -> Ints | None:
    """Look ahead in the stream for a seed for each fit. The first is the same for any count."""
    return stream.copy().sample(SEEDS, count, replace=True) if engine.draws else None


def prepare(
    plan: Plan, engine: Engine, design: Design, table: Table, seed: int | Stream
) -> Prepared:
    """Leave out the rows that cannot be fitted. A stream gives the seed, and moves as R's does."""
    if design.offset is not None and not engine.takes_offset:
        raise FitError(f'The engine "{plan.spec.engine}" does not take an offset().')
    outcome, gaps, weights = read_outcome(plan, design), find_missing(design, engine), None
    unusable = [] if design.unseen is None else [design.unseen]
    if plan.weights is not None:
        weights = read_weights(plan.weights, table)
        weights = weights if design.rows is None else weights[design.rows]
        unusable.append(weights == 0)
        if (missing := np.isnan(weights)).any():
            gaps[plan.weights.column] = missing
    frequency = plan.weights is not None and plan.weights.frequency
    y = outcome.values.astype(np.intp) if plan.classifies else outcome.values
    training, kept = Training(design, y, outcome.levels, weights, frequency), None
    if unusable or gaps:
        kept = np.flatnonzero(~np.logical_or.reduce([*unusable, *gaps.values()]))
        training = training.take(kept)
    if not training.design.n_rows:
        cause = f": every row has a missing value in {listed(gaps)}" if gaps else ""
        raise FitError(f"There are no rows to fit{cause}.")
    if plan.classifies and training.y.min() == training.y.max():
        raise FitError(
            f"Classification needs two classes or more, but `{design.outcome_name}` is "
            f'"{outcome.levels[training.y[0]]}" in every training row.'
        )
    if isinstance(seed, Stream):
        stream, seeds = seed, engine_seeds(type(engine), seed, 1)
        seed = 0 if seeds is None else int(seeds[0])
        engine.advance(stream, training)
    classes = outcome.take(np.arange(0)) if plan.classifies else None
    return Prepared(evolve(training, seed=seed), kept, classes, positions_of(gaps, design.rows))


def complete_rows(prepared: Prepared, table: Table) -> Ints | None:
    """Give the rows that no gap kept out of a fit; None if that is all of them."""
    if not prepared.dropped:
        return None
    return np.delete(np.arange(table.n_rows), np.concatenate(list(prepared.dropped.values())))


def spread(values: Any, rows: Bools, fill: float, axis: int = 0) -> Any:
    """Put the values of some rows back among all rows."""
    shape = (*values.shape[:axis], len(rows), *values.shape[axis + 1 :])
    result = np.full(shape, fill, dtype=values.dtype)
    result[(slice(None),) * axis + (rows,)] = values
    return result


def predict_rows(
    model: Model,
    engine: Engine,
    design: Design,
    classes: Column | None,
    submodels: Sequence[Any] | None,
) -> Predictions:
    """Predict every row of a design, with NaN for those that the model cannot use."""
    usable = usable_rows(design, engine)
    if not design.n_rows or (usable is not None and not usable.any()):
        shape = (1 if submodels is None else len(submodels), design.n_rows)
        return Predictions(
            np.full(shape if classes is None else (*shape, len(classes.levels)), np.nan)
        )
    if usable is None:
        return model.predict(design, submodels)
    some = model.predict(design.take(np.flatnonzero(usable)), submodels)
    codes = None if some.classes is None else spread(some.classes.astype(int), usable, MISSING, 1)
    return Predictions(spread(some.values, usable, np.nan, 1), codes)
