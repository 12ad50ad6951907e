"""From a design to rows that an engine can fit, and from a model to every row's prediction."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.column import MISSING, Column
from pytidycv.core.design import CaseWeights, Design, Invariance
from pytidycv.core.errors import DataError, FitError
from pytidycv.core.folds import Folds
from pytidycv.core.misread import refuse_numbers_as_text
from pytidycv.core.outcome import Predictions, as_classes, event_code
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.core.wording import count_noun, list_items, show_value
from pytidycv.engines.base import SEEDS, Engine, Model, SharedJob, Training, usable_rows
from pytidycv.fitting.plan import Plan

MAX_CLASSES = 2_000
# The most probabilities, one for each row and class, that a fit or a prediction may need.
MAX_PROBABILITIES = 300_000_000


@frozen(eq=False)
class PreparedTraining:
    training: Training
    # The design's rows that are in `training`; None if all are.
    kept: Ints | None
    # The outcome's classes, without rows; None in regression.
    classes: Column | None
    # For each column whose missing values cost rows, the positions of those rows in the table.
    dropped: Mapping[str, Ints]
    # The position among the classes of the event, unless the user names another.
    event: int = 0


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
    """Mark, for each column, the rows that its missing values keep from being fitted or scored."""
    missing = {} if engine.takes_missing else dict(design.missing)
    if design.outcome is not None and (marks := design.outcome.missing()) is not None:
        missing[design.outcome_name] = marks
    return missing


def positions_of(missing: Mapping[str, Bools], rows: Ints | None) -> dict[str, Ints]:
    return {
        name: marks.nonzero()[0] if rows is None else rows[marks] for name, marks in missing.items()
    }


def describe_missing(missing: Mapping[str, Ints], fate: str) -> str:
    count = len(np.unique(np.concatenate(list(missing.values()))))
    verb = "was" if count == 1 else "were"
    return f"{count_noun(count, 'row')} with missing values in {list_items(missing)} {verb} {fate}."


def engine_seeds(engine: type[Engine], stream: Stream, count: int) -> Ints | None:
    """Look ahead in the stream for a seed for each fit. The first is the same for any count."""
    return stream.copy().sample(SEEDS, count, replace=True) if engine.draws else None


def prepare_training(
    plan: Plan, engine: Engine, design: Design, table: Table, seed: int | Stream
) -> PreparedTraining:
    """Leave out the rows that cannot be fitted. A stream gives the seed, and moves as R's does."""
    if design.offset is not None and not engine.takes_offset:
        raise FitError(
            f'The engine "{plan.spec.engine}" does not take an offset(). Leave it out of the '
            'formula, or use an engine that does, such as "glm".'
        )
    outcome, missing, weights = read_outcome(plan, design), find_missing(design, engine), None
    unusable = [] if design.unseen is None else [design.unseen]
    if plan.weights is not None:
        weights = read_weights(plan.weights, table)
        weights = weights if design.rows is None else weights[design.rows]
        unusable.append(weights == 0)
        if (marks := np.isnan(weights)).any():
            missing[plan.weights.column] = marks
    frequency = plan.weights is not None and plan.weights.frequency
    y = outcome.values.astype(np.intp) if plan.classifies else outcome.values
    training, kept = Training(design, y, outcome.levels, weights, frequency), None
    if unusable or missing:
        kept = np.flatnonzero(~np.logical_or.reduce([*unusable, *missing.values()]))
        training = training.take(kept)
    if not training.design.n_rows:
        cause = f": every row has a missing value in {list_items(missing)}" if missing else ""
        raise FitError(f"There are no rows to fit{cause}.")
    classes, event = None, 0
    if plan.classifies:
        _check_classes(training)
        assert design.outcome is not None
        classes, event = outcome.take(np.arange(0)), event_code(design.outcome, outcome, None)
    if isinstance(seed, Stream):
        stream, seeds = seed, engine_seeds(type(engine), seed, 1)
        seed = 0 if seeds is None else int(seeds[0])
        if engine.draws:
            training = evolve(training, stream=stream.copy())
        engine.advance(stream, training)
    dropped = positions_of(missing, design.rows)
    return PreparedTraining(evolve(training, seed=seed), kept, classes, dropped, event)


def make_shared_job(
    plan: Plan, engine: Engine, table: Table, folds: Folds, needed: Invariance
) -> SharedJob | None:
    if not (found := plan.learn_for_all_resamples(table, needed)):
        return None
    _, design = found
    prepared = prepare_training(plan, engine, design, table, seed=0)
    return SharedJob(prepared.training, prepared.kept, design, folds, None)


def _check_classes(training: Training) -> None:
    name, present = training.design.outcome_name, np.count_nonzero(np.bincount(training.y))
    if present == 1:
        raise FitError(
            f"Classification needs two classes or more, but `{name}` is "
            f'"{training.classes[training.y[0]]}" in every training row.'
        )
    if present > MAX_CLASSES:
        raise DataError(
            f"The outcome `{name}` has {present:,} classes, and the limit is {MAX_CLASSES:,}. "
            "If it is an identifier or a measurement, choose another outcome or use regression."
        )
    _check_probability_count(len(training.y), len(training.classes))


def _check_probability_count(n_rows: int, n_classes: int) -> None:
    if n_rows * n_classes > MAX_PROBABILITIES:
        raise DataError(
            f"{n_rows:,} rows and {n_classes:,} classes need {n_rows * n_classes:,} probabilities, "
            f"and the limit is {MAX_PROBABILITIES:,}. Use fewer rows at a time, or merge rare "
            "classes and remove unused ones."
        )


def complete_rows(prepared: PreparedTraining, table: Table) -> Ints | None:
    """Give the rows that no missing value kept out of a fit; None if that is all of them."""
    if not prepared.dropped:
        return None
    return np.delete(np.arange(table.n_rows), np.concatenate(list(prepared.dropped.values())))


def spread_rows(values: Any, rows: Bools, fill: float, axis: int = 0) -> Any:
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
    if classes is not None:
        _check_probability_count(design.n_rows, len(classes.levels))
    usable = usable_rows(design, engine)
    rows = design if usable is None else design.take(np.flatnonzero(usable))
    count = 1 if submodels is None else len(submodels)
    per_row = () if classes is None else (len(classes.levels),)
    if not rows.n_rows:
        return Predictions(np.full((count, design.n_rows, *per_row), np.nan))
    some, shape = model.predict(rows, submodels), (count, rows.n_rows, *per_row)
    if not isinstance(some, Predictions) or np.shape(some.values) != shape:
        got = (
            f"shape {np.shape(some.values)}" if isinstance(some, Predictions) else show_value(some)
        )
        raise FitError(
            f"{type(model).__name__}.predict() must return Predictions whose values have the shape "
            f"{shape}: candidates, rows and, if it classifies, classes (got {got})."
        )
    if usable is None:
        return some
    codes = (
        None if some.classes is None else spread_rows(some.classes.astype(int), usable, MISSING, 1)
    )
    return Predictions(spread_rows(some.values, usable, np.nan, 1), codes)
