"""From a recipe's columns to the design that a model is given."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Bools
from pytidycv.core.column import Column
from pytidycv.core.design import Design, Encoding, refuse_infinite, separate_unseen
from pytidycv.core.errors import DataError, warn
from pytidycv.core.matrix import Matrix, Part, check_size
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.core.wording import count_noun, list_items
from pytidycv.formula.contrasts import factor_part
from pytidycv.recipes.inputs import empty_like, refuse_many_levels, refuse_single_level, with_codes
from pytidycv.recipes.replaying import Replayer, sources_of
from pytidycv.recipes.selection import Columns, Roles
from pytidycv.recipes.training import LearnedRecipe, ProcessedRows, RecipeLearner


def drop_weights(roles: Roles, encoding: Encoding) -> Roles:
    if encoding.weights is None:
        return roles
    return {name: role for name, role in roles.items() if name != encoding.weights.column}


def start_learning(
    roles: Roles, table: Table, encoding: Encoding, stream: Stream | None = None
) -> RecipeLearner:
    weights = None
    if encoding.weights and encoding.weights.frequency:
        # A missing weight counts for nothing. The fit refuses impossible ones.
        weights = np.nan_to_num(table[encoding.weights.column].values, posinf=0).clip(0)
    return RecipeLearner(table, drop_weights(roles, encoding), weights, stream, for_model=True)


def refuse_nominal(names: Sequence[str], encoding: Encoding) -> None:
    """Refuse text and categories for a model that can neither take nor code them."""
    if names and encoding.indicators != "none" and not encoding.codes_categories:
        raise DataError(
            "The model needs numbers, but the recipe leaves text or categories in "
            f"{list_items(names)}. Add step_dummy(all_nominal_predictors()); or, for a column that "
            'is no predictor, step_rm() or update_role(..., new_role="id").'
        )


def refuse_outcomes(outcomes: Sequence[str]) -> None:
    if outcomes:
        raise DataError(f"A model takes one outcome, but the recipe has {list_items(outcomes)}.")
    raise DataError(
        'The recipe has no outcome. Name it in the formula, as in "y ~ .", and keep it out of '
        "steps that replace columns: select all_nominal_predictors() rather than all_nominal(), "
        "and all_numeric_predictors() rather than all_numeric()."
    )


def _check_trained(trained: LearnedRecipe, encoding: Encoding) -> None:
    outcomes, predictors = trained.having("outcome"), trained.having("predictor")
    if len(outcomes) != 1:
        refuse_outcomes(outcomes)
    if leaking := [name for name in predictors if name in trained.from_outcome]:
        raise DataError(
            f"The recipe makes the predictors {list_items(leaking)} from the outcome, which is not "
            "known when predicting. Keep the outcome out of the step that makes them."
        )
    for name in predictors:
        if trained.outputs[name].kind == "other":
            raise DataError(f'Column `{name}` holds Python objects. Add step_rm("{name}").')
    refuse_nominal([name for name in predictors if trained.outputs[name].is_nominal], encoding)
    if any(applied.step.skip and applied.learned.changes for applied in trained.steps):
        unmade = sources_of(trained, predictors, outcome=False).difference(trained.inputs)
        if unmade:
            raise DataError(
                f"The model needs {list_items(sorted(unmade))}, but the step that makes them has "
                "skip=True, so new rows would not have them. Remove skip=True."
            )


def make_training_design(
    learner: RecipeLearner, encoding: Encoding
) -> tuple[LearnedRecipe, Design]:
    """Finish learning, and give the design of the training rows."""
    trained, processed = learner.finish()
    _check_trained(trained, encoding)
    for name, column in processed.columns.items():
        if trained.roles[name] in ("predictor", "outcome"):
            refuse_infinite(name, column)
    factors = [column.as_factor() for column in processed.learned_levels]
    if encoding.codes_categories and (used := _read_model_factors(trained, processed, encoding)):
        trained = evolve(trained, model_levels={name: empty_like(x) for name, x in used.items()})
        processed = evolve(processed, columns={**processed.columns, **used})
        factors += used.values()
    design = _make_design(trained, processed, encoding, outcome=True)
    if processed.rows is None:
        design = evolve(design, learned_levels=tuple(factors))
    return trained, design


def _read_model_factors(
    trained: LearnedRecipe, processed: ProcessedRows, encoding: Encoding
) -> Columns:
    predictors = {name: processed.columns[name] for name in trained.having("predictor")}
    as_coded = Column.as_factor if encoding.codes_unused_levels else Column.keep_observed
    used = {name: as_coded(column) for name, column in predictors.items() if column.is_nominal}
    refuse_single_level(used)
    refuse_many_levels(used, processed.n_rows, coded_from=1)
    return used


def _recode_for_model(name: str, column: Column, form: Column, replayer: Replayer) -> Column:
    codes, unseen = column.recode(form.levels)
    if unseen is not None:
        new = list_items(column.take(np.flatnonzero(unseen)).keep_observed().levels, mark='"')
        warn(
            f"Column `{name}` has levels with no training rows ({new}), so "
            f"{count_noun(int(unseen.sum()), 'row')} cannot be predicted."
        )
        replayer.unseen += (unseen,)
    return with_codes(form, codes)


def make_replayed_design(
    trained: LearnedRecipe, replayer: Replayer, encoding: Encoding, outcome: bool
) -> Design:
    """Give the design of new rows that have been through the steps."""
    processed = replayer.finish({x: trained.outputs[x] for x in trained.having("predictor")})
    recoded = {
        name: _recode_for_model(name, processed.columns[name], form, replayer)
        for name, form in trained.model_levels.items()
    }
    design = _make_design(
        trained, evolve(processed, columns={**processed.columns, **recoded}), encoding, outcome
    )
    missing = {**design.missing, **replayer.omitted}
    if encoding.takes_missing or not (replayer.unseen and missing):
        return evolve(design, missing=missing) if replayer.omitted else design
    # A later step may have filled the missing value that a new level left.
    others, unseen = separate_unseen(missing, np.logical_or.reduce(replayer.unseen))
    return evolve(design, missing=others, unseen=unseen if unseen.any() else None)


def _code_predictor(name: str, column: Column, encoding: Encoding) -> tuple[Part, list[str]]:
    """Give a predictor's part of the matrix, and the names of its columns."""
    if not column.is_nominal:
        as_dummy = column.kind == "logical" and encoding.indicators == "traditional"
        return column.values, [name + "TRUE" * as_dummy]
    if encoding.indicators == "none":
        return np.where(column.values < 0, np.nan, column.values), [name]
    part, suffixes = factor_part(column.values, column.levels, ordered=column.ordered, full=False)
    return part, [name + suffix for suffix in suffixes]


