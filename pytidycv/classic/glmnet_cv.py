"""R's `cv.glmnet`: choosing a penalty from the path by cross-validation."""

from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.classic.glmnet import GlmnetFit, build_engine, choose_classes, fit_path
from pytidycv.classic.glmnet_inputs import drop_weightless, read_complete, read_training
from pytidycv.core.absent import PublicObject
from pytidycv.core.arrays import Floats, Ints, read_only
from pytidycv.core.checks import check_choice, check_flag, check_whole, public, refuse
from pytidycv.core.display import printable
from pytidycv.core.errors import ArgumentError, FitError, warn
from pytidycv.core.random import stream_for
from pytidycv.core.table import refuse_reordered
from pytidycv.core.wording import align_numbers
from pytidycv.engines.base import Training
from pytidycv.engines.likelihoods import PoissonFamily
from pytidycv.engines.net.model import NetModel
from pytidycv.engines.printing import format_columns
from pytidycv.plots.paths import plot_penalty_curve
from pytidycv.plots.style import Plot
from pytidycv.scoring.ranking import roc_area

# Each family's measures, with its default first.
_MEASURES = {
    "gaussian": ("mse", "deviance", "mae"),
    "poisson": ("deviance", "mse", "mae"),
    "binomial": ("deviance", "class", "auc", "mse", "mae"),
    "multinomial": ("deviance", "class", "mse", "mae"),
}
_NAMES = {
    "mse": "Mean-Squared Error",
    "mae": "Mean Absolute Error",
    "class": "Misclassification Error",
    "auc": "AUC",
}
# glmnet's deviance keeps probabilities this far from 0 and 1.
_LEAST_PROBABILITY = 1e-5
_CHOICES = ("lambda.1se", "lambda.min", "lambda_1se", "lambda_min")


@public
def cv_glmnet(
    x: Any,
    y: Any,
    weights: Any = None,
    offset: Any = None,
    lambda_: Any = None,
    type_measure: str = "default",
    nfolds: int | None = None,
    foldid: Any = None,
    *,
    grouped: bool = True,
    keep: bool = False,
    family: Any = "gaussian",
    alpha: float = 1,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    standardize: bool = True,
    intercept: bool = True,
    penalty_factor: Any = None,
    thresh: float = 1e-7,
    maxit: int = 100_000,
    seed: int | None = None,
) -> "CvGlmnetFit":
    """Cross-validate the path of `glmnet`, on the folds that R's `cv.glmnet` draws.

    The arguments that are not listed here are those of `glmnet`.

    Parameters
    ----------
    type_measure
        "deviance", "mse" or "mae"; "class" for classes; "auc" for two. The default is "mse" for
        the family "gaussian", and otherwise "deviance".
    nfolds, foldid
        The number of folds to draw (10 by default), or a label for each row's fold.
    grouped
        Whether the standard error is over folds, or over rows.
    keep
        Whether to keep each row's held-out linear predictors, as `fit_preval`.
    seed
        Draw the folds as if just after `set_seed(seed)`, and leave the global stream alone.

    Examples
    --------
    >>> hitters = load_dataset("Hitters").dropna()
    >>> x = model_matrix("Salary ~ .", hitters).iloc[:, 1:]
    >>> cv = cv_glmnet(x, hitters["Salary"], seed=1)
    >>> round(cv.lambda_1se, 1)
    69.4
    >>> predict(cv, x, s="lambda.min").shape
    (263,)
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
    measures = _MEASURES[engine.family]
    measure = check_choice("type_measure", type_measure, ("default", *measures))
    measure = measures[0] if measure == "default" else measure
    grouped, keep = check_flag("grouped", grouped), check_flag("keep", keep)
    if (engine.nlambda if engine.path_values is None else len(engine.path_values)) < 2:
        raise ArgumentError("cv_glmnet() compares penalties, so it needs two or more.")
    training, classes, by_name = read_training(x, y, engine.family, weights, offset)
    if isinstance(x, pd.DataFrame):
        refuse_reordered("foldid", foldid, x.index)
    folds = _read_folds(len(training.y), nfolds, foldid, seed)
    rows_per_fold = len(folds) / (folds.max() + 1)
    if measure == "auc" and rows_per_fold < 10:
        measure = "deviance"
        warn(
            "The folds have fewer than 10 rows each, too few for an AUC, so the deviance is used "
            "instead. To get the AUC, lower `nfolds`."
        )
    if grouped and rows_per_fold < 3:
        grouped = False
        warn(
            "The folds have fewer than 3 rows each, so the standard error is computed from single "
            "rows and not from folds. Pass grouped=False to ask for that."
        )

    fit = fit_path(engine, training, classes, by_name)
    linear = _predict_held_out(fit._model, training, folds)
    losses, sizes = _find_losses(fit._model, training, linear, folds, measure, grouped)
    mean = losses @ sizes / sizes.sum()
    std_err = np.sqrt(np.square(losses - mean[:, None]) @ sizes / sizes.sum() / (len(sizes) - 1))
    name = _NAMES.get("mse" if (measure, engine.family) == ("deviance", "gaussian") else measure)
    return CvGlmnetFit(
        fit,
        read_only(mean),
        read_only(std_err),
        name or f"{engine.family.title()} Deviance",
        read_only(folds + 1),
        (linear.T if fit._model.outputs else linear[:, 0].T) if keep else None,
        maximise=measure == "auc",
    )


def _read_folds(n_rows: int, nfolds: int | None, foldid: Any, seed: int | None) -> Ints:
    """Give each row's fold, from 0."""
    if foldid is None:
        count = check_whole("nfolds", min(10, n_rows) if nfolds is None else nfolds, 3, n_rows)
        return stream_for(seed).sample(n_rows) % count
    labels = read_complete("foldid", foldid, n_rows).as_factor()
    folds: Ints = labels.keep_observed().values.astype(int)
    count = int(folds.max()) + 1
    if count < 3:
        raise ArgumentError(f"`foldid` must name 3 folds or more, but it names {count}.")
    if nfolds is not None and not np.array_equal(nfolds, count):
        refuse("nfolds", f"left out, or the {count} folds that `foldid` names", nfolds)
    return folds


