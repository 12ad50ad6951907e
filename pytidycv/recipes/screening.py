"""The checks of a recipe and its data that are made once, before any fit."""

from collections.abc import Collection, Sequence

from pytidycv.core.design import Encoding
from pytidycv.core.screening import screen_columns
from pytidycv.recipes.modelling import refuse_nominal, refuse_outcomes
from pytidycv.recipes.selection import Columns, Roles
from pytidycv.recipes.step import Step

_REMOVAL = 'Leave it out with update_role("{name}", new_role="id")'


def screen_recipe(
    steps: Sequence[Step],
    columns: Columns,
    roles: Roles,
    unnamed: Collection[str],
    encoding: Encoding,
) -> None:
    """Raise what is sure to go wrong, and look for accidents in the columns that reach the model.

    `unnamed` are the predictors that a dot caught.
    """
    if "outcome" not in roles.values():
        refuse_outcomes([])
    touched: set[str] = set()
    replaced: set[str] = set()
    named: set[str] = set()
    for step in steps:
        own = step.original_columns(columns, roles)
        touched.update(own)
        named.update(step.named_columns())
        if step.effect == "replaces":
            replaced.update(own)
    outcomes, predictors = (
        {name: x for name, x in columns.items() if roles[name] == role and name not in replaced}
        for role in ("outcome", "predictor")
    )
    screen_columns(outcomes, predictors, set(unnamed) - named, _REMOVAL)
    refuse_nominal([x for x in predictors if columns[x].is_nominal and x not in touched], encoding)
