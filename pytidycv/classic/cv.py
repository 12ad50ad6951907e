"""`cv_glm`: the cross-validation of R's `boot` package."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from attrs import evolve, frozen

from pytidycv.classic.call import make_weighted_table
from pytidycv.classic.inference import find_regression
from pytidycv.classic.linear import LinearFit
from pytidycv.core.absent import PublicObject
from pytidycv.core.arrays import Floats, Ints, read_only
from pytidycv.core.checks import check_whole, public, refuse
from pytidycv.core.design import Design
from pytidycv.core.errors import FitError, PytidycvError, record_warnings, warn
from pytidycv.core.folds import Partition
from pytidycv.core.random import stream_for
from pytidycv.core.stream import Stream
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.core.wording import number_text
from pytidycv.engines.likelihoods import Family
from pytidycv.engines.linear.regression import LEAST_SQUARES
from pytidycv.engines.linear.sharing import LinearPredictions
from pytidycv.fitting.fit import fit_table
from pytidycv.fitting.model_fit import ModelFit, find_fit
from pytidycv.fitting.plan import Plan
from pytidycv.fitting.training import complete_rows, make_shared_job, read_outcome

Cost = Callable[[Floats, Floats], float]


@frozen(eq=False, repr=False)
class CrossValidation(PublicObject):
    """What `cv_glm` returns."""

    # The number of folds that was used.
    K: int
    # The estimate of prediction error; then the same, adjusted for training on fewer rows.
    delta: Floats
    # What `delta` measures, in words.
    cost: str

    def __repr__(self) -> str:
        raw, adjusted = (number_text(each, 7) for each in self.delta)
        return (
            f"Cross-validation with K = {self.K:,} folds\nCost: {self.cost}\n"
            f"delta: {raw} (raw), {adjusted} (adjusted)"
        )


@public
def cv_glm(
    data: Data,
    glmfit: ModelFit | None = None,
    cost: Cost | None = None,
    K: int | None = None,
    *,
    fit: ModelFit | None = None,
    seed: int | None = None,
) -> CrossValidation:
    """Estimate the prediction error of an `lm` or `glm` fit by cross-validation.

    Parameters
    ----------
    data
        The rows. The model's formula is fitted to these, whatever it was first fitted to.
    glmfit, fit
        The fit, under either name.
    cost
        A function of the outcomes and the predicted means, as arrays; by default the mean squared
        error. Two classes are 0 and 1.
    K
        The number of folds; by default leave-one-out. As in R, it moves to the nearest number that
        gives folds of about one size.
    seed
        As `set_seed(seed)` just before, but the global stream is left alone.

    Returns
    -------
    `.delta` holds the estimate and its adjustment for bias, and `.K` the number of folds.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> cv_glm(auto, glm("mpg ~ horsepower", data=auto)).delta.round(5).tolist()
    [24.23151, 24.23114]
    """
    if isinstance(data, ModelFit):
        refuse("data", "a DataFrame", data, "The data comes first: cv_glm(data, glmfit).")
    given = find_fit(fit if glmfit is None else glmfit, "glmfit")
    family = find_regression(given, "cv_glm").family
    if cost is not None and not callable(cost):
        refuse("cost", "a function of outcomes and predictions", cost, "Pass K by keyword: K=10.")
    call = given._arguments if isinstance(given, LinearFit) else None
    if call is not None:
        call.refuse_other_rows(data, ["weights"])
    plan = given._plan
    table = plan.check_table(make_weighted_table(as_frame(data), call and call.weights))
    whole, prepared = fit_table(LinearFit, plan, table)
    # Rows of weight zero are not fitted, but they are scored.
    complete = complete_rows(prepared, table)
    table = _drop_unused_levels(table if complete is None else table.take(complete))
    with record_warnings():
        design = whole._learned.replay(table, outcome=True)
    assert design.outcome is not None
    y, name = design.outcome.values, "mean squared error"
    if whole._classes is not None:
        event = whole._classes.levels[prepared.training.y.max()]
        y = (read_outcome(plan, design).recode([event])[0] == 0).astype(np.float64)
        name += f' of the probability of "{event}" (the Brier score)'
    count, folds = _draw_folds(len(y), K, stream_for(seed))
    # As in a workflow, a category's level that a fold lacks does not keep its rows from counting.
    fitter = _FoldFitter(evolve(plan, as_workflow=True), table, folds, family, y, cost)
    with record_warnings() as notes:
        truth, predicted, on_all_rows = fitter.run()
    if notes:
        warn("In some folds: " + " ".join(notes[:3]))
    sizes = np.bincount(folds.labels[0][~np.isnan(predicted)], minlength=len(folds))
    if cost is None:
        estimate = _compute_cost(None, truth, predicted)
    else:
        name = f"the function {getattr(cost, '__name__', type(cost).__name__)}"
        parts = map(folds.out_id, np.flatnonzero(sizes).tolist())
        costs = [_compute_cost(cost, truth[part], predicted[part]) for part in parts]
        estimate = float(np.average(costs, weights=sizes[sizes > 0]))
    apparent = _compute_cost(cost, y, family.mean(whole._predict_link(design)))
    adjusted = estimate + apparent - np.average(on_all_rows, weights=sizes)
    return CrossValidation(count, read_only(np.array([estimate, adjusted])), name)


@frozen(eq=False)
class _FoldFitter:
    """Fits each fold, by work that the engine shares or else by a refit."""

    plan: Plan
    table: Table
    folds: Partition
    family: Family
    # For two classes, 0 and 1.
    y: Floats
    cost: Cost | None

    def run(self) -> tuple[Floats, Floats, Floats]:
        """Give each row's outcome and held-out prediction, and each fold's cost on all rows."""
        truth, predicted = self.y.copy(), np.full(len(self.y), np.nan)
        costs, pending = np.zeros(len(self.folds)), np.ones(len(self.folds), dtype=bool)
        with suppress(FitError):
            if shared := self._share():
                folds, rows, means, on_all_rows = shared
                predicted[rows], costs[folds], pending[folds] = means, on_all_rows, False
        for fold in np.flatnonzero(pending).tolist():
            try:
                outcome, means = self._refit(fold)
            except PytidycvError as error:
                raise type(error)(f"A fold could not be fitted. {error}") from None
            rows = self.folds.out_id(fold)
            truth[rows], predicted[rows] = outcome[rows], means[rows]
            costs[fold] = _compute_cost(self.cost, outcome, means)
        return truth, predicted, costs

    def _share(self) -> tuple[Ints, Ints, Floats, Floats] | None:
        """Give the folds that need no refit, their rows with predictions, and their costs."""
        plan, engine = self.plan, self.plan.spec.build_engine()
        assert engine.shares_from is not None
        job = make_shared_job(plan, engine, self.table, self.folds, engine.shares_from)
        # A fold that lacks a level loses a column, so the engine does not vouch for it.
        shared = job and engine.share(job)
        if not (job and isinstance(shared, LinearPredictions) and len(shared.resamples)):
            return None
        rows = self.folds.held_out(shared.resamples)[0] if shared.rows is None else shared.rows
        means = shared.predictions.values[0]
        if plan.classifies:
            means = means[:, job.training.y.max()]
        return shared.resamples, rows, means, self._score_all_rows(shared, job.design)

    def _refit(self, fold: int) -> tuple[Floats, Floats]:
        """Give the outcomes and the predictions of all rows, by one fold's model."""
        fit, _ = fit_table(LinearFit, self.plan, self.table.take(self.folds.in_id(fold)))
        design = fit._learned.replay(self.table, outcome=fit._classes is None)
        # An outcome such as scale(y) is on each fold's own scale.
        outcome = self.y if design.outcome is None else design.outcome.values
        return outcome, self.family.mean(fit._predict_link(design))

    def _score_all_rows(self, shared: LinearPredictions, design: Design) -> Floats:
        y = self.y
        columns = np.column_stack([np.ones(len(y)), design.x.dense() - shared.shift])
        coefficients = shared.coefficients()
        offset = 0.0 if design.offset is None else design.offset
        if self.cost is None and self.family == LEAST_SQUARES:
            # The triangle of a QR has the same sums of squares as the rows, however many they are.
            triangle = np.asarray(np.linalg.qr(np.column_stack([columns, y - offset]), mode="r"))
            residuals = triangle[:, -1] - coefficients @ triangle[:, :-1].T
            return np.asarray(np.einsum("ij,ij->i", residuals, residuals) / len(y))
        means = (self.family.mean(columns @ each + offset) for each in coefficients)
        return np.array([_compute_cost(self.cost, y, each) for each in means])


