"""A workflow: a preprocessor and a model, to be fitted together."""

import inspect
from typing import Any

from attrs import evolve, frozen

from pytidycv.core.absent import PublicObject
from pytidycv.core.checks import check_type, public, refuse
from pytidycv.core.design import CaseWeights, Preprocessor
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.tuning import read_candidate
from pytidycv.dials import extract_parameter_dials, extract_parameter_set_dials
from pytidycv.evaluation.int_cv import int_cv
from pytidycv.evaluation.nested import tune_nested
from pytidycv.evaluation.resample import fit_resamples, last_fit, tune_grid
from pytidycv.fitting.fit import fit
from pytidycv.fitting.model_fit import WorkflowFit, extract_recipe, extract_spec_parsnip
from pytidycv.fitting.model_formula import split_model_formula, with_model_formula
from pytidycv.fitting.plan import Plan, Spec, WorkflowBase, as_preprocessor
from pytidycv.fitting.printing import describe_workflow
from pytidycv.fitting.tailor import Tailor, check_tailor
from pytidycv.fitting.variables import Variables
from pytidycv.formula.formula import Formula, FormulaLike, as_formula
from pytidycv.models.spec import ModelSpec
from pytidycv.recipes import Recipe
from pytidycv.recipes.selection import Selection
from pytidycv.search import tune_bayes, tune_race_anova, tune_sim_anneal

_PART_NAMES = {"spec": "model", "weights": "case_weights", "postprocessor": "tailor"}


@public
def workflow(
    preprocessor: FormulaLike | Preprocessor | None = None,
    spec: ModelSpec | None = None,
    postprocessor: Tailor | None = None,
) -> "Workflow":
    """Bundle a formula or a recipe with a model, and perhaps a `tailor`. Each may be added later.

    Examples
    --------
    >>> at_once = workflow("mpg ~ weight", linear_reg())
    >>> by_steps = workflow().add_model(linear_reg()).add_formula("mpg ~ weight")
    """
    if isinstance(preprocessor, ModelSpec):
        advice = "The model comes second: workflow(formula, spec)."
        refuse("preprocessor", "a formula or a recipe", preprocessor, advice)
    return Workflow(
        None if preprocessor is None else as_preprocessor(preprocessor, "preprocessor"),
        None if spec is None else _check_spec(spec),
        None if postprocessor is None else check_tailor("postprocessor", postprocessor),
    )


def as_workflow(plan: Plan) -> "Workflow":
    preprocessor, formula = split_model_formula(plan.preprocessor)
    return Workflow(preprocessor, plan.spec, plan.postprocessor, plan.weights, formula)


def _check_workflow(x: Any) -> "Workflow":
    if isinstance(x, WorkflowFit):
        return as_workflow(x.plan())
    return check_type("x", x, Workflow, "a workflow: start with workflow()")


def _check_spec(spec: object) -> ModelSpec:
    return check_type("spec", spec, ModelSpec, "a model such as linear_reg()")


def _name_part(x: "Workflow", slot: str) -> str | None:
    """Name what a slot holds."""
    if slot == "preprocessor":
        return None if x.preprocessor is None else x.preprocessor.kind
    return getattr(x, slot) and _PART_NAMES[slot]


def _add_part(x: Any, slot: str, value: Any) -> "Workflow":
    if held := _name_part(_check_workflow(x), slot):
        raise ArgumentError(
            f"The workflow has its {held} already. Use update_{held}(), or remove_{held}() first."
        )
    return evolve(_check_workflow(x), **{slot: value})


def _remove_part(x: Any, slot: str, part: str) -> "Workflow":
    if _name_part(_check_workflow(x), slot) != part:
        warn(f"The workflow has no {part} to remove.")
        return _check_workflow(x)
    return evolve(_check_workflow(x), **{slot: None})


@public
def add_model(x: "Workflow", spec: ModelSpec, *, formula: FormulaLike | None = None) -> "Workflow":
    """Add a model specification to a workflow.

    `formula` is the model's own, over the columns that the preprocessor gives. It is how special
    terms, such as the `s(x)` of `gen_additive_mod`, reach a model.

    Examples
    --------
    >>> started = workflow().add_model(linear_reg())
    """
    added = _add_part(x, "spec", _check_spec(spec))
    return evolve(added, model_formula=None if formula is None else as_formula(formula))


@public
def update_model(
    x: "Workflow", spec: ModelSpec, *, formula: FormulaLike | None = None
) -> "Workflow":
    """Replace a workflow's model, and its model formula.

    Examples
    --------
    >>> started = workflow().add_model(linear_reg())
    >>> changed = started.update_model(linear_reg(engine="glm"))
    """
    return add_model(remove_model(x), spec, formula=formula)


@public
def remove_model(x: "Workflow") -> "Workflow":
    """Take a workflow's model out.

    Examples
    --------
    >>> empty = workflow().add_model(linear_reg()).remove_model()
    """
    return evolve(_remove_part(x, "spec", "model"), model_formula=None)


