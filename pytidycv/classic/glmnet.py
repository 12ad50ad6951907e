"""R's `glmnet`: the whole path of a ridge, lasso or elastic net, from a matrix and an outcome."""

from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.classic.glmnet_inputs import drop_weightless, read_new_rows, read_training
from pytidycv.core.absent import PublicObject
from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_choice, check_flag, check_number, public, refuse
from pytidycv.core.column import MISSING, Column
from pytidycv.core.display import printable
from pytidycv.core.errors import ArgumentError, FitError
from pytidycv.core.wording import align_numbers
from pytidycv.engines.base import Training
from pytidycv.engines.likelihoods import Family
from pytidycv.engines.net.engine import NetEngine, read_penalties
from pytidycv.engines.net.glmnet import BinomialNet, GaussianNet, MultinomialNet, PoissonNet
from pytidycv.engines.net.model import NetModel
from pytidycv.engines.net.problem import NetCoefficients
from pytidycv.engines.printing import format_columns
from pytidycv.fitting.model_fit import ModelFit, engine_fit
from pytidycv.plots.style import Plot

_ENGINES = {x.family: x for x in (GaussianNet, BinomialNet, PoissonNet, MultinomialNet)}
_TYPES = ("link", "response", "coefficients", "nonzero", "class")


@public
def glmnet(
    x: Any,
    y: Any,
    family: Any = "gaussian",
    weights: Any = None,
    offset: Any = None,
    alpha: float = 1,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    lambda_: Any = None,
    standardize: bool = True,
    intercept: bool = True,
    thresh: float = 1e-7,
    *,
    penalty_factor: Any = None,
    maxit: int = 100_000,
) -> "GlmnetFit":
    """Fit a ridge, lasso or elastic net at each penalty of a path, as R's `glmnet` does.

    Parameters
    ----------
    x, y
        A table or array of numbers with no intercept column, and the outcome of each of its rows.
    family
        "gaussian", "binomial" (which models the second class), "poisson" or "multinomial".
    weights, offset
        A number for each row.
    alpha
        1 is the lasso, 0 is ridge, and between them is the elastic net.
    nlambda, lambda_min_ratio
        The most penalties in the path, and its last as a share of its first.
    lambda_
        Your own penalties, in place of that path.
    standardize, intercept, penalty_factor, thresh, maxit
        As for the engine "glmnet".

    Examples
    --------
    >>> hitters = load_dataset("Hitters").dropna()
    >>> x = model_matrix("Salary ~ .", hitters).iloc[:, 1:]
    >>> lasso = glmnet(x, hitters["Salary"])
    >>> lasso.df[[0, 9, 39]].tolist()
    [0, 4, 12]
    >>> int((coef(lasso, s=100) != 0).sum())
    6
    """
    engine = build_engine(
        family,
        alpha,
        lambda_,
        nlambda=nlambda,
        lambda_min_ratio=lambda_min_ratio,
        standardize=standardize,
        intercept=intercept,
        thresh=thresh,
        penalty_factor=penalty_factor,
        maxit=maxit,
    )
    return fit_path(engine, *read_training(x, y, engine.family, weights, offset))


def build_engine(family: Any, alpha: float, lambda_: Any, **arguments: Any) -> NetEngine:
    if isinstance(family, Family):
        family = family.name if family.is_canonical else str(family)
    name = check_choice("family", getattr(family, "__name__", family), _ENGINES)
    return _ENGINES[name](
        mixture=check_number("alpha", alpha, 0, 1),
        path_values=None if lambda_ is None else read_penalties("lambda_", lambda_),
        **arguments,
    )


def fit_path(
    engine: NetEngine, training: Training, classes: Column | None, by_name: bool
) -> "GlmnetFit":
    model = engine.prepare_model(drop_weightless(training))
    if not len(model.problem.scales.used):
        raise FitError("Every column of `x` is constant, so there is nothing to predict from.")
    _ = model.path
    return GlmnetFit(model, classes, by_name, exact=None)


@engine_fit.register(NetModel)
def _extract_path(model: NetModel, fit: ModelFit) -> "GlmnetFit":
    return GlmnetFit(model, fit._classes, by_name=True, exact=model.engine.exact)


