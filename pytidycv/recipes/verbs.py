"""What is done to a recipe: giving roles, training it, and applying it."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Literal, overload

import pandas as pd
from attrs import evolve

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_choice, check_flag, check_type, public, refuse
from pytidycv.core.conversion import without_string_views
from pytidycv.core.errors import ArgumentError, DataError, warn
from pytidycv.core.matrix import Matrix
from pytidycv.core.random import stream_for
from pytidycv.core.table import Data, Table, as_frame, lazy_copy, snapshot
from pytidycv.core.tuning import read_candidate
from pytidycv.core.wording import list_items
from pytidycv.recipes.describing import describe_training
from pytidycv.recipes.replaying import Replayer, require_columns
from pytidycv.recipes.selection import Selection, SelectorList
from pytidycv.recipes.step import Step
from pytidycv.recipes.training import ProcessedRows, RecipeLearner

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

# A larger table is left to pandas, which copies it when either is changed.
_COPIED_CELLS = 2**22


def check_recipe(argument: str, value: "Recipe") -> "Recipe":
    from pytidycv.recipes.recipe import Recipe

    return check_type(argument, value, Recipe, 'a recipe, such as recipe("y ~ .", data)')


def copy_columns(frame: pd.DataFrame, names: Collection[str]) -> pd.DataFrame:
    """Copy the columns that a recipe uses, and no others, to be kept."""
    Table.of(frame).select(names)
    used = [
        position for position, label in enumerate(frame.columns.tolist()) if str(label) in names
    ]
    kept = frame if len(used) == frame.shape[1] else frame.take(used, axis=1)
    return snapshot(kept) if kept.size <= _COPIED_CELLS else lazy_copy(without_string_views(kept))


@public
def add_step(rec: "Recipe", object: Step) -> "Recipe":
    """Add a step of your own, made from a subclass of `Step`. The `step_` methods call this too.

    Examples
    --------
    >>> class Doubled(Step):
    ...     def learn(self, names, data):
    ...         return LearnedStep(names, [Change.of_frame(names, names, lambda rows: 2 * rows)])
    >>> rec = recipe("mpg ~ weight", load_dataset("Auto")).add_step(Doubled("weight"))
    >>> rec.tidy().type.tolist()
    ['doubled']
    """
    steps = check_recipe("rec", rec)._steps
    check_type("object", object, Step, "a step: a subclass of Step, called with its columns")  # type: ignore[type-abstract]
    if any(object.id == earlier.id for earlier in steps):
        refuse("id", "different for each step", object.id)
    return evolve(rec, steps=(*steps, object.draw_defaults()))


@public
def update_role(
    recipe: "Recipe",
    *selectors: Selection,
    new_role: str = "predictor",
    old_role: str | None = None,
) -> "Recipe":
    """Give some of the original columns another role.

    A model sees only the roles "predictor" and "outcome". Any other, such as "id", keeps a
    column in the data and out of the model.

    Parameters
    ----------
    old_role
        Change only those of the selected columns that have this role.

    Examples
    --------
    >>> rec = recipe("mpg ~ year + name", load_dataset("Auto")).update_role("name", new_role="id")
    >>> list(rec.summary().role)
    ['predictor', 'id', 'outcome']
    """
    roles = check_recipe("recipe", recipe)._roles
    check_type("new_role", new_role, str, "a string")
    if old_role is not None:
        check_choice("old_role", old_role, {role: None for role in roles.values() if role})
    selection = SelectorList.of(*selectors)
    names = selection.pick(recipe._columns, roles)
    if not names:
        warn("update_role() selected no columns.")
    changed = {name: new_role for name in names if old_role in (None, roles[name])}
    # A role that is given by name is meant.
    unnamed = recipe._unnamed.difference(selection.names())
    return evolve(recipe, roles={**roles, **changed}, unnamed=unnamed, trained=None, retained=None)


@public
def prep(
    x: "Recipe",
    training: Data = None,
    fresh: bool = False,
    verbose: bool = False,
    retain: bool = True,
    log_changes: bool = False,
) -> "Recipe":
    """Train the steps of a recipe. A workflow does this itself, on each resample's own rows.

    Parameters
    ----------
    training
        The rows to learn from; by default, the data that the recipe was made with.
    fresh
        Whether to train again the steps that are trained already.
    verbose
        Whether to print a line for each step.
    retain
        Whether to keep the processed training rows, for `bake(new_data=None)`.
    log_changes
        Whether to print, too, the columns that each step adds and removes.

    Examples
    --------
    >>> rec = recipe("mpg ~ weight", load_dataset("Auto")).step_center("weight")
    >>> rec.prep().tidy(1).value.round(1).tolist()
    [2977.6]
    """
    check_recipe("x", x)._refuse_tuning()
    verbose, log_changes = check_flag("verbose", verbose), check_flag("log_changes", log_changes)
    earlier = None if check_flag("fresh", fresh) else x._trained
    n_earlier = len(earlier.steps) if earlier else 0
    if n_earlier and training is not None:
        warn(
            "The recipe is trained already, so `training` is not used. To learn from it anew, "
            "pass fresh=True."
        )
    if n_earlier and n_earlier == len(x._steps):
        return x
    frame = x._data
    if not n_earlier and training is not None:
        frame = copy_columns(as_frame(training, "training"), x._roles)
    if frame is None:
        raise ArgumentError(
            "This recipe kept no rows to learn from, as it comes from a fit or from "
            "prep(retain=False). Pass them: prep(training=data, fresh=True)."
        )
    if n_earlier and x._retained:
        learner = x._retained.fork()
        learner.stream = stream_for(None)
    else:
        learner = RecipeLearner(Table.of(frame), x._roles, None, stream_for(None))
    learner = learner.run(x._steps[n_earlier:], postpone=True)
    learner.stream = None
    trained = learner.finish()[0]
    if verbose or log_changes:
        print(describe_training(trained, n_earlier, log_changes))
    if not check_flag("retain", retain):
        return evolve(x, trained=trained, retained=None, data=None)
    if 2 * len(learner.columns) < len(learner.inputs):
        # The few columns that are left must not keep in memory the array that all were scaled in.
        learner.columns = {k: evolve(v, values=v.values.copy()) for k, v in learner.columns.items()}
    return evolve(x, trained=trained, retained=learner, data=frame)


@overload
def bake(
    object: "Recipe", new_data: Data, *selectors: Selection, composition: Literal["matrix"]
) -> Floats: ...
@overload
def bake(
    object: "Recipe", new_data: Data, *selectors: Selection, composition: str = ...
) -> pd.DataFrame: ...
@public
def bake(
    object: "Recipe", new_data: Data, *selectors: Selection, composition: str = "tibble"
) -> Any:
    """Apply a trained recipe to rows. The result keeps their index.

    Parameters
    ----------
    new_data
        The rows, which need not have the outcome. Steps with `skip=True` are passed over.
        None gives the training rows, with every step applied.
    selectors
        The columns to return; by default, all.
    composition
        "tibble" or "data.frame" for a DataFrame, "matrix" for a numpy array.

    Examples
    --------
    >>> rec = recipe("mpg ~ weight", load_dataset("Auto")).step_range("weight").prep()
    >>> rec.bake(pd.DataFrame({"weight": [1613, 5140]})).weight.tolist()
    [0.0, 1.0]
    """
    trained = check_recipe("object", object)._fully_trained()
    check_choice("composition", composition, ("tibble", "data.frame", "matrix"))
    if new_data is not None:
        frame = as_frame(new_data, "new_data", allow_empty=True)
        table = Table.of(frame)
        require_columns(trained, table, outcome=False)
        given = [name for name in trained.inputs if name in table]
        processed = Replayer(trained.inputs, table, given).bake(trained)
    elif object._retained is not None and object._data is not None:
        frame, processed = object._data, object._retained.fork().finish()[1]
    else:
        raise ArgumentError(
            "This recipe kept no training rows, as it comes from a fit or from "
            "prep(retain=False). Pass the rows as `new_data`."
        )
    roles = {name: trained.roles.get(name, object._roles.get(name)) for name in processed.columns}
    names = SelectorList.of(*selectors).pick(processed.columns, roles) if selectors else list(roles)
    if composition == "matrix":
        return _as_matrix(processed, names)
    index = frame.index if processed.rows is None else frame.index[processed.rows]
    # These are the rows of an array that was made just now. A few must not keep it all in memory.
    scaled = {name for change in trained.last_scaling for name in change.writes}
    fresh = scaled if scaled.intersection(processed.columns).issubset(names) else ()
    columns = {name: processed.columns[name] for name in names}
    arrays = {name: x.values if name in fresh else x.to_array() for name, x in columns.items()}
    return pd.DataFrame(arrays, index, copy=False)


def _as_matrix(processed: ProcessedRows, names: list[str]) -> Floats:
    if others := [name for name in names if not processed.columns[name].is_numeric]:
        raise DataError(
            f"A matrix can hold only numbers, but other values are in {list_items(others)}. "
            "Convert them with step_dummy(), or ask bake() only for all_numeric()."
        )
    columns = [processed.columns[name].values for name in names]
    return Matrix.of_columns(columns, processed.n_rows).dense()


@public
def juice(object: "Recipe", *selectors: Selection) -> pd.DataFrame:
    """Give the processed training rows: the older spelling of `bake(new_data=None)`.

    Examples
    --------
    >>> recipe("mpg ~ weight", load_dataset("Auto")).step_poly("weight").prep().juice().shape
    (392, 3)
    """
    return bake(object, None, *selectors)


@public
def finalize_recipe(x: "Recipe", parameters: Any) -> "Recipe":
    """Put chosen values, as `select_best` gives, in place of a recipe's `tune()` marks.

    Examples
    --------
    >>> steps = recipe("mpg ~ weight", data=load_dataset("Auto")).step_poly("weight", degree=tune())
    >>> finalize_recipe(steps, {"degree": 3}).prep().bake(None).shape
    (392, 4)
    """
    ids = [tunable.id for tunable in check_recipe("x", x).tunables()]
    return x.finalize_marks(read_candidate(parameters, ids))