@public
def add_formula(x: "Workflow", formula: FormulaLike) -> "Workflow":
    """Add a formula to a workflow.

    Examples
    --------
    >>> started = workflow().add_formula("mpg ~ weight")
    """
    return _add_part(x, "preprocessor", as_formula(formula))


@public
def update_formula(x: "Workflow", formula: FormulaLike) -> "Workflow":
    """Replace a workflow's formula.

    Examples
    --------
    >>> started = workflow().add_formula("mpg ~ weight")
    >>> changed = started.update_formula("mpg ~ year")
    """
    return add_formula(remove_formula(x), formula)


@public
def remove_formula(x: "Workflow") -> "Workflow":
    """Take a workflow's formula out.

    Examples
    --------
    >>> empty = workflow().add_formula("mpg ~ weight").remove_formula()
    """
    return _remove_part(x, "preprocessor", "formula")


@public
def add_recipe(x: "Workflow", recipe: Preprocessor) -> "Workflow":
    """Add a recipe to a workflow.

    Examples
    --------
    >>> steps = recipe("mpg ~ weight", data=load_dataset("Auto"))
    >>> started = workflow().add_recipe(steps)
    """
    if not isinstance(recipe, Recipe):
        refuse("recipe", "a recipe", recipe, "For a formula, use add_formula().")
    return _add_part(x, "preprocessor", recipe)


@public
def update_recipe(x: "Workflow", recipe: Preprocessor) -> "Workflow":
    """Replace a workflow's recipe.

    Examples
    --------
    >>> steps = recipe("mpg ~ weight", data=load_dataset("Auto"))
    >>> started = workflow().add_recipe(steps)
    >>> changed = started.update_recipe(steps.step_log("weight"))
    """
    return add_recipe(remove_recipe(x), recipe)


@public
def remove_recipe(x: "Workflow") -> "Workflow":
    """Take a workflow's recipe out.

    Examples
    --------
    >>> steps = recipe("mpg ~ weight", data=load_dataset("Auto"))
    >>> empty = workflow().add_recipe(steps).remove_recipe()
    """
    return _remove_part(x, "preprocessor", "recipe")


@public
def workflow_variables(outcomes: Selection, predictors: Selection) -> Variables:
    """Choose columns as `add_variables` does, to pass to `workflow` or `workflow_set`.

    Examples
    --------
    >>> flow = workflow(workflow_variables("mpg", ["weight", "year"]), linear_reg())
    """
    return Variables.of(outcomes, predictors)


@public
def add_variables(
    x: "Workflow",
    outcomes: "Selection | None" = None,
    predictors: "Selection | None" = None,
    *,
    variables: Variables | None = None,
) -> "Workflow":
    """Hand columns to the model as they are, with no formula or recipe.

    Parameters
    ----------
    outcomes
        The outcome's name.
    predictors
        A name, a selector such as `everything()`, or a list of them. The outcome is left out.
    variables
        From `workflow_variables`, in place of those two.

    Examples
    --------
    >>> started = workflow().add_variables("mpg", ["weight", starts_with("y")])
    """
    if variables is None:
        variables = Variables.of(outcomes, predictors)
    elif outcomes is not None or predictors is not None:
        raise ArgumentError("Give either `outcomes` and `predictors`, or `variables`, not both.")
    check_type("variables", variables, Variables, "made by workflow_variables()")
    return _add_part(x, "preprocessor", variables)


@public
def update_variables(
    x: "Workflow",
    outcomes: "Selection | None" = None,
    predictors: "Selection | None" = None,
    *,
    variables: Variables | None = None,
) -> "Workflow":
    """Replace a workflow's variables.

    Examples
    --------
    >>> changed = workflow().add_variables("mpg", "weight").update_variables("mpg", "year")
    """
    return add_variables(remove_variables(x), outcomes, predictors, variables=variables)


@public
def remove_variables(x: "Workflow") -> "Workflow":
    """Take a workflow's variables out.

    Examples
    --------
    >>> empty = workflow().add_variables("mpg", "weight").remove_variables()
    """
    return _remove_part(x, "preprocessor", "variables")


@public
def add_tailor(x: "Workflow", tailor: Tailor) -> "Workflow":
    """Add a postprocessor, such as a class threshold, to a workflow.

    Examples
    --------
    >>> started = workflow().add_tailor(tailor().adjust_probability_threshold(tune()))
    """
    return _add_part(x, "postprocessor", check_tailor("tailor", tailor))


@public
def update_tailor(x: "Workflow", tailor: Tailor) -> "Workflow":
    """Replace a workflow's postprocessor.

    Examples
    --------
    >>> changed = workflow().add_tailor(tailor()).update_tailor(tailor())
    """
    return add_tailor(remove_tailor(x), tailor)


@public
def remove_tailor(x: "Workflow") -> "Workflow":
    """Take a workflow's postprocessor out.

    Examples
    --------
    >>> empty = workflow().add_tailor(tailor()).remove_tailor()
    """
    return _remove_part(x, "postprocessor", "tailor")


