"""`lm` and `glm`: a fit in one call."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve, field, frozen

from pytidycv.classic import inference
from pytidycv.classic.anova import anova
from pytidycv.classic.call import (
    LinearCall,
    check_call,
    fit_spec,
    has_classes,
    make_weighted_table,
    rewrite_as_proportions,
)
from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_choice, check_flag, check_keywords, public, refuse
from pytidycv.core.conversion import without_string_views
from pytidycv.core.design import Design
from pytidycv.core.display import printable
from pytidycv.core.errors import ArgumentError, record_warnings
from pytidycv.core.table import Data, Table
from pytidycv.engines.base import usable_rows
from pytidycv.engines.likelihoods import BinomialFamily, Family
from pytidycv.engines.linear.glm import as_family
from pytidycv.engines.linear.regression import LEAST_SQUARES, RegressionModel
from pytidycv.fitting.model_fit import ModelFit, convert_fit, engine_fit
from pytidycv.fitting.predicting import (
    DEFAULT_LEVEL,
    add_columns,
    predict_columns,
    replay_rows,
    rows_to_predict,
    table_types,
    warn_of_idle_level,
)
from pytidycv.fitting.printing import format_call
from pytidycv.formula.expression import Expression
from pytidycv.formula.formula import FormulaLike, as_formula
from pytidycv.formula.updating import update_formula_terms
from pytidycv.models import linear_reg, logistic_reg
from pytidycv.models.spec import ModelSpec

_INTERVALS = {"confidence": "conf_int", "prediction": "pred_int"}
_LM = linear_reg()


@frozen(eq=False, repr=False)
class LinearFit(ModelFit):
    """What `lm` and `glm` return, and `extract_fit_engine` gives for those engines.

    Examples
    --------
    >>> isinstance(lm("mpg ~ weight", load_dataset("Auto")), LinearFit)
    True
    """

    # None if it came from a spec or a workflow.
    _arguments: LinearCall | None = field(default=None, kw_only=True)

    @property
    def _regression(self) -> RegressionModel:
        assert isinstance(self._model, RegressionModel)
        return self._model

    @property
    def coefficients(self) -> "pd.Series[float]":
        """R's `fit$coefficients`: the same as `coef(fit)`."""
        return self._model.coefficients()

    def _call(self) -> str:
        if (given := self._arguments) is None:
            return ModelFit._call(self)
        weights = "weights" if isinstance(given.weights, np.ndarray) else given.weights
        name = self._plan.spec.engine
        return format_call(name, given.formula, family=given.family, weights=weights)

    def __repr__(self) -> str:
        return printable(self._describe())

    @public
    def predict(  # type: ignore[override]
        self,
        new_data: Data = None,
        type: str | None = None,
        *,
        interval: str | None = None,
        level: float = DEFAULT_LEVEL,
        se_fit: bool = False,
        newdata: Data = None,
    ) -> Any:
        """Predict each row, as R's `predict.lm` and `predict.glm` do.

        Parameters
        ----------
        new_data, newdata
            The rows to predict, under either name; by default those that were fitted.
        type
            "link" (the default) or "response". The types of a fitted workflow give its tables.
        interval, level
            For least squares, "confidence" or "prediction", and the interval's coverage.
        se_fit
            Whether to add the standard error of each predicted mean.

        Returns
        -------
        A Series under the rows' index. With `interval` or `se_fit`, a table of `.pred` with
        `.pred_lower` and `.pred_upper`, or `.std_error`.

        Examples
        --------
        >>> auto = load_dataset("Auto")
        >>> lm("mpg ~ weight", auto).predict(auto.head(2)).round(2).tolist()
        [19.42, 17.97]
        """
        model, scales = self._regression, ["link", "response"]
        type = "link" if type is None else check_choice("type", type, scales + table_types(self))
        se_fit, interval = check_flag("se_fit", se_fit), None if interval == "none" else interval
        if new_data is None and newdata is None:
            design, index = model.training.design, model.labels
        else:
            frame = rows_to_predict(new_data, newdata)
            design, index = replay_rows(self, Table.of(frame)), frame.index
        if type not in (*scales, "numeric"):
            if se_fit or interval is not None:
                refuse("type", '"link" or "response" with `interval` or `se_fit`', type)
            return pd.DataFrame(predict_columns(self, design, type, level), index)
        link = self._predict_link(design)
        columns = {".pred": link if type == "link" else model.family.mean(link)}
        if interval is None:
            warn_of_idle_level(level)
        elif model.family != LEAST_SQUARES:
            refuse("interval", "left out for this model", interval, 'Use type="conf_int".')
        else:
            bounds = _INTERVALS[check_choice("interval", interval, _INTERVALS)]
            columns |= predict_columns(self, design, bounds, level)
        if se_fit:
            slope = 1.0 if type == "link" else abs(model.family.slope(link, columns[".pred"]))
            columns[".std_error"] = np.where(
                np.isnan(link), link, slope * model.link_errors(design)
            )
        if len(columns) > 1:
            return pd.DataFrame(columns, index)
        return pd.Series(columns[".pred"], index, name=".pred", copy=False)

    def _predict_link(self, design: Design) -> Floats:
        """Give the linear predictor, with NaN for the rows that the model cannot use."""
        link = self._regression.link(design)
        if (usable := usable_rows(design, self._engine)) is not None:
            link[~usable] = np.nan
        return link

    @public
    def augment(self, new_data: Data = None, *, newdata: Data = None) -> pd.DataFrame:  # type: ignore[override]
        """Put broom's `.fitted` and `.resid` beside the data.

        With no data it gives the fitted rows, with `.hat`, `.sigma`, `.cooksd` and `.std.resid`.

        Examples
        --------
        >>> list(lm("mpg ~ weight", load_dataset("Auto")).augment().columns[:5])
        ['mpg', 'weight', '.fitted', '.resid', '.hat']
        """
        model = self._regression
        if new_data is None and newdata is None:
            return add_columns(self._take_fitted_rows(), model.influence(), first=False)
        frame = rows_to_predict(new_data, newdata)
        design = replay_rows(self, Table.of(frame), with_outcome=True)
        columns = {".fitted": self._predict_link(design)}
        if design.outcome is not None and not design.outcome.is_nominal:
            columns[".resid"] = design.outcome.values - model.family.mean(columns[".fitted"])
        return add_columns(frame, columns, first=False)

    def _take_fitted_rows(self) -> pd.DataFrame:
        """Give the user's own columns if the data was kept, and otherwise the design's."""
        training, given = self._regression.training, self._arguments
        if given is None:
            design = training.design
            rows = pd.DataFrame(design.x.dense(), self._regression.labels, list(design.names))
            classes, y = self._classes, training.y
            y = y if classes is None else evolve(classes, values=y).to_array()
            rows.insert(0, design.outcome_name, y, allow_duplicates=True)
            return rows
        frame = without_string_views(given.data)
        frame = frame if given.subset is None else frame.take(given.subset)
        with record_warnings():
            used = given.formula.check(Table.of(frame), self._plan.encoding)
        frame = frame[[name for name in frame if str(name) in used]]
        return frame if training.design.rows is None else frame.take(training.design.rows)

    @public
    def update(self, formula: FormulaLike = None, **changes: Any) -> "LinearFit":
        """Fit again with some arguments changed. In `formula`, a dot stands for the old side.

        Examples
        --------
        >>> model = lm("mpg ~ weight + year", load_dataset("Auto"))
        >>> list(model.update(". ~ . - year + horsepower").coef().index)
        ['(Intercept)', 'weight', 'horsepower']
        """
        if (given := self._arguments) is None:
            raise ArgumentError(
                "update() needs a fit by lm() or glm(), which keeps its data. For a workflow, use "
                "update_formula() and fit it again."
            )
        arguments = {name: getattr(given, name) for name in ("data", "subset", "weights")}
        arguments |= {} if given.family is None else {"family": given.family}
        check_keywords("update() of this fit", changes, ["formula", *arguments])
        if "data" in changes:
            given.refuse_other_rows(changes["data"], {"subset", "weights"} - changes.keys())
        trials = None
        if formula is None:
            formula = given.formula
        elif isinstance(formula, str):
            if isinstance(given.family, BinomialFamily):
                formula, trials = rewrite_as_proportions(formula, None)
            formula = update_formula_terms(given.formula, str(formula), Table.of(given.data).names)
        # The trials of a `cbind` outcome go with that outcome.
        same_outcome = as_formula(formula).outcome_name == given.formula.outcome_name
        if trials is not None or (isinstance(given.weights, Expression) and not same_outcome):
            arguments["weights"] = trials
        return (lm if given.family is None else glm)(formula, **arguments | changes)

    anova = anova
    confint = inference.confint
    vcov = inference.vcov
    AIC = inference.AIC
    BIC = inference.BIC
    logLik = inference.logLik
    deviance = inference.deviance
    nobs = inference.nobs
    hatvalues = inference.hatvalues
    rstandard = inference.rstandard
    rstudent = inference.rstudent
    cooks_distance = inference.cooks_distance
    vif = inference.vif


