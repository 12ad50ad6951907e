"""`reg_intervals`: bootstrap intervals for the coefficients of `lm` and `glm`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.classic.call import make_weighted_table
from pytidycv.classic.inference import find_regression
from pytidycv.classic.linear import glm, lm
from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_choice, check_flag, public, refuse
from pytidycv.core.design import Design, Invariance
from pytidycv.core.errors import PytidycvError, record_warnings, warn
from pytidycv.core.folds import Folds
from pytidycv.core.matrix import Matrix
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.core.wording import count_noun
from pytidycv.engines.base import SharedJob
from pytidycv.engines.linear.basis import Basis
from pytidycv.engines.linear.least_squares import MARGIN
from pytidycv.engines.linear.regression import LEAST_SQUARES, RegressionModel
from pytidycv.engines.linear.sharing import training_cross_products
from pytidycv.fitting.fit import fit_table
from pytidycv.fitting.model_fit import ModelFit
from pytidycv.fitting.plan import Plan
from pytidycv.fitting.training import make_shared_job
from pytidycv.formula.expression import parse_expression
from pytidycv.formula.formula import FormulaLike
from pytidycv.resampling.bootstrap import bootstraps
from pytidycv.resampling.intervals import check_alpha, percentile_table, student_t_table

_DEFAULT_TIMES = {"student-t": 1001, "percentile": 2001}


@public
def reg_intervals(
    formula: FormulaLike,
    data: Data,
    model_fn: str = "lm",
    type: str = "student-t",
    times: int | None = None,
    alpha: float = 0.05,
    filter: str | None = 'term != "(Intercept)"',
    keep_reps: bool = False,
    *,
    family: Any = None,
    weights: Any = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """Give bootstrap intervals for a regression's coefficients, in the columns of `int_pctl`.

    Parameters
    ----------
    formula, data, family, weights
        As in `glm`.
    model_fn
        "lm" or "glm".
    type
        "student-t", as in `int_t`, or "percentile".
    times
        The number of samples: by default 1,001, or 2,001 for "percentile".
    alpha
        One minus the confidence level.
    filter
        An R condition on `term` that says which to keep. None keeps the intercept too.
    keep_reps
        Add `.replicates`: for each term, a table of every sample's `estimate` and `std.error`.
    seed
        Draw as if just after `set_seed(seed)`, and leave the global stream alone.

    Examples
    --------
    >>> reg_intervals("mpg ~ weight + year", load_dataset("Auto"), seed=1)["term"].tolist()
    ['weight', 'year']
    """
    model_fn = check_choice("model_fn", getattr(model_fn, "__name__", model_fn), ("lm", "glm"))
    check_choice("type", type, _DEFAULT_TIMES)
    alpha, keep_reps, frame = check_alpha(alpha), check_flag("keep_reps", keep_reps), as_frame(data)
    if model_fn == "glm":
        whole = glm(formula, "gaussian" if family is None else family, frame, weights)
    elif family is None:
        whole = lm(formula, frame, weights=weights)
    else:
        refuse("family", 'left out, unless model_fn="glm"', family)
    model = find_regression(whole, "reg_intervals")
    chosen = _choose_terms(model, filter)
    times = _DEFAULT_TIMES[type] if times is None else times
    folds = bootstraps(pd.DataFrame({"row": range(len(frame))}), times, seed=seed).folds
    call = whole._arguments
    table = whole._plan.check_table(make_weighted_table(frame, call and call.weights))
    estimates, errors = _fit_samples(whole, table, folds)[:, chosen]
    terms = pd.DataFrame({"term": [model.names[position] for position in chosen]})
    if type == "percentile":
        intervals = percentile_table(terms, estimates, alpha)
    else:
        own = _read_coefficients(model)[:, chosen]
        intervals = student_t_table(terms, np.c_[own[0], estimates], np.c_[own[1], errors], alpha)
    if keep_reps:
        pairs = zip(estimates, errors, strict=True)
        tables = (pd.DataFrame({"estimate": one, "std.error": other}) for one, other in pairs)
        intervals[".replicates"] = np.fromiter(tables, object)
    return intervals


def _choose_terms(model: RegressionModel, filter: str | None) -> list[int]:
    """Return the positions of the terms to report, sorted by name as in R."""
    # The fit has already warned of a term that has no coefficient.
    keep = ~np.isnan(model.solution.estimates())
    if filter is not None:
        rule = "a condition on `term`, written as a string, that keeps one term or more"
        if not isinstance(filter, str):
            refuse("filter", rule, filter)
        _, passes = parse_expression(filter).learn(Table.of(pd.DataFrame({"term": model.names})))
        if passes.kind != "logical" or not (keep := keep & (passes.values == 1)).any():
            refuse("filter", rule, filter, "None keeps every term.")
    return sorted(np.flatnonzero(keep).tolist(), key=model.names.__getitem__)


def _read_coefficients(model: Any) -> Floats:
    """Return the estimates, then their standard errors."""
    return np.array([model.solution.estimates(), model.standard_errors()])


def _fit_samples(whole_fit: ModelFit, table: Table, folds: Folds) -> Floats:
    """Return the estimates and their errors, shaped (2, terms, samples)."""
    plan, whole = whole_fit._plan, find_regression(whole_fit, "reg_intervals")
    found = np.full((2, len(whole.names), len(folds)), np.nan)
    pending, failures = np.ones(len(folds), dtype=bool), []
    with record_warnings() as notes:
        for samples, values in _share_fits(plan, table, whole, folds):
            found[..., samples], pending[samples] = values, False
        for sample in np.flatnonzero(pending).tolist():
            rows = table.take(folds.in_id(sample))
            try:
                fit, _ = fit_table(ModelFit, plan, rows)
            except PytidycvError as error:
                failures.append(str(error))
                continue
            model = find_regression(fit, "reg_intervals")
            by_name = dict(zip(model.names, _read_coefficients(model).T, strict=True))
            found[..., sample].T[:] = [by_name.get(name, [np.nan] * 2) for name in whole.names]
            if model.rank < whole.rank:
                design = whole_fit._learned.replay(rows, outcome=False)
                found[:, _find_unidentified(design, whole.solution.kept), sample] = np.nan
    if failures:
        warn(f"{count_noun(len(failures), 'sample')} could not be fitted. {failures[0]}")
    # Rows with missing values are left out of nearly every sample, as of the fit to all rows.
    elif notes and whole.n_rows == table.n_rows:
        warn(f"In some samples: {notes[0]}")
    return found


def _find_unidentified(design: Design, terms: Ints) -> Ints:
    """Return those of the terms whose coefficients these rows cannot tell apart.

    A sample that lacks a category's first level still gives numbers for the other levels, but
    they are differences from another level, and do not belong in the interval.
    """
    x = np.column_stack([np.ones((design.n_rows, int(design.intercept))), design.x.dense()])
    x = x[~np.isnan(x).any(axis=1)][:, terms]
    x /= np.linalg.norm(x, axis=0).clip(1e-300)
    known = np.linalg.pinv(x, rtol=1e-12) @ x
    return terms[np.flatnonzero(known.diagonal() < 1 - 1e-6)]


def _share_fits(
    plan: Plan, table: Table, whole: RegressionModel, folds: Folds
) -> Iterator[tuple[Ints | int, Floats]]:
    """Yield the samples that one design can serve, with their estimates and errors."""
    engine = plan.spec.build_engine()
    if (job := make_shared_job(plan, engine, table, folds, Invariance.ROWS)) is None:
        return
    if whole.family == LEAST_SQUARES:
        yield from _solve_samples(job, whole)
    elif (shared := engine.share(job)) and shared.make_model:
        for position, sample in enumerate(shared.resamples.tolist()):
            yield sample, _read_coefficients(shared.make_model(position))


def _solve_samples(job: SharedJob, whole: RegressionModel) -> Iterator[tuple[Ints, Floats]]:
    """Regress the whole fit's residuals on its orthonormal columns, in each sample.

    That gives each sample's move from the whole fit. Its cross-products are near the identity,
    so inverting them loses no digits; a sample for which they are not is left to a plain fit.
    """
    solution, design = whole.solution, whole.training.design
    if not solution.clear_rank:
        return
    columns = Matrix(((solution.whiten(design.x),),), design.n_rows)
    residuals = whole.residual_values("response")
    basis = Basis(columns, residuals, whole.training.weights, False, np.zeros(0))
    to_terms = solution.unshifted_whitening()
    sizes = np.full(len(job.folds), job.folds.n_rows)
    if job.training_rows is not None:
        used = np.isin(np.arange(job.folds.n_rows), job.training_rows)
        sizes[:] = [used[job.folds.in_id(sample)].sum() for sample in range(len(sizes))]
    for samples, products in training_cross_products(job, basis):
        inverses = np.linalg.inv(products[:, :-1, :-1] + 1e-13 * np.eye(whole.rank))
        pulls, squares = products[:, -1, :-1], products[:, -1, -1]
        moves = np.vecdot(inverses, pulls[:, None])
        left, df = squares - np.vecdot(moves, pulls), sizes[samples] - whole.rank
        sound = abs(inverses).max(axis=(1, 2)) < MARGIN**2
        sound &= (left > squares / MARGIN**2) & (df > 0)
        spread = ((inverses[sound] @ to_terms) * to_terms).sum(axis=1).T * (left[sound] / df[sound])
        estimates = solution.estimates() + moves[sound] @ to_terms
        yield samples[sound], np.array([estimates.T, np.sqrt(spread)])
