"""`cv_glm`: the cross-validation of R's `boot` package."""

from collections.abc import Callable

import numpy as np
from attrs import evolve, frozen

from pytidycv.classic.linear import ClassicFit, with_weights
from pytidycv.core.arrays import Floats, read_only
from pytidycv.core.checks import check_whole, public, refuse
from pytidycv.core.errors import FitError, recorded_warnings, warn
from pytidycv.core.folds import Partition
from pytidycv.core.random import Stream, stream_for
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.engines.linear.lm import LeastSquaresModel
from pytidycv.engines.linear.regression import RegressionModel
from pytidycv.evaluation.control import Control
from pytidycv.evaluation.held_out import gathered
from pytidycv.evaluation.report import Job, Note, Report
from pytidycv.evaluation.run import run
from pytidycv.evaluation.schedule import make_schedule
from pytidycv.fitting.fit import trained
from pytidycv.fitting.model_fit import ModelFit
from pytidycv.fitting.state import FitState, checked_fit
from pytidycv.fitting.training import complete_rows, read_outcome

Cost = Callable[[Floats, Floats], float]


@frozen(eq=False)
class CrossValidation:
    """What `cv_glm` returns."""

    # The number of folds that was used.
    K: int
    # The estimate of prediction error; then the same, adjusted for training on fewer rows.
    delta: Floats


@public
def cv_glm(
    data: Data,
    glmfit: FitState | None = None,
    cost: Cost | None = None,
    K: int | None = None,
    *,
    fit: FitState | None = None,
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
    if isinstance(data, FitState):
        refuse("data", "a DataFrame", data, "The data comes first: cv_glm(data, glmfit).")
    given = checked_fit("glmfit", glmfit or fit)
    given.regression("cv_glm()")
    if cost is not None and not callable(cost):
        refuse("cost", "a function of outcomes and predictions", cost, "Pass K by keyword: K=10.")
    frame = with_weights(as_frame(data), given.weights if isinstance(given, ClassicFit) else None)
    plan, table = given.origin, given.origin.checked(Table.of(frame))
    whole, prepared = trained(ModelFit, plan, table)
    model = whole.regression("cv_glm()")
    # Rows of weight zero are not fitted, but they are scored.
    complete = complete_rows(prepared, table)
    table = _without_unused_levels(table if complete is None else table.take(complete))
    with recorded_warnings():
        design = whole.learned.replay(table, outcome=True)
    assert design.outcome is not None
    y = design.outcome.values
    if whole.classes is not None:
        event = whole.classes.levels[prepared.training.y.max()]
        y = (read_outcome(plan, design).recoded([event])[0] == 0).astype(np.float64)
    count, folds = _folds(len(y), K, stream_for(seed))
    # As in a workflow, a category's level that a fold lacks does not keep its rows from counting.
    schedule = make_schedule(evolve(plan, as_workflow=True), [{}])
    done = run(Job(table, schedule, (), Control(), pooled=True, keeps_fits=True), folds, None)
    if done.interruption:
        raise KeyboardInterrupt
    _pass_on(done.report.notes)

    held = gathered(done.report.held_out, 1)[0].in_order()
    truth, predicted = held.truth.values, held.predictions.values[0]
    if whole.classes is not None:
        truth, predicted = y[held.rows], predicted[:, held.truth.levels.index(event)]
    sizes = np.add.reduceat(~np.isnan(predicted), held.bounds[:-1], dtype=np.intp)
    if cost is None:
        estimate = _cost_of(None, truth, predicted)
    else:
        parts = [slice(*held.bounds[fold : fold + 2]) for fold in np.flatnonzero(sizes)]
        costs = [_cost_of(cost, truth[part], predicted[part]) for part in parts]
        estimate = float(np.average(costs, weights=sizes[sizes > 0]))
    apparent = _cost_of(cost, y, model.response(design))
    on_all_rows = _costs_on_all_rows(done.report, len(folds), table, model, y, cost)
    adjusted = estimate + apparent - np.average(on_all_rows, weights=sizes)
    return CrossValidation(count, read_only(np.array([estimate, adjusted])))


def _folds(n: int, K: int | None, stream: Stream) -> tuple[int, Partition]:
    if n < 2:
        raise FitError("cv_glm() needs two complete rows or more.")
    count = n if K is None else check_whole("K", K, 2, n)
    if count < n:
        even = np.round(n / np.arange(1, n // 2 + 1))
        count = int(even[abs(even - count).argmin()])
        if count != K:
            warn(f"`K` has been set to {count}, to give folds of about one size.")
    drawn = stream.sample(count * -(-n // count), n) % count
    # A fold may have drawn no row.
    numbers = np.cumsum(np.bincount(drawn) > 0) - 1
    return count, Partition(
        numbers[drawn].astype(np.min_scalar_type(-count))[None], int(numbers[-1]) + 1
    )


def _without_unused_levels(table: Table) -> Table:
    columns = {name: table[name] for name in table.names}
    return table.assign({name: x.observed() for name, x in columns.items() if x.kind == "category"})


def _pass_on(notes: list[Note]) -> None:
    for note in notes:
        if note.error:
            raise note.error(f"A fold could not be fitted. {note.text}")
    if notes:
        texts = list(dict.fromkeys(note.text for note in notes))
        warn("In some folds: " + " ".join(texts[:3]))


def _cost_of(cost: Cost | None, truth: Floats, predicted: Floats) -> float:
    if (unscored := np.isnan(predicted)).any():
        truth, predicted = truth[~unscored], predicted[~unscored]
    if cost is None:
        return float(np.square(truth - predicted).mean())
    value = cost(read_only(truth), read_only(predicted))
    if np.ndim(value) or value is None:
        refuse("cost", "a function that returns one number, such as a mean", cost)
    return float(value)


def _costs_on_all_rows(
    report: Report, count: int, table: Table, model: RegressionModel, y: Floats, cost: Cost | None
) -> Floats:
    """Score each fold's model on all the rows."""
    costs = np.empty(count)
    for (fold, _), fit in report.fits.items():
        with recorded_warnings():
            design = fit.learned.replay(table, outcome=fit.classes is None)
        predicted = model.mean(fit.link(design, "cv_glm()"))
        # An outcome such as scale(y) is on each fold's own scale.
        truth = y if design.outcome is None else design.outcome.values
        costs[fold] = _cost_of(cost, truth, predicted)
    for folds, fits, design in report.linear_fits:
        columns = np.column_stack([np.ones(len(y)), design.x.dense() - fits.shift])
        coefficients = np.column_stack([fits.constants, fits.slopes])
        offset = 0.0 if design.offset is None else design.offset
        if cost is None and isinstance(model, LeastSquaresModel):
            # The triangle of a QR has the same sums of squares as the rows, however many they are.
            triangle = np.asarray(np.linalg.qr(np.column_stack([columns, y - offset]), mode="r"))
            residuals = triangle[:, -1] - coefficients @ triangle[:, :-1].T
            costs[folds] = np.einsum("ij,ij->i", residuals, residuals) / len(y)
        else:
            means = (model.mean(columns @ each + offset) for each in coefficients)
            costs[folds] = [_cost_of(cost, y, each) for each in means]
    return costs