def _make_design(
    trained: LearnedRecipe, processed: ProcessedRows, encoding: Encoding, outcome: bool
) -> Design:
    predictors = {name: processed.columns[name] for name in trained.having("predictor")}
    missing: dict[str, Bools] = {
        name: marks
        for name, column in predictors.items()
        if (marks := column.missing()) is not None
    }
    as_codes = encoding.indicators == "none"
    factors = {place: x for place, x in enumerate(predictors.values()) if x.is_nominal and as_codes}
    coded = [_code_predictor(name, column, encoding) for name, column in predictors.items()]
    names = tuple(name for _, own in coded for name in own)
    check_size(processed.n_rows, len(names), "Pool rare levels with step_other().")
    [outcome_name] = trained.having("outcome")
    return Design(
        x=Matrix(tuple((part,) for part, _ in coded), processed.n_rows),
        names=names,
        outcome=processed.columns[outcome_name] if outcome else None,
        outcome_name=outcome_name,
        rows=processed.rows,
        missing=missing,
        levels={place: factor.levels for place, factor in factors.items()},
        ordered=frozenset(place for place, factor in factors.items() if factor.ordered),
        booleans=frozenset(
            place for place, x in enumerate(predictors.values()) if as_codes and x.kind == "logical"
        ),
    )
