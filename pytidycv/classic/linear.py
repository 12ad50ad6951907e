"""`lm` and `glm`: a fit in one call."""

from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.checks import check_choice, public, refuse
from pytidycv.core.design import CaseWeights
from pytidycv.core.outcome import is_indicator
from pytidycv.core.reading import read_column
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.engines.linear.glm import BinomialGlm
from pytidycv.fitting.fit import fit_plan
from pytidycv.fitting.model_fit import ModelFit, recast
from pytidycv.fitting.plan import Plan
from pytidycv.fitting.printing import wrapped
from pytidycv.formula.expression import parse_expression
from pytidycv.formula.formula import Formula, as_formula
from pytidycv.models.kinds import REGRESSION, ModelKind
from pytidycv.models.linear_reg import linear_reg
from pytidycv.models.logistic_reg import logistic_reg
from pytidycv.models.poisson_reg import poisson_reg
from pytidycv.models.spec import ModelSpec

# The weights get a column of their own, so that `y ~ .` keeps the user's, as it does in R.
_WEIGHTS = CaseWeights("(weights)", frequency=False)
_PROPORTIONS = ModelKind("glm", "Binomial Regression", REGRESSION, {"glm": BinomialGlm})


@frozen(eq=False, repr=False)
class ClassicFit(ModelFit):
    """A fit that remembers where its weights came from, so that `cv_glm` can find them again."""

    weights: Any = None


@public
def lm(formula: str, data: Data, subset: Any = None, weights: Any = None) -> ModelFit:
    """Fit a linear model by least squares.

    Parameters
    ----------
    formula
        As in R: "mpg ~ poly(horsepower, 2) + weight".
    data
        The rows. Those with a missing value are left out, with a warning.
    subset
        The rows to fit: their positions, or True or False for each.
    weights
        The name of a column, or one number for each row.

    Examples
    --------
    >>> lm("mpg ~ horsepower", data=load_dataset("Auto"))
    Call:
    lm(formula = mpg ~ horsepower, data = data)
    <BLANKLINE>
    Coefficients:
    (Intercept)   horsepower
        39.9359      -0.1578
    """
    parsed = as_formula(formula)
    return _fitted(linear_reg(), parsed, as_frame(data), weights, subset, f"lm(formula = {parsed}")


@public
def glm(
    formula: str,
    family: str = "gaussian",
    data: Data = None,
    weights: Any = None,
    subset: Any = None,
) -> ModelFit:
    """Fit a generalised linear model.

    Parameters
    ----------
    formula, data, weights, subset
        As in `lm`.
    family
        "gaussian", "binomial" or "poisson". A binomial outcome is two classes, True/False or 0/1;
        or proportions, with the numbers of trials as `weights`.

    Examples
    --------
    >>> model = glm("default ~ balance", family="binomial", data=load_dataset("Default"))
    >>> model.tidy()["estimate"].round(4).tolist()
    [-10.6513, 0.0055]
    """
    if data is None and hasattr(family, "shape"):
        refuse(
            "family", "a family's name", family, "Pass the data by keyword: glm(formula, data=...)."
        )
    check_choice("family", family, ("gaussian", "binomial", "poisson"))
    parsed, frame = as_formula(formula), as_frame(data)
    spec = linear_reg(engine="glm")
    if family != "gaussian":
        spec = poisson_reg() if family == "poisson" else _binomial(parsed, Table.of(frame))
    return _fitted(
        spec, parsed, frame, weights, subset, f"glm(formula = {parsed}, family = {family}"
    )


def _binomial(formula: Formula, table: Table) -> ModelSpec:
    logistic = logistic_reg()
    formula.check(table, Plan(formula, logistic).encoding)
    name = formula.outcome_name
    outcome = table[name] if name in table else parse_expression(name).learn(table)[1]
    proportions = outcome.is_numeric and not is_indicator(outcome)
    return ModelSpec.of(_PROPORTIONS, "regression", "glm") if proportions else logistic


def _refuse_other_labels(argument: str, value: object, frame: pd.DataFrame) -> None:
    if isinstance(value, pd.Series) and not value.index.equals(frame.index):
        advice = "Use .reindex(data.index) to match by label, or .to_numpy() to match by position."
        refuse(argument, "under the same index as the data", value, advice)


def with_weights(frame: pd.DataFrame, weights: Any) -> pd.DataFrame:
    if weights is None:
        return frame
    _refuse_other_labels("weights", weights, frame)
    if isinstance(weights, str):
        column = Table.of(frame).column_for("weights", weights)
    elif pd.api.types.is_list_like(weights) and len(weights) == len(frame):
        column = read_column(weights)
    else:
        refuse(
            "weights", f"a column's name, or a number for each of the {len(frame):,} rows", weights
        )
    return frame.assign(**{_WEIGHTS.column: column.to_array()})


def _chosen_rows(frame: pd.DataFrame, subset: Any) -> pd.DataFrame:
    if subset is None:
        return frame
    rows, count = np.asarray(subset), len(frame)
    is_mask = rows.dtype == bool and rows.shape == (count,)
    if is_mask:
        _refuse_other_labels("subset", subset, frame)
    elif isinstance(subset, pd.Index) and not frame.index.equals(pd.RangeIndex(count)):
        refuse("subset", "positions, not labels", subset, "For labels, pass data.loc[labels].")
    are_positions = (
        rows.dtype.kind in "iu" and rows.ndim == 1 and ((rows >= 0) & (rows < count)).all()
    )
    if not (is_mask or are_positions):
        refuse(
            "subset", f"positions from 0 to {count - 1:,}, or True or False for each row", subset
        )
    return as_frame(frame.take(np.flatnonzero(rows) if is_mask else rows), "subset")


def _fitted(
    spec: ModelSpec, formula: Formula, frame: pd.DataFrame, weights: Any, subset: Any, call: str
) -> ModelFit:
    plan = Plan(formula, spec, None if weights is None else _WEIGHTS, as_workflow=False)
    fit = fit_plan(ClassicFit, plan, _chosen_rows(with_weights(frame, weights), subset))
    if weights is not None:
        call += f", weights = {weights if isinstance(weights, str) else 'weights'}"
        weights = weights if isinstance(weights, str) else read_column(weights).to_array()
    return recast(fit, ClassicFit, call=wrapped(f"{call}, data = data)"), weights=weights)
