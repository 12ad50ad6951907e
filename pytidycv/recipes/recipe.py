"""A recipe: the roles of some columns, and the steps that prepare them for a model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import pandas as pd
from attrs import evolve, field, frozen

from pytidycv.core.absent import PublicObject
from pytidycv.core.arrays import Ints
from pytidycv.core.checks import as_tuple, check_type, public, refuse
from pytidycv.core.design import (
    Design,
    Designs,
    Encoding,
    Invariance,
    LearnedPreprocessor,
    Preprocessor,
)
from pytidycv.core.errors import ArgumentError
from pytidycv.core.stream import Stream
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.core.tuning import Tunable
from pytidycv.core.wording import list_items
from pytidycv.dials import extract_parameter_set_dials
from pytidycv.recipes import describing, modelling, verbs
from pytidycv.recipes.candidates import CandidateWork
from pytidycv.recipes.inputs import type_of
from pytidycv.recipes.invariance import find_invariance
from pytidycv.recipes.replaying import Replayer, require_columns
from pytidycv.recipes.screening import screen_recipe
from pytidycv.recipes.selection import Columns, Roles
from pytidycv.recipes.step import Step
from pytidycv.recipes.steps import (
    balancing,
    bases,
    cut,
    dates,
    dummy,
    filters,
    impute,
    impute_knn,
    impute_linear,
    interact,
    lencode,
    levels,
    missing,
    mutate,
    pca,
    pls,
    powers,
    scaling,
    splines,
    transformer,
    transforms,
)
from pytidycv.recipes.terms import read_formula_roles
from pytidycv.recipes.training import LearnedRecipe, RecipeLearner


@frozen(eq=False, repr=False)
class Recipe(Preprocessor, PublicObject):
    """Preprocessing that is learned from training rows. Make one with `recipe`.

    Each `step_` method returns a new recipe. Steps take the columns to work on, as names and
    selectors, and then these arguments by name:

    - `skip`: whether to apply the step to the training rows only.
    - `id`: its name in `tidy`. By default one is drawn from R's random stream, as in R.
    - `role`, in steps that add columns: the role of those.
    - `keep_original_cols`, in steps that replace columns: whether to keep them too.

    Examples
    --------
    >>> rec = recipe("Sales ~ ShelveLoc", load_dataset("Carseats")).step_dummy("ShelveLoc")
    >>> list(rec.prep().bake(new_data=None))
    ['Sales', 'ShelveLoc_Good', 'ShelveLoc_Medium']
    """

    kind: ClassVar[str] = "recipe"

    _roles: Roles
    # The types of the original columns.
    _columns: Columns
    # The rows that `prep` learns from by default. A recipe inside a fit has none.
    _data: pd.DataFrame | None
    # The columns that the user did not write out, but a dot caught.
    _unnamed: frozenset[str] = frozenset()
    _steps: tuple[Step, ...] = ()
    _trained: LearnedRecipe | None = None
    # `_data` after the trained steps.
    _retained: RecipeLearner | None = None
    # How the model that it was trained for takes its predictors.
    _encoding: Encoding = field(factory=Encoding)

    add_step = verbs.add_step
    update_role = verbs.update_role
    prep = verbs.prep
    bake = verbs.bake
    juice = verbs.juice
    finalize_recipe = verbs.finalize_recipe
    tidy = describing.tidy
    summary = describing.summary
    outline = describing.outline
    extract_parameter_set_dials = extract_parameter_set_dials

    step_BoxCox = powers.step_BoxCox
    step_bs = splines.step_bs
    step_center = scaling.step_center
    step_corr = filters.step_corr
    step_cut = cut.step_cut
    step_date = dates.step_date
    step_discretize = cut.step_discretize
    step_downsample = balancing.step_downsample
    step_dummy = dummy.step_dummy
    step_filter_missing = filters.step_filter_missing
    step_holiday = dates.step_holiday
    step_impute_knn = impute_knn.step_impute_knn
    step_impute_linear = impute_linear.step_impute_linear
    step_impute_mean = impute.step_impute_mean
    step_impute_median = impute.step_impute_median
    step_impute_mode = impute.step_impute_mode
    step_indicate_na = missing.step_indicate_na
    step_interact = interact.step_interact
    step_lencode_glm = lencode.step_lencode_glm
    step_lincomb = filters.step_lincomb
    step_log = transforms.step_log
    step_mutate = mutate.step_mutate
    step_naomit = missing.step_naomit
    step_normalize = scaling.step_normalize
    step_novel = levels.step_novel
    step_ns = splines.step_ns
    step_num2factor = cut.step_num2factor
    step_nzv = filters.step_nzv
    step_orderNorm = powers.step_orderNorm
    step_other = levels.step_other
    step_pca = pca.step_pca
    step_pls = pls.step_pls
    step_poly = bases.step_poly
    step_range = scaling.step_range
    step_relevel = levels.step_relevel
    step_rm = filters.step_rm
    step_scale = scaling.step_scale
    step_sklearn = transformer.step_sklearn
    step_smote = balancing.step_smote
    step_spatialsign = scaling.step_spatialsign
    step_spline_b = splines.step_spline_b
    step_spline_natural = splines.step_spline_natural
    step_sqrt = transforms.step_sqrt
    step_unknown = levels.step_unknown
    step_upsample = balancing.step_upsample
    step_YeoJohnson = powers.step_YeoJohnson
    step_zv = filters.step_zv

    def __repr__(self) -> str:
        return describing.describe_recipe(self)

    _internal = (*vars(Preprocessor), *vars(LearnedPreprocessor))

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        return tuple(name for name, role in self._roles.items() if role == "outcome")

    def check(self, table: Table, encoding: Encoding) -> tuple[str, ...]:
        roles = modelling.drop_weights(self._roles, encoding)
        screen_recipe(self._steps, table.read(roles), roles, self._unnamed, encoding)
        return (*roles, encoding.weights.column) if encoding.weights else tuple(roles)

    def invariance(self, table: Table, encoding: Encoding) -> Invariance:
        return find_invariance(self._steps, self._roles, table, encoding)

    def learn(
        self, table: Table, encoding: Encoding, stream: Stream | None = None
    ) -> tuple["Recipe", Design]:
        self._refuse_tuning()
        learner = modelling.start_learning(self._roles, table, encoding, stream).run(self._steps)
        trained, design = modelling.make_training_design(learner, encoding)
        return self._with_training(trained, encoding), design

    def replay(self, table: Table, *, outcome: bool) -> Design:
        trained = self._fully_trained()
        needed = require_columns(trained, table, outcome=outcome)
        replayer = Replayer(trained.inputs, table, needed).run(trained.steps, outcome)
        return modelling.make_replayed_design(trained, replayer, self._encoding, outcome)

    def tunables(self) -> tuple[Tunable, ...]:
        return tuple(each for step in self._steps for each in step.tunables)

    def finalize_marks(self, values: Mapping[str, Any]) -> "Recipe":
        return evolve(self, steps=tuple(step.finalize_marks(values) for step in self._steps))

    def drop_data(self) -> "Recipe":
        return Recipe(self._roles, self._columns, None, self._unnamed, self._steps)

    def learn_each(
        self, candidates: Sequence["Recipe"], training: Table, held_out: Table, encoding: Encoding
    ) -> Iterator[Callable[[], Designs]]:
        steps = [candidate._steps for candidate in candidates]
        work = CandidateWork(self._steps, steps, self._roles, training, held_out, encoding)

        def learn(position: int) -> Designs:
            trained, design, replayed = work.make_designs(position)
            return candidates[position]._with_training(trained, encoding), design, replayed

        return (partial(learn, position) for position in range(len(candidates)))

    def learn_leading(
        self,
        candidates: Sequence["Recipe"],
        table: Table,
        rows: tuple[Ints, Ints],
        encoding: Encoding,
    ) -> tuple[Design, Design, list[int]] | None:
        steps, training, held_out = [each._steps for each in candidates], *map(table.take, rows)
        work = CandidateWork(self._steps, steps, self._roles, training, held_out, encoding)
        return work.make_leading_designs(table, rows)

    def _with_training(self, trained: LearnedRecipe, encoding: Encoding) -> "Recipe":
        roles = modelling.drop_weights(self._roles, encoding)
        return Recipe(
            roles, trained.inputs, None, self._unnamed, self._steps, trained, None, encoding
        )

    def _refuse_tuning(self) -> None:
        if open_ids := [each.id for each in self.tunables()]:
            raise ArgumentError(
                f"The recipe cannot be trained while {list_items(open_ids)} is marked with tune(). "
                "Give a value, or choose one with tune_grid() and finalize_workflow()."
            )

    def _fully_trained(self) -> LearnedRecipe:
        if self._trained is None or len(self._trained.steps) < len(self._steps):
            raise ArgumentError("The recipe has steps that are not trained. Call prep() first.")
        return self._trained


@public
def recipe(
    formula: Any = None,
    data: Data = None,
    *,
    vars: Sequence[str] | None = None,
    roles: Sequence[str] | None = None,
) -> Recipe:
    """Start a recipe, by saying which columns are outcomes and which are predictors.

    Parameters
    ----------
    formula
        Column names joined by `+`, or `.` for all the others, as in "y ~ .". As in R, the data
        may come first; without a formula its columns have no roles until `update_role`.
    data
        A table with those columns. `prep` learns from it unless given other rows.
    vars, roles
        Instead of a formula: the columns to use, and the role of each.

    Examples
    --------
    >>> rec = recipe("mpg ~ weight + year", data=load_dataset("Auto"))
    >>> list(rec.step_normalize(all_predictors()).prep().bake(new_data=None))
    ['weight', 'year', 'mpg']
    """
    if not isinstance(formula, str | None) and isinstance(data, str | None):
        formula, data = data, formula
    frame = as_frame(data)
    table = Table.of(frame)
    if formula is None:
        given = _read_roles(table, vars, roles)
        unnamed = frozenset(given if vars is None else ())
    elif vars is not None or roles is not None:
        refuse("formula", "left out when `vars` or `roles` is given", formula)
    else:
        check_type("formula", formula, str, 'a string, such as "y ~ ."')
        given, unnamed = read_formula_roles(formula, table.names)
    types = {name: type_of(column) for name, column in table.read(given).items()}
    return Recipe(given, types, verbs.copy_columns(frame, given), unnamed)


def _read_roles(table: Table, vars: Sequence[str] | None, roles: Sequence[str] | None) -> Roles:
    names = table.names if vars is None else as_tuple(vars)
    for name in names:
        table.column_for("vars", name)
    if roles is None:
        return dict.fromkeys(names)
    given = as_tuple(roles)
    if len(given) != len(names) or not all(isinstance(role, str | None) for role in given):
        refuse("roles", f"a list with a role for each of the {len(names):,} columns", roles)
    return dict(zip(names, given, strict=True))
