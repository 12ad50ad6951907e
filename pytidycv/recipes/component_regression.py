"""The usual recipe of component regression, run on one array rather than column by column.

That recipe has only numbers, perhaps `step_normalize`, and then components, of every predictor.
With a hundred short columns, handling each costs more than the decomposition does.
"""

from collections.abc import Sequence

from pytidycv.core.arrays import Ints
from pytidycv.core.design import Design
from pytidycv.core.errors import PytidycvError
from pytidycv.core.matrix import Matrix
from pytidycv.core.table import Table
from pytidycv.recipes.inputs import short_finite_block
from pytidycv.recipes.selection import Roles
from pytidycv.recipes.statistics import block_moments
from pytidycv.recipes.step import Step, TrainingRows, blame_step
from pytidycv.recipes.steps.components import Components
from pytidycv.recipes.steps.scaling import Normalize


def make_component_designs(
    earlier: Sequence[Step],
    family: Sequence[Components],
    roles: Roles,
    table: Table,
    rows: tuple[Ints, Ints],
) -> tuple[Design, Design, list[int]] | None:
    """Do `Preprocessor.learn_leading`, or decline if the recipe or data is unusual.

    `family` is each candidate's last step, and `rows` the training and the held-out rows.
    """
    step = family[0].widen(family)
    if step.keep_original_cols or step.role != "predictor" or step.skip:
        return None
    if any(each.skip or not isinstance(each, Normalize) for each in earlier):
        return None
    columns = table.read(roles)
    names = [name for name, role in roles.items() if role == "predictor"]
    outcomes = [name for name, role in roles.items() if role == "outcome"]
    if len(outcomes) != 1 or step.may_clash(roles):
        return None
    used = [columns[name] for name in (*names, *outcomes)]
    if not all(x.is_numeric for x in used) or (whole := short_finite_block(used)) is None:
        return None
    x, new = (whole[:-1].take(each, axis=1) for each in rows)
    y, truth = (used[-1].take(each) for each in rows)
    try:
        if any(each.selectors.pick(columns, roles) != names for each in (*earlier, step)):
            return None
        with blame_step(step):
            for _ in earlier:
                means, sds = block_moments(x)
                if not sds.all():
                    return None
                x, new = ((each - means[:, None]) / sds[:, None] for each in (x, new))
            data = TrainingRows({outcomes[0]: y}, roles, len(y), None, None)
            widest = step.learn_from(tuple(names), x.copy(), data)
    except PytidycvError:
        return None
    projection, components = step.projection(widest), widest.changes[0].writes
    training, held_out = (
        Design(
            Matrix(((projection.project(block),),), len(own)),
            components,
            outcome=own,
            outcome_name=outcomes[0],
        )
        for block, own in ((x, y), (new, truth))
    )
    return training, held_out, [len(each.name_components(widest)) for each in family]
