"""A workflow: a preprocessor and a model, to be fitted together."""

from typing import Any

from attrs import evolve, frozen

from pytidycv.core.absent import Guided
from pytidycv.core.checks import check_type, public, refuse
from pytidycv.core.design import CaseWeights, Preprocessor
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.tuning import chosen_values
from pytidycv.dials import extract_parameter_set_dials
from pytidycv.evaluation.nested import tune_nested
from pytidycv.evaluation.resample import fit_resamples, last_fit, tune_grid
from pytidycv.fitting.fit import fit
from pytidycv.fitting.model_fit import WorkflowFit, extract_recipe, extract_spec_parsnip
from pytidycv.fitting.plan import Plan, Planned, Spec, as_preprocessor
from pytidycv.fitting.printing import describe_workflow, preprocessor_kind
from pytidycv.formula.formula import Formula, as_formula
from pytidycv.models.spec import ModelSpec


@public
def workflow(
    preprocessor: str | Preprocessor | None = None, spec: ModelSpec | None = None
) -> "Workflow":
    """Bundle a formula or a recipe with a model. Either may be added later.

    Examples
    --------
    >>> at_once = workflow("mpg ~ weight", linear_reg())
    >>> by_steps = workflow().add_model(linear_reg()).add_formula("mpg ~ weight")
    """
    if isinstance(preprocessor, ModelSpec):
        advice = "The model comes second: workflow(formula, spec)."
        refuse("preprocessor", "a formula or a recipe", preprocessor, advice)
    first = None if preprocessor is None else as_preprocessor(preprocessor, "preprocessor")
    return Workflow(first, None if spec is None else _checked_spec(spec))


def _checked(x: Any) -> "Workflow":
    if isinstance(x, WorkflowFit):
        return Workflow(x.plan().preprocessor, x.plan().spec, x.plan().weights)
    return check_type("x", x, Workflow, "a workflow: start with workflow()")


def _checked_spec(spec: object) -> ModelSpec:
    return check_type("spec", spec, ModelSpec, "a model such as linear_reg()")


def _held(x: "Workflow", slot: str) -> str | None:
    """Name what a slot holds."""
    if slot == "preprocessor":
        return None if x.preprocessor is None else preprocessor_kind(x.preprocessor)
    return getattr(x, slot) and {"spec": "model", "weights": "case_weights"}[slot]


def _added(x: Any, slot: str, value: Any) -> "Workflow":
    if held := _held(_checked(x), slot):
        raise ArgumentError(
            f"The workflow has its {held} already. Use update_{held}(), or remove_{held}() first."
        )
    return evolve(_checked(x), **{slot: value})


def _removed(x: Any, slot: str, part: str) -> "Workflow":
    if _held(_checked(x), slot) != part:
        warn(f"The workflow has no {part} to remove.")
        return _checked(x)
    return evolve(_checked(x), **{slot: None})


def _updated(x: Any, slot: str, part: str, value: Any) -> "Workflow":
    return _added(_removed(x, slot, part), slot, value)


def _checked_recipe(recipe: object) -> Preprocessor:
    if isinstance(recipe, Formula) or not isinstance(recipe, Preprocessor):
        refuse("recipe", "a recipe", recipe, "For a formula, use add_formula().")
    return recipe


def _checked_weights(col: object) -> CaseWeights:
    if not isinstance(col, CaseWeights):
        name = col if isinstance(col, str) else "w"
        advice = f'Write frequency_weights("{name}") or importance_weights("{name}").'
        refuse("col", "a column's name with its kind of weight", col, advice)
    return col


@public
def add_model(x: "Workflow", spec: ModelSpec) -> "Workflow":
    """Add a model specification to a workflow.

    Examples
    --------
    >>> started = workflow().add_model(linear_reg())
    """
    return _added(x, "spec", _checked_spec(spec))


@public
def update_model(x: "Workflow", spec: ModelSpec) -> "Workflow":
    """Replace a workflow's model.

    Examples
    --------
    >>> started = workflow().add_model(linear_reg())
    >>> changed = started.update_model(linear_reg(engine="glm"))
    """
    return _updated(x, "spec", "model", _checked_spec(spec))


@public
def remove_model(x: "Workflow") -> "Workflow":
    """Take a workflow's model out.

    Examples
    --------
    >>> empty = workflow().add_model(linear_reg()).remove_model()
    """
    return _removed(x, "spec", "model")


@public
def add_formula(x: "Workflow", formula: str) -> "Workflow":
    """Add a formula to a workflow.

    Examples
    --------
    >>> started = workflow().add_formula("mpg ~ weight")
    """
    return _added(x, "preprocessor", as_formula(formula))


