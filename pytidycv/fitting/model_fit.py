"""A fitted model, and a fitted workflow."""

from functools import singledispatch
from typing import Any, TypeVar

from attrs import evolve, field, frozen

from pytidycv.core.absent import PublicObject
from pytidycv.core.checks import check_flag, check_type, public, refuse
from pytidycv.core.column import Column
from pytidycv.core.design import LearnedPreprocessor
from pytidycv.core.display import printable
from pytidycv.core.errors import ArgumentError
from pytidycv.engines.base import Engine, Model
from pytidycv.fitting import describing, predicting
from pytidycv.fitting.model_formula import LearnedWithModelFormula, WithModelFormula
from pytidycv.fitting.plan import Plan, Spec, WorkflowBase
from pytidycv.fitting.printing import describe_workflow, format_call
from pytidycv.plots.importance import vip
from pytidycv.recipes import Recipe

_Fit = TypeVar("_Fit", bound="ModelFit")


def convert_fit(fit: "ModelFit", kind: type[_Fit]) -> _Fit:
    """Give the preprocessor and the model, without any stage after it, as another kind of fit."""
    plan = evolve(fit._plan, postprocessor=None)
    return kind(plan, fit._engine, fit._learned, fit._model, fit._classes, fit._event)


@singledispatch
def engine_fit(model: Model, fit: "ModelFit") -> Any:
    """Give what `extract_fit_engine` gives. `classic` registers its own fits for their models."""
    native = model.native()
    return convert_fit(fit, ModelFit) if native is model else native


@public
def extract_fit_parsnip(x: Any) -> "ModelFit":
    """Give the fitted model inside a fitted workflow. It still predicts from the raw data.

    Examples
    --------
    >>> fitted = workflow("mpg ~ weight", linear_reg()).fit(load_dataset("Auto"))
    >>> len(extract_fit_parsnip(fitted).tidy())
    2
    """
    return convert_fit(find_fit(x, "x"), ModelFit)


@public
def extract_fit_engine(x: Any) -> Any:
    """Give what did the fitting: an `lm` or `glm` fit, or the library's own estimator.

    Examples
    --------
    >>> fitted = workflow("mpg ~ weight", linear_reg()).fit(load_dataset("Auto"))
    >>> round(extract_fit_engine(fitted).summary().r_squared, 3)
    0.693
    """
    fit = find_fit(x, "x")
    return engine_fit(fit._model, fit)


@public
def extract_recipe(x: Any, estimated: bool = True) -> Recipe:
    """Give a fitted workflow's trained recipe or, with `estimated=False`, the untrained one.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> steps = recipe("mpg ~ weight", data=auto).step_normalize("weight")
    >>> extract_recipe(workflow(steps, linear_reg()).fit(auto)).bake(auto).shape
    (392, 2)
    """
    fit = find_fit(x, "x") if check_flag("estimated", estimated) else None
    plan = fit._plan if fit else check_type("x", x, WorkflowBase, "a workflow").plan()  # type: ignore[type-abstract]
    found: object = fit._learned if fit else plan.preprocessor
    if isinstance(found, WithModelFormula | LearnedWithModelFormula):
        found = found.preprocessor
    if not isinstance(found, Recipe):
        raise ArgumentError(f"This workflow uses its {plan.preprocessor.kind}, not a recipe.")
    return found


@public
def extract_spec_parsnip(x: Any) -> Any:
    """Give the model specification of a workflow, fitted or not.

    Examples
    --------
    >>> extract_spec_parsnip(workflow("mpg ~ weight", linear_reg())).engine
    'lm'
    """
    return x.plan().spec if isinstance(x, WorkflowBase) else find_fit(x, "x")._plan.spec


@singledispatch
def find_fit(value: object, argument: str) -> "ModelFit":
    """Give the fit that a value is or holds. `Results` registers how to find its own."""
    if not isinstance(value, ModelFit):
        advice = "Call fit() first." if isinstance(value, Spec | WorkflowBase) else ""
        refuse(argument, "a fitted model or workflow", value, advice)
    return value


def _drop_data(plan: Plan) -> Plan:
    emptied = plan.preprocessor.drop_data()
    return plan if emptied is plan.preprocessor else evolve(plan, preprocessor=emptied)


@frozen(eq=False, repr=False)
class ModelFit(PublicObject):
    """A model fitted by `fit`, `lm` or `glm`.

    Examples
    --------
    >>> isinstance(lm("mpg ~ weight", load_dataset("Auto")), ModelFit)
    True
    """

    _plan: Plan = field(converter=_drop_data)
    _engine: Engine
    _learned: LearnedPreprocessor
    _model: Model
    # The outcome's classes, without rows; None in regression.
    _classes: Column | None
    # The position of the event among them.
    _event: int = 0

    def _call(self) -> str:
        family = getattr(self._engine, "family", None)
        return format_call(self._plan.spec.engine, self._plan.preprocessor, family=family)

    def _describe(self) -> str:
        call = f"Call:\n{self._call()}\n\n" if self._model.prints_call else ""
        return call + self._model.describe()

    def __repr__(self) -> str:
        return printable(f"parsnip model object\n\n{self._describe()}")

    _internal = ("plan", "tunables")

    predict = predicting.predict
    augment = predicting.augment
    tidy = describing.tidy
    glance = describing.glance
    vi = describing.vi
    vip = vip
    coef = describing.coef
    summary = describing.summary
    fitted = describing.fitted
    residuals = describing.residuals
    autoplot = describing.autoplot
    extract_fit_engine = extract_fit_engine
    extract_spec_parsnip = extract_spec_parsnip


@frozen(eq=False, repr=False)
class WorkflowFit(ModelFit, WorkflowBase):
    """A fitted workflow.

    Examples
    --------
    >>> isinstance(workflow("mpg ~ weight", linear_reg()).fit(load_dataset("Auto")), WorkflowFit)
    True
    """

    def plan(self) -> Plan:
        return self._plan

    def __repr__(self) -> str:
        plan = self._plan
        return describe_workflow(
            plan.preprocessor, plan.spec, plan.weights, self._describe(), plan.postprocessor
        )

    extract_fit_parsnip = extract_fit_parsnip
    extract_recipe = extract_recipe
