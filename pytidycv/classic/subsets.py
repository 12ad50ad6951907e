"""`regsubsets`: the subset search of R's leaps, thin over the engine of that name."""

from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.classic.call import check_call, fit_spec, make_weighted_table
from pytidycv.core.absent import PublicObject
from pytidycv.core.checks import check_choice, check_flag, check_whole, public, refuse
from pytidycv.core.display import printable
from pytidycv.core.errors import warn
from pytidycv.core.matrix import MAX_COLUMNS
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.core.vectors import read_vector, refuse_other_index
from pytidycv.core.wording import count_noun
from pytidycv.engines.subsets.model import TIDY_NAMES, SubsetsModel
from pytidycv.fitting.model_fit import ModelFit, engine_fit
from pytidycv.fitting.predicting import replay_rows, rows_to_predict
from pytidycv.models import linear_reg
from pytidycv.plots.style import Plot


def _make_criterion(name: str) -> Any:
    return property(lambda self: pd.Series(self._model.criteria()[name], self._ids, name=name))


def _describe_search(model: SubsetsModel) -> str:
    sizes = model.chosen.sum(axis=1)
    return (
        "Subset selection object\n"
        f"{count_noun(len(model.names), 'Variable')}{' (and intercept)' * model.intercept}\n"
        f"{count_noun(np.bincount(sizes).max(), 'subset')} of each size up to {sizes[-1]:,}\n"
        f"Selection Algorithm: {model.method}"
    )


@frozen(eq=False, repr=False)
class SubsetsSummary(PublicObject):
    """The subsets and their criteria, each under its `id`, which counts from 1."""

    _model: SubsetsModel

    rsq, rss, adjr2, cp, bic = map(_make_criterion, ("rsq", "rss", "adjr2", "cp", "bic"))

    @property
    def _ids(self) -> pd.RangeIndex:
        return pd.RangeIndex(1, len(self._model.rss) + 1, name="id")

    @property
    def which(self) -> pd.DataFrame:
        """True where a subset holds a term."""
        first = ["(Intercept)"] * self._model.intercept
        marks = np.hstack([np.ones((len(self._ids), len(first)), bool), self._model.chosen])
        return pd.DataFrame(marks, self._ids, [*first, *self._model.names])

    @property
    def outmat(self) -> pd.DataFrame:
        """A star where a subset holds a predictor."""
        stars = np.where(self._model.chosen, "*", " ")
        return pd.DataFrame(stars, self._ids, list(self._model.names))

    def __repr__(self) -> str:
        stars = self.outmat.to_string(max_rows=100, max_cols=100, line_width=80, index_names=False)
        return printable(f"{_describe_search(self._model)}\n{stars}")


@frozen(eq=False, repr=False)
class SubsetsFit(PublicObject):
    """What `regsubsets` returns, and `extract_fit_engine` gives for the engine "leaps".

    Its subsets are numbered from 1, as in R: by default, subset k is the best of k predictors.
    """

    _subsets: SubsetsModel
    # The same model with its preprocessor.
    _fit: ModelFit

    def __repr__(self) -> str:
        return _describe_search(self._subsets)

    @public
    def summary(self) -> SubsetsSummary:
        """Give `which` and `outmat`, and the criteria `rsq`, `rss`, `adjr2`, `cp` and `bic`."""
        return SubsetsSummary(self._subsets)

    @public
    def tidy(self) -> pd.DataFrame:
        """Give a row for each subset: True for the terms that it holds, then its criteria."""
        criteria = self._subsets.criteria()
        scores = pd.DataFrame({name: criteria[ours] for name, ours in TIDY_NAMES.items()})
        return pd.concat([self.summary().which.reset_index(drop=True), scores], axis=1)

    @public
    def coef(self, id: Any = None) -> Any:
        """Give the coefficients of one subset; for several, a list of them."""
        if pd.api.types.is_list_like(id):
            return [self.coef(each) for each in id]
        return self._subsets.subset_coefficients(self._find_row(id))

    @public
    def predict(
        self, new_data: Data = None, id: int | None = None, *, newdata: Data = None
    ) -> "pd.Series[float]":
        """Predict each row from one subset. A row with a missing predictor gets NaN."""
        row = self._find_row(id)
        frame = rows_to_predict(_name_columns(new_data), _name_columns(newdata))
        design = replay_rows(self._fit, Table.of(frame))
        values = self._subsets.predict_subsets(design, np.array([row]))[0]
        return pd.Series(values, frame.index, name=".pred")

    @public
    def autoplot(self, type: str = "subsets", **options: Any) -> Plot:
        """Draw the "subsets", ranked by `scale` ("bic", "Cp", "adjr2", "r2"), or the "criteria"."""
        return self._fit.autoplot(check_choice("type", type, self._subsets.plots()), **options)

    def _find_row(self, id: object) -> int:
        if id is None or (np.isscalar(id) and id == 0):
            advice = "Subsets count from 1. To find the best, use summary(fit).bic.idxmin()."
            refuse("id", "the number of a subset", id, advice)
        return check_whole("id", id, 1, len(self._subsets.rss)) - 1


