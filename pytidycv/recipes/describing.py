"""A recipe as tables and as text."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pytidycv.core.checks import check_choice, check_whole, public, refuse
from pytidycv.core.wording import counted, listed
from pytidycv.recipes.selection import types_of
from pytidycv.recipes.step import Learnt, Step
from pytidycv.recipes.training import Trained

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_WIDTH = 80


def _with_learning(recipe: "Recipe") -> list[tuple[Step, Learnt | None]]:
    stages = recipe.trained.stages if recipe.trained else ()
    untrained = recipe.steps[len(stages) :]
    return [*((x.step, x.learnt) for x in stages), *((step, None) for step in untrained)]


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
    steps = _with_learning(self)
    if number is None and id is None:
        rows = [
            (number, "step", step.name, learnt is not None, step.skip, step.id)
            for number, (step, learnt) in enumerate(steps, 1)
        ]
        return pd.DataFrame(rows, columns=["number", "operation", "type", "trained", "skip", "id"])
    if not steps:
        refuse("number" if id is None else "id", "left out: the recipe has no steps", id or number)
    if id is not None:
        if number is not None:
            refuse("number", "left out when `id` is given", number)
        ids = [str(step.id) for step, _ in steps]
        number = ids.index(check_choice("id", id, ids)) + 1
    step, learnt = steps[check_whole("number", number, 1, len(steps)) - 1]
    check_choice("type", type, ("coef", "variance") if step.name == "pca" else ("coef",))
    found: dict[str, Any] = {"terms": step.terms() if learnt is None else learnt.columns}
    found |= step.settings() | ({} if learnt is None else step.report(learnt, type))
    columns = {name: found.get(name, np.nan) for name in ("terms", *step.reports)}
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
    columns, roles = self.columns, self.roles
    if self.trained is not None and not original:
        columns, roles = self.trained.outputs, self.trained.roles
    rows = [
        (name, list(types_of(column)), roles[name], "original" if name in self.roles else "derived")
        for name, column in columns.items()
    ]
    return pd.DataFrame(rows, columns=["variable", "type", "role", "source"])


def progress(trained: Trained, n_earlier: int, with_changes: bool) -> str:
    """Report on each step of a training, of which the first few were trained before."""
    lines, names = [], set(trained.inputs)
    for number, stage in enumerate(trained.stages, 1):
        state = "was trained already" if number <= n_earlier else "trained"
        lines.append(f"{number}. {stage.step.call} {state}")
        added = [x for change in stage.learnt.changes for x in change.writes if x not in names]
        names = names.union(added).difference(stage.learnt.drops)
        if with_changes:
            changes = {"added": added, "removed": stage.learnt.drops}
            lines += [f"   {verb} {len(x):,}: {listed(x, '')}" for verb, x in changes.items() if x]
    return "\n".join(lines)


def _rule(title: str) -> str:
    return f"── {title} ".ljust(_WIDTH, "─")


def _step_line(step: Step, learnt: Learnt | None) -> str:
    title, terms = step.heading(learnt)
    end = "" if learnt is None else " | Trained"
    return f"• {title}: {_fitted_in(terms, _WIDTH - len(title) - len(end) - 4)}{end}"


def _fitted_in(terms: Sequence[str], width: int) -> str:
    most = min(len(terms), width)
    while most > 1 and len(listed(terms, "", most)) > width:
        most -= 1
    return listed(terms, "", most) or "<none>"


def printed(recipe: "Recipe") -> str:
    counts = Counter(role or "undeclared role" for role in recipe.roles.values())
    order = sorted(counts, key=lambda role: (role != "outcome", role != "predictor", role))
    width = max((len(f"{role}: {counts[role]}") for role in order), default=0)
    lines = [_rule("Recipe"), "", "── Inputs", "Number of variables by role"]
    lines += [f"{role}:{counts[role]:>{width - len(role) - 1}}" for role in order]
    if trained := recipe.trained:
        incomplete = "no incomplete rows"
        if trained.n_incomplete:
            incomplete = counted(trained.n_incomplete, "incomplete row")
        contents = f"{counted(trained.n_rows, 'data point')} and {incomplete}"
        lines += ["", "── Training information", f"Training data contained {contents}."]
    if recipe.steps:
        lines += ["", "── Operations", *(_step_line(*each) for each in _with_learning(recipe))]
    return "\n".join(lines)


def outline(self: "Recipe") -> str:
    """Name the steps, for a workflow's printout."""
    heading = counted(len(self.steps), "Recipe Step")
    return "\n".join([heading, "", *(f"• {step.call}" for step in self.steps)]).rstrip()
