"""A recipe as tables and as text."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pytidycv.core.checks import check_choice, check_whole, public, refuse
from pytidycv.core.display import LINE_WIDTH, format_title, printable
from pytidycv.core.wording import count_noun, list_items
from pytidycv.recipes.selection import types_of
from pytidycv.recipes.step import LearnedStep, Step
from pytidycv.recipes.training import LearnedRecipe

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe


def _list_steps(recipe: "Recipe") -> list[tuple[Step, LearnedStep | None]]:
    applied = recipe._trained.steps if recipe._trained else ()
    untrained = recipe._steps[len(applied) :]
    return [*((x.step, x.learned) for x in applied), *((step, None) for step in untrained)]


@public
def tidy(
    self: "Recipe", number: int | None = None, id: str | None = None, *, type: str = "coef"
) -> pd.DataFrame:
    """List the steps, or give what one of them learned.

    Parameters
    ----------
    number
        The step's number in the list of steps, which counts from 1.
    id
        The step's id, instead of its number.
    type
        For `step_pca`: "coef" for the loadings, or "variance".

    Examples
    --------
    >>> rec = recipe("mpg ~ weight", load_dataset("Auto")).step_normalize("weight").prep()
    >>> list(rec.tidy().type)
    ['normalize']
    >>> rec.tidy(number=1).value.round().tolist()
    [2978.0, 849.0]
    """
    steps = _list_steps(self)
    if number is None and id is None:
        rows = [
            (number, "step", step.name, learned is not None, step.skip, step.id)
            for number, (step, learned) in enumerate(steps, 1)
        ]
        return pd.DataFrame(rows, columns=["number", "operation", "type", "trained", "skip", "id"])
    if not steps:
        refuse("number" if id is None else "id", "left out: the recipe has no steps", id or number)
    if id is not None:
        if number is not None:
            refuse("number", "left out when `id` is given", number)
        ids = [str(step.id) for step, _ in steps]
        number = ids.index(check_choice("id", id, ids)) + 1
    step, learned = steps[check_whole("number", number, 1, len(steps)) - 1]
    check_choice("type", type, step.tidy_types)
    terms = step.terms() if learned is None else learned.columns
    found: dict[str, Any] = {"terms": terms, **step.settings(terms)}
    if learned is not None:
        found |= step.report(learned, type)
    names = step.tidy_columns or tuple(found)
    names = names if "terms" in names else ("terms", *names)
    # A Series would be matched by its own index.
    values = (found.get(name, np.nan) for name in names)
    columns = {
        name: x.tolist() if isinstance(x, pd.Series) else x
        for name, x in zip(names, values, strict=True)
    }
    return pd.DataFrame({**columns, "id": step.id}, index=pd.RangeIndex(len(found["terms"])))


@public
def summary(self: "Recipe", original: bool = False) -> pd.DataFrame:
    """List the columns, with their types, roles and sources.

    Parameters
    ----------
    original
        Whether to list what a trained recipe takes, rather than what it gives.

    Examples
    --------
    >>> list(recipe("mpg ~ weight", load_dataset("Auto")).step_poly("weight").prep().summary().role)
    ['outcome', 'predictor', 'predictor']
    """
    columns, roles = self._columns, self._roles
    if self._trained is not None and not original:
        columns, roles = self._trained.outputs, self._trained.roles
    rows = [
        (
            name,
            list(types_of(column)),
            roles[name],
            "original" if name in self._roles else "derived",
        )
        for name, column in columns.items()
    ]
    return pd.DataFrame(rows, columns=["variable", "type", "role", "source"])


def describe_training(trained: LearnedRecipe, n_earlier: int, with_changes: bool) -> str:
    """Report on each step of a training, of which the first few were trained before."""
    lines, names = [], set(trained.inputs)
    for number, applied in enumerate(trained.steps, 1):
        state = "was trained already" if number <= n_earlier else "trained"
        lines.append(f"{number}. {applied.step.call} {state}")
        added = [x for change in applied.learned.changes for x in change.writes if x not in names]
        names = names.union(added).difference(applied.learned.drops)
        if with_changes:
            changes = {"added": added, "removed": applied.learned.drops}
            lines += [
                f"   {verb} {len(x):,}: {list_items(x, '')}" for verb, x in changes.items() if x
            ]
    return "\n".join(lines)


def _step_line(step: Step, learned: LearnedStep | None) -> str:
    title, terms = step.heading(learned)
    end = "" if learned is None else " | Trained"
    return f"• {title}: {_list_within(terms, LINE_WIDTH - len(title) - len(end) - 4)}{end}"


def _list_within(terms: Sequence[str], width: int) -> str:
    most = min(len(terms), width)
    while most > 1 and len(list_items(terms, "", most)) > width:
        most -= 1
    return list_items(terms, "", most) or "<none>"


def describe_recipe(recipe: "Recipe") -> str:
    counts = Counter(role or "undeclared role" for role in recipe._roles.values())
    order = sorted(counts, key=lambda role: (role != "outcome", role != "predictor", role))
    width = max((len(f"{role}: {counts[role]}") for role in order), default=0)
    lines = [format_title("Recipe"), "", "── Inputs", "Number of variables by role"]
    lines += [f"{role}:{counts[role]:>{width - len(role) - 1}}" for role in order]
    if trained := recipe._trained:
        incomplete = "no incomplete rows"
        if trained.n_incomplete:
            incomplete = count_noun(trained.n_incomplete, "incomplete row")
        contents = f"{count_noun(trained.n_rows, 'data point')} and {incomplete}"
        lines += ["", "── Training information", f"Training data contained {contents}."]
    if recipe._steps:
        lines += ["", "── Operations", *(_step_line(*each) for each in _list_steps(recipe))]
    return printable("\n".join(lines))


def outline(self: "Recipe") -> str:
    """Name the steps, for a workflow's printout."""
    heading = count_noun(len(self._steps), "Recipe Step")
    return "\n".join([heading, "", *(f"• {step.call}" for step in self._steps)]).rstrip()