def _predict_held_out(whole: NetModel, training: Training, folds: Ints) -> Floats:
    """Give linear predictors shaped (penalties, outputs, rows).

    As in R, each fold has a path of its own, which is read at the penalties of the whole.
    """
    penalties, outputs = whole.path.penalties, whole.outputs
    # A class that a fold's training rows lack has no chance.
    linear = np.full((len(penalties), len(outputs) or 1, len(folds)), -np.inf)
    for fold in range(folds.max() + 1):
        held, others = np.flatnonzero(folds == fold), training.take(np.flatnonzero(folds != fold))
        model = whole.engine.prepare_model(
            drop_weightless(others, f"every row outside fold {fold + 1}")
        )
        found = model.predict_linear(training.design.take(held), model.path.interpolate(penalties))
        for position, output in enumerate([outputs.index(x) for x in model.outputs] or [0]):
            linear[:, output, held] = found[:, position]
    return linear


def _find_losses(
    model: NetModel, training: Training, linear: Floats, folds: Ints, measure: str, grouped: bool
) -> tuple[Floats, Floats]:
    """Give the measure of each fold or row, shaped (penalties, units), and each unit's weight."""
    weights = np.ones(len(folds)) if training.weights is None else training.weights
    if not grouped and measure != "auc":
        return _find_row_losses(model, training.y, linear, measure), weights
    order = np.argsort(folds, kind="stable")
    units = [x for x in np.split(order, np.bincount(folds).cumsum()[:-1]) if weights[x].any()]
    if measure == "auc":
        assert model.classes
        event = training.y == model.classes.present[1]
        units = [rows for rows in units if np.ptp(event[rows[weights[rows] > 0]].astype(int))]
        if len(units) < 2:
            raise FitError("An AUC needs both classes in two folds or more. Lower `nfolds`.")
        given = [None if training.weights is None else weights[rows] for rows in units]
        areas = [
            [roc_area(event[rows], each[rows], w) for rows, w in zip(units, given, strict=True)]
            for each in linear[:, 0]
        ]
        return np.array(areas), np.array([weights[rows].sum() for rows in units])
    losses = _find_row_losses(model, training.y, linear, measure)
    sizes = np.array([weights[rows].sum() for rows in units])
    return np.column_stack([losses[:, rows] @ weights[rows] for rows in units]) / sizes, sizes


def _find_row_losses(model: NetModel, y: Any, linear: Floats, measure: str) -> Floats:
    if model.classes and measure == "class":
        return np.asarray(model.classes.present[choose_classes(linear)] != y, dtype=float)
    means, truth = model.find_means(linear), y
    if model.classes:
        truth = y == model.classes.present[:, None]
        if not model.outputs:
            means = np.concatenate([1 - means, means], axis=1)
        if measure == "deviance":
            chances = (means * truth).sum(axis=1)
            return np.asarray(-2 * np.log(chances.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)))
    elif measure == "deviance" and model.engine.family == "poisson":
        return PoissonFamily().deviances(y, means[:, 0])
    errors = abs(truth - means)
    return np.asarray((errors if measure == "mae" else errors * errors).sum(axis=1))