@public
def extract_preprocessor(x: "Workflow") -> Any:
    """Give a workflow's formula, untrained recipe or variables.

    Examples
    --------
    >>> extract_preprocessor(workflow("mpg ~ weight"))
    mpg ~ weight
    """
    if (preprocessor := _check_workflow(x).preprocessor) is None:
        raise ArgumentError("The workflow has no formula, recipe or variables yet.")
    return preprocessor


@public
def add_case_weights(x: "Workflow", col: CaseWeights) -> "Workflow":
    """Add case weights, from `frequency_weights` or `importance_weights`, to a workflow.

    Examples
    --------
    >>> started = workflow().add_case_weights(frequency_weights("n"))
    """
    if not isinstance(col, CaseWeights):
        name = col if isinstance(col, str) else "w"
        advice = f'Write frequency_weights("{name}") or importance_weights("{name}").'
        refuse("col", "a column's name with its kind of weight", col, advice)
    return _add_part(x, "weights", col)


@public
def update_case_weights(x: "Workflow", col: CaseWeights) -> "Workflow":
    """Replace a workflow's case weights.

    Examples
    --------
    >>> started = workflow().add_case_weights(frequency_weights("n"))
    >>> changed = started.update_case_weights(importance_weights("n"))
    """
    return add_case_weights(remove_case_weights(x), col)


@public
def remove_case_weights(x: "Workflow") -> "Workflow":
    """Take a workflow's case weights out.

    Examples
    --------
    >>> empty = workflow().add_case_weights(frequency_weights("n")).remove_case_weights()
    """
    return _remove_part(x, "weights", "case_weights")


@public
def finalize_workflow(x: "Workflow", parameters: Any) -> "Workflow":
    """Put chosen values, as `select_best` gives or in a dict, in place of the `tune()` marks.

    Examples
    --------
    >>> lasso = workflow("mpg ~ weight + year", linear_reg(engine="glmnet", penalty=tune()))
    >>> fitted = lasso.finalize_workflow({"penalty": 0.1}).fit(load_dataset("Auto"))
    """
    plan = _check_workflow(x).plan()
    values = read_candidate(parameters, [tunable.id for tunable in plan.tunables()])
    spec = _check_spec(plan.spec)
    if any(tunable.id in values for tunable in spec.tunables()):
        spec = spec.finalize_model(values)
    return as_workflow(evolve(plan.finalize_marks(values), spec=spec))


@frozen(eq=False, repr=False)
class Workflow(WorkflowBase, PublicObject):
    """What `workflow` returns. Every method gives a new object.

    Examples
    --------
    >>> isinstance(workflow(), Workflow)
    True
    """

    preprocessor: Preprocessor | None = None
    spec: Spec | None = None
    postprocessor: Tailor | None = None
    weights: CaseWeights | None = None
    model_formula: Formula | None = None

    _internal = ("plan", "tunables", "model_formula", "postprocessor", "weights")

    def plan(self) -> Plan:
        if self.preprocessor is None:
            raise ArgumentError(
                "The workflow has no formula or recipe. Add one with add_formula() or add_recipe()."
            )
        if self.spec is None:
            raise ArgumentError("The workflow has no model. Add one with add_model().")
        preprocessor = with_model_formula(self.preprocessor, self.model_formula)
        return Plan(preprocessor, self.spec, self.weights, postprocessor=self.postprocessor)

    def __repr__(self) -> str:
        return describe_workflow(
            self.preprocessor, self.spec, self.weights, postprocessor=self.postprocessor
        )

    add_model = add_model
    update_model = update_model
    remove_model = remove_model
    add_formula = add_formula
    update_formula = update_formula
    remove_formula = remove_formula
    add_recipe = add_recipe
    update_recipe = update_recipe
    remove_recipe = remove_recipe
    add_variables = add_variables
    update_variables = update_variables
    remove_variables = remove_variables
    add_tailor = add_tailor
    update_tailor = update_tailor
    remove_tailor = remove_tailor
    add_case_weights = add_case_weights
    update_case_weights = update_case_weights
    remove_case_weights = remove_case_weights
    finalize_workflow = finalize_workflow
    extract_parameter_set_dials = extract_parameter_set_dials
    extract_parameter_dials = extract_parameter_dials
    extract_preprocessor = extract_preprocessor
    extract_spec_parsnip = extract_spec_parsnip
    extract_recipe = extract_recipe
    fit = fit
    fit_resamples = fit_resamples
    tune_grid = tune_grid
    tune_nested = tune_nested
    tune_race_anova = tune_race_anova
    tune_bayes = tune_bayes
    tune_sim_anneal = tune_sim_anneal
    int_cv = int_cv
    last_fit = last_fit


# As in R, a fitted workflow is still a workflow: changing or refitting it starts afresh. Its class
# lies in a lower layer, so the verbs that it lacks are bound here.
for _name, _verb in vars(Workflow).items():
    if inspect.isfunction(_verb) and _name[0] != "_" and not hasattr(WorkflowFit, _name):
        setattr(WorkflowFit, _name, _verb)