@engine_fit.register
def _linear_engine_fit(model: RegressionModel, fit: ModelFit) -> LinearFit:
    return fit if isinstance(fit, LinearFit) else convert_fit(fit, LinearFit)


@public
def lm(formula: FormulaLike, data: Data, subset: Any = None, weights: Any = None) -> LinearFit:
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
    return _fit_call(check_call(formula, data, subset, weights))


@public
def glm(
    formula: FormulaLike,
    family: Any = "gaussian",
    data: Data = None,
    weights: Any = None,
    subset: Any = None,
) -> LinearFit:
    """Fit a generalised linear model.

    Parameters
    ----------
    formula, data, weights, subset
        As in `lm`.
    family
        `gaussian`, `binomial`, `poisson`, `Gamma`, `quasibinomial` or `quasipoisson`: by name, or
        called with a link, as in `binomial(link="probit")`. A binomial outcome is two classes,
        True/False or 0/1; `cbind(successes, failures)`; or proportions, with the numbers of trials
        as `weights`.

    Examples
    --------
    >>> model = glm("default ~ balance", family="binomial", data=load_dataset("Default"))
    >>> model.tidy()["estimate"].round(4).tolist()
    [-10.6513, 0.0055]
    """
    if data is None and hasattr(family, "shape"):
        advice = "The second argument is the family. Pass the data by name: glm(formula, data=...)."
        refuse("family", "a family's name", family, advice)
    if isinstance(family := as_family(family), BinomialFamily):
        formula, weights = rewrite_as_proportions(formula, weights)
    return _fit_call(check_call(formula, data, subset, weights, family))


def _fit_call(call: LinearCall) -> LinearFit:
    spec, table = _LM, make_weighted_table(call.data, call.weights)
    if call.family is not None:
        classifies = isinstance(call.family, BinomialFamily) and has_classes(call, table)
        spec = _make_glm_spec(call.family, classifies)
    return evolve(fit_spec(LinearFit, spec, call, table), arguments=call)


@cache
def _make_glm_spec(family: Family, classifies: bool) -> ModelSpec:
    return (logistic_reg() if classifies else _LM).set_engine("glm", family=family)