@frozen(eq=False, repr=False)
class GlmnetFit(PublicObject):
    """The path that `glmnet` fits, which `extract_fit_engine` also gives for a "glmnet" model.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> glmnet(auto[["weight", "year"]], auto["mpg"], lambda_=[0.1, 5]).lambda_.tolist()
    [5.0, 0.1]
    """

    _model: NetModel
    # The outcome's classes, without rows.
    _classes: Column | None
    # Whether the columns had names of their own.
    _by_name: bool
    # The default of `exact`.
    _exact: bool | None

    @property
    def lambda_(self) -> Floats:
        """The penalties, from the largest down."""
        return self._model.path.penalties.copy()

    @property
    def df(self) -> Ints:
        """The number of predictors in use at each penalty."""
        return np.asarray(self._model.path.coefficients.slopes.any(axis=1).sum(axis=1))

    @property
    def dev_ratio(self) -> Floats:
        """The share of the null deviance that is explained at each penalty."""
        return self._model.path.explained.copy()

    @property
    def nulldev(self) -> float:
        """The deviance with no predictors."""
        return self._model.path.null_deviance * self._model.total_weight

    @property
    def a0(self) -> Any:
        """The intercept at each penalty."""
        return self.coef().iloc[0]

    @property
    def beta(self) -> Any:
        """The slopes, with a column for each penalty."""
        return self.coef().iloc[1:]

    @public
    def deviance(self) -> Floats:
        """Give the deviance at each penalty."""
        return (1 - self.dev_ratio) * self.nulldev

    def _find_coefficients(self, s: Any, exact: bool | None) -> NetCoefficients:
        model, path = self._model, self._model.path
        exact = self._exact if exact is None else check_flag("exact", exact)
        if s is None:
            return path.coefficients
        if isinstance(s, str):
            refuse("s", "one penalty or several", s, "Only cv_glmnet() chooses a penalty by name.")
        amounts = read_penalties("s", s)
        found = path.interpolate(amounts)
        beyond = (amounts < path.penalties[-1]) | (amounts > path.penalties[0])
        if exact is not False and (solved := beyond | bool(exact)).any():
            better = model.solve(amounts[solved].tolist())
            found.constants[solved], found.slopes[solved] = better.constants, better.slopes
        return found

    def _label(self, values: Any, index: Any, s: Any, outputs: list[str]) -> Any:
        """Label values shaped (penalties, outputs, rows). One number for `s` has no axis."""
        if s is not None and not np.ndim(s):
            if outputs:
                return pd.DataFrame(values[0].T, index, outputs, copy=True)
            return pd.Series(values[0, 0], index, name=f"s={s:g}", copy=True)
        names = [f"s{step}" for step in range(len(values))]
        names = names if s is None else [f"s={each:g}" for each in read_penalties("s", s)]
        columns = pd.MultiIndex.from_product([names, outputs]) if outputs else names
        return pd.DataFrame(values.reshape(len(columns), -1).T, index, columns, copy=True)

    def _refit(self, exact: bool | None, x: Any, y: Any, weights: Any, offset: Any) -> "GlmnetFit":
        """R needs the training rows again for an exact answer, and fits whichever it is given."""
        if all(each is None for each in (x, y, weights, offset)):
            return self
        if not exact or x is None or y is None:
            raise ArgumentError(
                "`x` and `y` are training rows to fit again, and go together with exact=True. You "
                "can leave them out: the fit keeps what it needs. New rows go in `newx`."
            )
        engine = self._model.engine
        return fit_path(engine, *read_training(x, y, engine.family, weights, offset))

    @public
    def coef(
        self,
        s: Any = None,
        exact: bool | None = None,
        *,
        x: Any = None,
        y: Any = None,
        weights: Any = None,
        offset: Any = None,
    ) -> Any:
        """Give the coefficients by term: a Series for one penalty, a table for several.

        Parameters
        ----------
        s
            One penalty or a list; by default, all of the path's.
        exact
            By default an answer between two of the path's penalties is interpolated, as in R, and
            one beyond its ends is solved. True solves at each `s`. False gives the nearest end's
            answer beyond the path, as R does.
        x, y, weights, offset
            With exact=True, training rows to fit again. R needs them; here they can be left out.
        """
        fit = self._refit(exact, x, y, weights, offset)
        estimates = fit._find_coefficients(s, exact).with_intercepts()
        return self._label(estimates, ["(Intercept)", *fit._model.names], s, fit._model.outputs)

    @public
    def predict(
        self,
        newx: Any = None,
        s: Any = None,
        type: str = "link",
        exact: bool | None = None,
        newoffset: Any = None,
        *,
        x: Any = None,
        y: Any = None,
        weights: Any = None,
        offset: Any = None,
    ) -> Any:
        """Predict each row of `newx`: a Series for one penalty, a table for several.

        Parameters
        ----------
        newx, newoffset
            Rows like those of `x`, and their offsets if the model has one.
        s, exact, x, y, weights, offset
            As in `coef`.
        type
            "link", "response" (means or probabilities) or "class". "coefficients" is `coef`, and
            "nonzero" gives the positions, from 0, of the columns in use.
        """
        fit = self._refit(exact, x, y, weights, offset)
        if check_choice("type", type, _TYPES) == "coefficients":
            return fit.coef(s, exact)
        model, found = fit._model, fit._find_coefficients(s, exact)
        if type == "nonzero":
            positions = [np.flatnonzero(each.any(axis=0)) for each in found.slopes]
            return positions if s is None or np.ndim(s) else positions[0]
        if type == "class" and not model.classes:
            refuse("type", '"link" or "response" for a numeric outcome', type)
        if newx is None:
            refuse("newx", "the rows to predict", newx, "For the coefficients, use coef().")
        design, index = read_new_rows(newx, newoffset, model.names, fit._by_name, model.has_offset)
        linear = model.predict_linear(design, found)
        if type == "link":
            if model.outputs:
                # As in `coef`, the classes' intercepts sum to zero.
                linear -= (found.constants - found.slopes @ found.centre).mean(1)[:, None, None]
            return self._label(linear, index, s, model.outputs)
        if type == "response":
            return self._label(model.find_means(linear), index, s, model.outputs)
        return fit._label_classes(linear, index, s)

    def _label_classes(self, linear: Floats, index: Any, s: Any) -> Any:
        assert self._model.classes
        assert self._classes is not None
        best = self._model.classes.present[choose_classes(linear)]
        codes = self._label(np.where(np.isnan(linear[:, 0]), MISSING, best)[:, None], index, s, [])
        classes = self._classes

        def label(column: "pd.Series[int]") -> "pd.Series[Any]":
            named = evolve(classes, values=column.to_numpy()).to_array()
            return pd.Series(named, index, name=column.name)

        if isinstance(codes, pd.Series):
            return label(codes)
        return pd.concat([label(column) for _, column in codes.items()], axis=1)

    @public
    def tidy(self, return_zeros: bool = False) -> pd.DataFrame:
        """Give broom's table: a row for each term and step of the path, where it is not zero."""
        model, path = self._model, self._model.path
        estimates = path.coefficients.with_intercepts().transpose(1, 2, 0)
        kept = (estimates != 0) | check_flag("return_zeros", return_zeros)
        outputs, terms, steps = kept.nonzero()
        columns = {"class": np.array(model.outputs, dtype=object)[outputs]} if model.outputs else {}
        columns |= {
            "term": np.array(["(Intercept)", *model.names], dtype=object)[terms],
            "step": steps + 1,
            "estimate": estimates[kept],
            "lambda": path.penalties[steps],
            "dev.ratio": path.explained[steps],
        }
        return pd.DataFrame(columns)

    @public
    def glance(self) -> pd.DataFrame:
        """Give the null deviance, the solver's steps and the number of rows."""
        steps, n_rows = self._model.path.coefficients.steps, self._model.n_rows
        return pd.DataFrame([{"nulldev": self.nulldev, "npasses": steps, "nobs": n_rows}])

    @public
    def autoplot(
        self,
        xvar: str = "lambda",
        *,
        min_penalty: float = 0,
        best_penalty: float | None = None,
        top_n: int = 3,
    ) -> Plot:
        """Draw each coefficient along the path.

        Parameters
        ----------
        xvar
            Against the penalty ("lambda"), the coefficients' L1 norm ("norm") or the share of
            deviance explained ("dev").
        min_penalty, best_penalty, top_n
            The least penalty to show, one to mark, and how many of the largest terms to name.
        """
        return self._model.plot_path(
            xvar=xvar, min_penalty=min_penalty, best_penalty=best_penalty, top_n=top_n
        )

    def __repr__(self) -> str:
        # As in R, four digits of each and six of the largest, unless that would show only zeros.
        penalties = np.array([float(f"{each:.4g}") for each in self.lambda_])
        rounded = penalties.round(5 - int(np.log10(penalties[0] or 1) // 1))
        columns = {
            "": [str(step + 1) for step in range(len(self.df))],
            "Df": list(map(str, self.df)),
            "%Dev": [f"{abs(share) * 100:.2f}" for share in self.dev_ratio],
            "Lambda": align_numbers(rounded if rounded[penalties > 0].all() else penalties),
        }
        return printable(f"{self._model.title}\n\n{format_columns(columns)}")


def choose_classes(linear: Floats) -> Ints:
    """Give each row's likeliest class. As in R's glmnet, the first wins a tie."""
    return (linear[:, 0] > 0).astype(int) if linear.shape[1] == 1 else linear.argmax(axis=1)