@frozen(eq=False, repr=False)
class CvGlmnetFit(PublicObject):
    """What `cv_glmnet` gives: the measure at each penalty, and the path fitted to all rows.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> cv = cv_glmnet(auto[["weight", "year"]], auto["mpg"], seed=1)
    >>> cv.name, cv.lambda_min < cv.lambda_1se
    ('Mean-Squared Error', True)
    """

    glmnet_fit: GlmnetFit
    # The measure at each penalty, its standard error, and its name.
    cvm: Floats
    cvsd: Floats
    name: str
    # From 1, as in R.
    foldid: Ints
    # Shaped (rows, penalties), or (rows, classes, penalties); None without keep=True.
    fit_preval: Floats | None
    _maximise: bool

    @property
    def lambda_(self) -> Floats:
        """The penalties, from the largest down."""
        return self.glmnet_fit.lambda_

    @property
    def cvup(self) -> Floats:
        """The measure plus one standard error."""
        return self.cvm + self.cvsd

    @property
    def cvlo(self) -> Floats:
        """The measure less one standard error."""
        return self.cvm - self.cvsd

    @property
    def nzero(self) -> Ints:
        """The number of predictors in use at each penalty; for several classes, its median."""
        counts = np.count_nonzero(self.glmnet_fit._model.path.coefficients.slopes, axis=2)
        return np.asarray(np.ceil(np.median(counts, axis=1)), dtype=int)

    @property
    def index(self) -> dict[str, int]:
        """The positions, from 0, of `lambda_min` and `lambda_1se` among the penalties."""
        losses = -self.cvm if self._maximise else self.cvm
        # Equal counts of errors tie, in whatever order they were added up.
        least = np.nanmin(losses) + 1e-13 * abs(np.nanmin(losses))
        best = int((losses <= least).argmax())
        return {"min": best, "1se": int((losses <= least + self.cvsd[best]).argmax())}

    @property
    def lambda_min(self) -> float:
        """The penalty with the best measure; of several, the largest."""
        return float(self.lambda_[self.index["min"]])

    @property
    def lambda_1se(self) -> float:
        """The largest penalty whose measure is within one standard error of the best."""
        return float(self.lambda_[self.index["1se"]])

    def _choose_penalty(self, s: Any) -> Any:
        if not isinstance(s, str):
            return s
        return getattr(self, check_choice("s", s, _CHOICES).replace(".", "_"))

    @public
    def coef(self, s: Any = "lambda.1se", *args: Any, **kwargs: Any) -> Any:
        """Give the coefficients at "lambda.1se", "lambda.min" or any penalties.

        The other arguments are those of `GlmnetFit.coef`.
        """
        return self.glmnet_fit.coef(self._choose_penalty(s), *args, **kwargs)

    @public
    def predict(self, newx: Any = None, s: Any = "lambda.1se", *args: Any, **kwargs: Any) -> Any:
        """Predict each row of `newx` at "lambda.1se", "lambda.min" or any penalties.

        The other arguments, such as `type`, are those of `GlmnetFit.predict`.
        """
        return self.glmnet_fit.predict(newx, self._choose_penalty(s), *args, **kwargs)

    @public
    def tidy(self) -> pd.DataFrame:
        """Give broom's table: the measure at each penalty, give or take one standard error."""
        names = ("lambda", "estimate", "std.error", "conf.low", "conf.high", "nzero")
        columns = (self.lambda_, self.cvm, self.cvsd, self.cvlo, self.cvup, self.nzero)
        return pd.DataFrame(dict(zip(names, columns, strict=True)))

    @public
    def glance(self) -> pd.DataFrame:
        """Give the two chosen penalties and the number of rows."""
        row = {"lambda.min": self.lambda_min, "lambda.1se": self.lambda_1se}
        return pd.DataFrame([row | {"nobs": len(self.foldid)}])

    @public
    def autoplot(self) -> Plot:
        """Draw the measure against the penalty, and mark `lambda_min` and `lambda_1se`."""
        return plot_penalty_curve(self.tidy(), self.name, self.lambda_min, self.lambda_1se)

    def __repr__(self) -> str:
        rows = list(self.index.values())
        columns = {
            "": list(self.index),
            "Lambda": align_numbers(self.lambda_[rows], 3),
            "Index": [str(row + 1) for row in rows],
            "Measure": align_numbers(self.cvm[rows]),
            "SE": align_numbers(self.cvsd[rows]),
            "Nonzero": list(map(str, self.nzero[rows])),
        }
        title = f"{self.glmnet_fit._model.title}, in {self.foldid.max()} folds"
        return printable(f"{title}\n\nMeasure: {self.name}\n\n{format_columns(columns)}")