@engine_fit.register
def _subsets_engine_fit(model: SubsetsModel, fit: ModelFit) -> SubsetsFit:
    return SubsetsFit(model, fit)


@public
def regsubsets(
    x: Any,
    data: Data = None,
    weights: Any = None,
    nbest: int = 1,
    nvmax: int | None = 8,
    force_in: Any = None,
    force_out: Any = None,
    intercept: bool = True,
    method: str = "exhaustive",
    really_big: bool = False,
    *,
    y: Any = None,
    subset: Any = None,
) -> SubsetsFit:
    """Find, for each number of predictors, the subset that fits best by least squares.

    The result has `summary`, `coef`, `predict`, `tidy` and `autoplot`. To choose the number by
    cross-validation, tune `linear_reg().set_engine("leaps", nvmax=tune())`.

    Parameters
    ----------
    x, data
        A formula and its data. Each dummy of a category is a predictor of its own.
    y
        The outcome, if `x` is a table or matrix of predictors instead.
    weights, subset
        As in `lm`.
    nbest
        How many subsets of each size an exhaustive search keeps.
    nvmax
        The largest size; None for all.
    force_in, force_out
        Columns of the model matrix that every subset holds, or none does: names, or positions.
    intercept
        False fits without one, as `0 +` in the formula does.
    method
        "exhaustive", "forward" or "backward".
    really_big
        Whether to try an exhaustive search that could take hours.

    Examples
    --------
    >>> search = regsubsets("Salary ~ .", load_dataset("Hitters").dropna())
    >>> best = summary(search).bic.idxmin()
    >>> coef(search, best).index.tolist()
    ['(Intercept)', 'AtBat', 'Hits', 'Walks', 'CRBI', 'DivisionW', 'PutOuts']
    """
    if getattr(x, "ndim", None) == 2 or hasattr(x, "columns"):
        x, data = _make_formula_and_data(x, data if y is None else y)
    elif y is not None:
        refuse("y", "left out when `x` is a formula", y)
    if not check_flag("intercept", intercept):
        if not isinstance(x, str):
            refuse("intercept", "left out unless `x` is a string", intercept, "Write - 1 in `x`.")
        x += " - 1"
    spec = linear_reg().set_engine(
        "leaps",
        nvmax=MAX_COLUMNS if nvmax is None else nvmax,
        method=method,
        nbest=nbest,
        force_in=force_in,
        force_out=force_out,
        really_big=really_big,
    )
    call = check_call(x, data, subset, weights)
    table = make_weighted_table(call.data, call.weights)
    fit: SubsetsFit = fit_spec(ModelFit, spec, call, table).extract_fit_engine()
    width, rank = fit._subsets.n_searched, fit._subsets.rank
    if rank < width:
        warn(
            f"Of the {width:,} predictors, {width - rank:,} can be computed from the "
            f"others in these rows, so no subset holds more than {rank:,}."
        )
    return fit


def _name_columns(x: Any) -> Any:
    """Name the columns of a matrix as R's `as.data.frame` does."""
    if isinstance(x, np.ndarray) and x.ndim == 2:
        return pd.DataFrame(x, columns=[f"V{j + 1}" for j in range(x.shape[1])])
    return x


def _make_formula_and_data(x: Any, y: Any) -> tuple[str, pd.DataFrame]:
    frame = as_frame(_name_columns(x), "x")
    column = read_vector("y", y, f"a number for each of the {len(frame):,} rows of `x`", len(frame))
    if isinstance(x, pd.DataFrame):
        refuse_other_index("y", y, x)
    return "`(y)` ~ .", frame.assign(**{"(y)": column.to_array()})