def _draw_folds(n: int, K: int | None, stream: Stream) -> tuple[int, Partition]:
    if n < 2:
        raise FitError("cv_glm() needs two rows or more that have no missing value.")
    count = n if K is None else check_whole("K", K, 2, n)
    if count < n:
        even = np.round(n / np.arange(1, n // 2 + 1))
        count = int(even[abs(even - count).argmin()])
        if count != K:
            warn(f"`K` has been changed from {K} to {count}, to give folds of more even size.")
    drawn = stream.sample(count * -(-n // count), n) % count
    # A fold may have drawn no row.
    numbers = np.cumsum(np.bincount(drawn) > 0) - 1
    labels = numbers[drawn].astype(np.min_scalar_type(-count))
    return count, Partition(labels[None], int(numbers[-1]) + 1)


def _drop_unused_levels(table: Table) -> Table:
    columns = table.read(table.names)
    return table.assign(
        {name: x.keep_observed() for name, x in columns.items() if x.kind == "category"}
    )


def _compute_cost(cost: Cost | None, truth: Floats, predicted: Floats) -> float:
    if (unscored := np.isnan(predicted)).any():
        truth, predicted = truth[~unscored], predicted[~unscored]
    if cost is None:
        return float(np.square(truth - predicted).mean())
    value = cost(read_only(truth), read_only(predicted))
    if np.ndim(value) or value is None or isinstance(value, str):
        refuse("cost", "a function that returns one number, such as a mean", cost)
    return float(value)
