"""A fitted model, and a fitted workflow."""

from typing import Any, TypeVar

from attrs import asdict, frozen

from pytidycv.core.checks import check_flag, check_type, public
from pytidycv.core.errors import ArgumentError
from pytidycv.engines.linear.regression import RegressionModel
from pytidycv.fitting import diagnostics, plotting, predicting, summary, tables
from pytidycv.fitting.plan import Plan, Planned
from pytidycv.fitting.printing import call_of, describe_workflow
from pytidycv.fitting.state import FitState, checked_fit
from pytidycv.plots.importance import vip
from pytidycv.recipes import Recipe

_Fit = TypeVar("_Fit", bound=FitState)


def recast(fit: FitState, kind: type[_Fit], **changes: Any) -> _Fit:
    return kind(**asdict(fit, recurse=False) | changes)


@public
def extract_fit_parsnip(x: FitState) -> "ModelFit":
    """Give the fitted model inside a fitted workflow. It still predicts from the raw data.

    Examples
    --------
    >>> fitted = workflow("mpg ~ weight", linear_reg()).fit(load_dataset("Auto"))
    >>> len(extract_fit_parsnip(fitted).tidy())
    2
    """
    return recast(fit_inside("x", x), ModelFit)


@public
def extract_fit_engine(x: FitState) -> Any:
    """Give what did the fitting: an `lm` or `glm` fit, or the library's own estimator.

    Examples
    --------
    >>> fitted = workflow("mpg ~ weight", linear_reg()).fit(load_dataset("Auto"))
    >>> round(extract_fit_engine(fitted).summary().r_squared, 3)
    0.693
    """
    fit = fit_inside("x", x)
    if isinstance(fit.model, RegressionModel):
        return recast(fit, ModelFit, call=fit.call or call_of(fit.origin))
    native = fit.model.native()
    return recast(fit, ModelFit) if native is fit.model else native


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
    fit = fit_inside("x", x) if check_flag("estimated", estimated) else None
    plan = fit.origin if fit else check_type("x", x, Planned, "a workflow").plan()  # type: ignore[type-abstract]
    found = fit.learned if fit else plan.preprocessor
    if not isinstance(found, Recipe):
        raise ArgumentError("This workflow has a formula, not a recipe.")
    return found


@public
def extract_spec_parsnip(x: Any) -> Any:
    """Give the model specification of a workflow, fitted or not.

    Examples
    --------
    >>> extract_spec_parsnip(workflow("mpg ~ weight", linear_reg())).engine
    'lm'
    """
    return x.plan().spec if isinstance(x, Planned) else fit_inside("x", x).origin.spec


def fit_inside(argument: str, value: Any) -> FitState:
    """Accept a fit, or the results of `last_fit`, which hold one."""
    return checked_fit(
        argument, getattr(value, "_final_fit", None) or getattr(value, "final_fit", None) or value
    )


@frozen(eq=False, repr=False)
class ModelFit(FitState):
    """A model fitted by `fit`, `lm` or `glm`.

    Examples
    --------
    >>> isinstance(lm("mpg ~ weight", load_dataset("Auto")), ModelFit)
    True
    """

    def _described(self) -> str:
        if isinstance(self.model, RegressionModel):
            return f"Call:\n{self.call or call_of(self.origin)}\n\n{self.model.describe()}"
        return self.model.describe()

    def __repr__(self) -> str:
        return self._described() if self.call else f"parsnip model object\n\n{self._described()}"

    predict = predicting.predict
    augment = tables.augment
    tidy = tables.tidy
    glance = tables.glance
    vi = tables.vi
    vip = vip
    coef = tables.coef
    summary = summary.summary
    fitted = diagnostics.fitted
    residuals = diagnostics.residuals
    autoplot = plotting.autoplot
    extract_fit_engine = extract_fit_engine
    extract_spec_parsnip = extract_spec_parsnip


@frozen(eq=False, repr=False)
class WorkflowFit(ModelFit, Planned):
    """A fitted workflow.

    Examples
    --------
    >>> isinstance(workflow("mpg ~ weight", linear_reg()).fit(load_dataset("Auto")), WorkflowFit)
    True
    """

    def plan(self) -> Plan:
        return self.origin

    def __repr__(self) -> str:
        plan = self.origin
        return describe_workflow(plan.preprocessor, plan.spec, plan.weights, self._described())

    extract_fit_parsnip = extract_fit_parsnip
    extract_recipe = extract_recipe
