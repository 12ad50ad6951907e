"""`fit` and `fit_xy`: learn the preprocessor, then the model."""

from typing import Any, TypeVar, overload

import pandas as pd
from attrs import evolve

from pytidycv.core.checks import check_type, public, refuse
from pytidycv.core.design import Design, LearnedPreprocessor, Preprocessor
from pytidycv.core.errors import DataError, warn
from pytidycv.core.random import stream_for
from pytidycv.core.table import Data, Table, as_frame, refuse_reordered
from pytidycv.fitting.model_fit import ModelFit, WorkflowFit
from pytidycv.fitting.plan import Plan, Spec, WorkflowBase, plan_and_input
from pytidycv.fitting.training import PreparedTraining, describe_missing, prepare_training
from pytidycv.fitting.variables import Variables
from pytidycv.formula.formula import FormulaLike
from pytidycv.recipes.selectors import everything

_Fit = TypeVar("_Fit", bound=ModelFit)


@overload
def fit(
    object: WorkflowBase, formula: Data = None, data: Data = None, *, seed: int | None = None
) -> WorkflowFit: ...


@overload
def fit(
    object: Spec, formula: FormulaLike | Preprocessor, data: Data, *, seed: int | None = None
) -> ModelFit: ...


@public
def fit(
    object: Any, formula: Any = None, data: Data = None, *, seed: int | None = None
) -> ModelFit:
    """Fit a workflow to data, `fit(workflow, data)`, or a model, `fit(spec, formula, data)`.

    Rows with a missing value are left out, with a warning.

    Parameters
    ----------
    object
        A workflow or a model specification.
    formula
        For a model specification: a formula, or a recipe.
    data
        The training rows.
    seed
        For models that draw random numbers: as `set_seed(seed)` just before, but the global stream
        is left alone.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> model = linear_reg().fit("mpg ~ weight", data=auto)
    >>> fitted = workflow("mpg ~ weight", linear_reg()).fit(auto)
    """
    plan, data = plan_and_input(object, formula, data, ("formula", "data"))
    if isinstance(object, WorkflowBase):
        return fit_plan(WorkflowFit, plan, as_frame(data), seed)
    if data is None:
        refuse("data", "a DataFrame", data, "A model is fitted with fit(formula, data).")
    return fit_plan(ModelFit, evolve(plan, as_workflow=False), as_frame(data), seed)


@public
def fit_xy(object: Spec, x: Data, y: Any, *, seed: int | None = None) -> ModelFit:
    """Fit a model to a table of predictors and an outcome, without a formula.

    The columns reach the engine as they are. As in R, engines that take only numbers, such as
    "glmnet" and "xgboost", refuse text and categories.

    Parameters
    ----------
    object
        A model specification.
    x
        The predictors.
    y
        The outcome: a Series, an array, a list or a table of one column, row for row with `x`.
    seed
        As in `fit`.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> model = fit_xy(linear_reg(), auto[["weight", "year"]], auto["mpg"])
    >>> list(tidy(model)["term"])
    ['(Intercept)', 'weight', 'year']
    """
    spec = check_type("object", object, Spec, "a model such as linear_reg()")  # type: ignore[type-abstract]
    frame = as_frame(x, "x")
    outcome = _read_y(y, frame.index)
    name = outcome.name if isinstance(outcome.name, str) and outcome.name else "..y"
    if name in frame.columns:
        if frame[name].reset_index(drop=True).equals(outcome.reset_index(drop=True)):
            raise DataError(f"`x` holds the outcome `{name}` too. Leave it out of `x`.")
        name = "..y"
    data = frame.copy(deep=False)
    data[name] = outcome.array
    return fit(spec, Variables(name, everything()), data, seed=seed)


def _read_y(y: Any, index: "pd.Index[Any]") -> "pd.Series[Any]":
    rule = f"one value for each of the {len(index):,} rows of `x`"
    if hasattr(y, "to_frame") and not isinstance(y, pd.Series | pd.Index):
        y = as_frame(y.to_frame(), "y")
    elif hasattr(y, "columns"):
        y = as_frame(y, "y")
    labelled = isinstance(y, pd.Series | pd.DataFrame)
    if getattr(y, "ndim", 1) == 2 and y.shape[1] == 1:
        y = y.iloc[:, 0] if labelled else y[:, 0]
    if isinstance(y, str) or not hasattr(y, "__len__") or getattr(y, "ndim", 1) != 1:
        refuse("y", rule, y)
    if len(y) != len(index):
        refuse("y", rule, y, f"It has {len(y):,}.")
    refuse_reordered("y", y, index)
    outcome: pd.Series[Any] = pd.Series(y)
    return outcome


def fit_plan(kind: type[_Fit], plan: Plan, frame: pd.DataFrame, seed: int | None = None) -> _Fit:
    plan.refuse_tuning()
    return fit_table(kind, plan, plan.check_table(Table.of(frame)), frame.index, seed)[0]


def fit_table(
    kind: type[_Fit],
    plan: Plan,
    table: Table,
    index: "pd.Index[Any] | None" = None,
    seed: int | None = None,
    preprocessed: tuple[LearnedPreprocessor, Design] | None = None,
) -> tuple[_Fit, PreparedTraining]:
    """Fit a table that the plan has checked. A fit that a user will hold needs the rows' labels."""
    engine, stream = plan.spec.build_engine(), stream_for(seed)
    learned, design = preprocessed or plan.learn(table, stream)
    prepared = prepare_training(plan, engine, design, table, stream)
    if prepared.dropped:
        warn(describe_missing(prepared.dropped, "left out of the fit"))
    model = engine.fit(prepared.training)
    model = model if index is None else model.keep_own_rows(index)
    return kind(plan, engine, learned, model, prepared.classes, prepared.event), prepared
