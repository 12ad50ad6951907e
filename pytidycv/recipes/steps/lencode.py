"""The step that replaces each level by its effect on the outcome."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import public, refuse
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError
from pytidycv.core.wording import count_noun
from pytidycv.recipes.arguments import selection_argument
from pytidycv.recipes.inputs import count_levels, factor_of, read_values, sum_by_level
from pytidycv.recipes.selection import Selection, SelectorList
from pytidycv.recipes.selectors import all_outcomes
from pytidycv.recipes.step import (
    LearnedStep,
    Step,
    TrainingRows,
    add_built_in,
    in_place,
    tidy_by_term,
)

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

# As in R's `glm`, whose stopping rule decides the value of a level with one class only.
_MOST_ITERATIONS, _TOLERANCE = 25, 1e-8
# The share of the levels at each end that do not count toward the value of a new level.
_TRIM = 0.1


def _fit_log_odds(shares: Floats, sizes: Floats | Ints) -> Floats:
    """Fit a logistic regression with a term for each level, by Newton's method."""
    # The first step, from probabilities of 1/4 and 3/4.
    odds: Floats = (2 * shares - 1) * (np.log(3) + 4 / 3)
    previous = np.inf
    for _ in range(_MOST_ITERATIONS - 1):
        against, towards = np.logaddexp(0, -odds), np.logaddexp(0, odds)
        deviance = 2 * float(sizes @ (shares * against + (1 - shares) * towards))
        if abs(deviance - previous) < _TOLERANCE * (deviance + 0.1):
            break
        previous, yes, no = deviance, np.exp(-against), np.exp(-towards)
        odds = odds + (shares * no - (1 - shares) * yes) / (yes * no)
    return odds


def _encode(levels: tuple[str, ...], effects: Floats, column: Column) -> list[Column]:
    # New and missing levels have the code -1, and the last effect is theirs.
    return [Column("double", effects.take(column.recode(levels)[0]))]


class EffectEncoding(Step):
    name, title = "lencode_glm", "Linear embedding for factors via GLM for"
    accepts, tidy_columns = "categories", ("level", "value", "terms")

    outcome: SelectorList = selection_argument(all_outcomes())

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        y, is_binary = self._read_outcome(names, data)
        weights = ~np.isnan(y) * (1.0 if data.weights is None else data.weights)
        changes, coded, values = [], {}, []
        for name in names:
            factor = factor_of(name, data.columns[name])
            sizes = count_levels(name, factor, weights)
            seen = np.flatnonzero(sizes)
            effects = sum_by_level(factor, weights * np.nan_to_num(y))[seen] / sizes[seen]
            effects = _fit_log_odds(effects, sizes[seen]) if is_binary else effects
            cut = int(len(seen) * _TRIM)
            effects = np.append(effects, np.sort(effects)[cut : len(seen) - cut].mean())
            levels = tuple(factor.levels[code] for code in seen)
            changes.append(in_place(name, partial(_encode, levels, effects)))
            coded[name] = [*levels, "..new"]
            values += effects.tolist()
        return LearnedStep(names, changes, tidy={**tidy_by_term("level", coded), "value": values})

    def _read_outcome(self, names: tuple[str, ...], data: TrainingRows) -> tuple[Floats, bool]:
        """Give the outcome's numbers, or 1 for its event; and say which."""
        picked = self.outcome.pick(data.columns, data.roles)
        if len(picked) != 1 or picked[0] in names:
            refuse("outcome", "one column, which is not among those to encode", picked)
        [column] = read_values(picked, data.columns).values()
        if not column.is_nominal:
            return column.values, column.kind == "logical"
        if len(column.levels) != 2:
            raise DataError(
                f"The outcome must hold numbers or 2 classes, but `{picked[0]}` has "
                f"{count_noun(len(column.levels), 'level')}. Use step_dummy() instead."
            )
        return np.where(column.values < 0, np.nan, column.values == 0), True


@public
def step_lencode_glm(
    self: "Recipe",
    *selectors: Selection,
    outcome: "Selection | None" = None,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Replace each level by the outcome's training mean in it, or the log-odds of the event.

    New and missing levels get the levels' mean, trimmed by a tenth at each end. Levels with few
    rows overfit: pool them with `step_other` first.

    Parameters
    ----------
    outcome
        A column of numbers or of two classes; by default, the recipe's outcome.

    Examples
    --------
    >>> data = pd.DataFrame({"g": ["a", "a", "b"], "y": [1, 3, 8]})
    >>> recipe("y ~ g", data).step_lencode_glm("g", outcome="y").prep().juice().g.tolist()
    [2.0, 2.0, 8.0]
    """
    return add_built_in(EffectEncoding, **locals())