@public
def update_formula(x: "Workflow", formula: str) -> "Workflow":
    """Replace a workflow's formula.

    Examples
    --------
    >>> started = workflow().add_formula("mpg ~ weight")
    >>> changed = started.update_formula("mpg ~ year")
    """
    return _updated(x, "preprocessor", "formula", as_formula(formula))


@public
def remove_formula(x: "Workflow") -> "Workflow":
    """Take a workflow's formula out.

    Examples
    --------
    >>> empty = workflow().add_formula("mpg ~ weight").remove_formula()
    """
    return _removed(x, "preprocessor", "formula")


@public
def add_recipe(x: "Workflow", recipe: Preprocessor) -> "Workflow":
    """Add a recipe to a workflow.

    Examples
    --------
    >>> steps = recipe("mpg ~ weight", data=load_dataset("Auto"))
    >>> started = workflow().add_recipe(steps)
    """
    return _added(x, "preprocessor", _checked_recipe(recipe))


@public
def update_recipe(x: "Workflow", recipe: Preprocessor) -> "Workflow":
    """Replace a workflow's recipe.

    Examples
    --------
    >>> steps = recipe("mpg ~ weight", data=load_dataset("Auto"))
    >>> started = workflow().add_recipe(steps)
    >>> changed = started.update_recipe(steps.step_log("weight"))
    """
    return _updated(x, "preprocessor", "recipe", _checked_recipe(recipe))


@public
def remove_recipe(x: "Workflow") -> "Workflow":
    """Take a workflow's recipe out.

    Examples
    --------
    >>> steps = recipe("mpg ~ weight", data=load_dataset("Auto"))
    >>> empty = workflow().add_recipe(steps).remove_recipe()
    """
    return _removed(x, "preprocessor", "recipe")


@public
def add_case_weights(x: "Workflow", col: CaseWeights) -> "Workflow":
    """Add case weights, from `frequency_weights` or `importance_weights`, to a workflow.

    Examples
    --------
    >>> started = workflow().add_case_weights(frequency_weights("n"))
    """
    return _added(x, "weights", _checked_weights(col))


@public
def update_case_weights(x: "Workflow", col: CaseWeights) -> "Workflow":
    """Replace a workflow's case weights.

    Examples
    --------
    >>> started = workflow().add_case_weights(frequency_weights("n"))
    >>> changed = started.update_case_weights(importance_weights("n"))
    """
    return _updated(x, "weights", "case_weights", _checked_weights(col))


@public
def remove_case_weights(x: "Workflow") -> "Workflow":
    """Take a workflow's case weights out.

    Examples
    --------
    >>> empty = workflow().add_case_weights(frequency_weights("n")).remove_case_weights()
    """
    return _removed(x, "weights", "case_weights")


@public
def finalize_workflow(x: "Workflow", parameters: Any) -> "Workflow":
    """Put chosen values, as `select_best` gives or in a dict, in place of the `tune()` marks.

    Examples
    --------
    >>> lasso = workflow("mpg ~ weight + year", linear_reg(engine="glmnet", penalty=tune()))
    >>> fitted = lasso.finalize_workflow({"penalty": 0.1}).fit(load_dataset("Auto"))
    """
    plan = _checked(x).plan()
    plan = plan.finalized(chosen_values(parameters, [tunable.id for tunable in plan.tunables()]))
    return Workflow(plan.preprocessor, _checked_spec(plan.spec).checked(), plan.weights)


@frozen(eq=False, repr=False)
class Workflow(Planned, Guided):
    """What `workflow` returns. Every method gives a new object.

    Examples
    --------
    >>> isinstance(workflow(), Workflow)
    True
    """

    preprocessor: Preprocessor | None = None
    spec: Spec | None = None
    weights: CaseWeights | None = None

    def plan(self) -> Plan:
        if self.preprocessor is None:
            raise ArgumentError(
                "The workflow has no formula or recipe. Add one with add_formula() or add_recipe()."
            )
        if self.spec is None:
            raise ArgumentError("The workflow has no model. Add one with add_model().")
        return Plan(self.preprocessor, self.spec, self.weights)

    def __repr__(self) -> str:
        return describe_workflow(self.preprocessor, self.spec, self.weights)

    add_model = add_model
    update_model = update_model
    remove_model = remove_model
    add_formula = add_formula
    update_formula = update_formula
    remove_formula = remove_formula
    add_recipe = add_recipe
    update_recipe = update_recipe
    remove_recipe = remove_recipe
    add_case_weights = add_case_weights
    update_case_weights = update_case_weights
    remove_case_weights = remove_case_weights
    finalize_workflow = finalize_workflow
    extract_parameter_set_dials = extract_parameter_set_dials
    extract_spec_parsnip = extract_spec_parsnip
    extract_recipe = extract_recipe
    fit = fit
    fit_resamples = fit_resamples
    tune_grid = tune_grid
    tune_nested = tune_nested
    last_fit = last_fit
