"""The engine "mgcv": it lays out the columns and penalties, and has the smoothness chosen."""

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.design import Design
from pytidycv.core.errors import warn
from pytidycv.core.matrix import Matrix
from pytidycv.engines.additive.columns import AdditiveColumns, learn_columns
from pytidycv.engines.additive.criteria import Criterion, Gcv, Reml, Ubre
from pytidycv.engines.additive.model import AdditiveModel, GoodnessOfFit
from pytidycv.engines.additive.penalised import (
    PenalisedFit,
    PenalisedLikelihood,
    PenalisedLogistic,
    PenalisedSquares,
)
from pytidycv.engines.additive.search import SmoothnessSearch
from pytidycv.engines.arguments import choice, flag, positive
from pytidycv.engines.base import Engine, Training
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.inputs import check_moderate
from pytidycv.engines.likelihoods import Family
from pytidycv.engines.linear.basis import Basis
from pytidycv.engines.linear.least_squares import qr_triangle
from pytidycv.engines.linear.regression import warn_of_rank_deficiency

_ALIASED = 1e-7
# The variance of a unit column's coefficient is 4 at even odds; this needs odds near zero.
_UNBOUNDED = 1e7
# The search starts where a penalised coefficient has roughly this many degrees of freedom.
_STARTING_EDF = 0.4


@frozen
class Mgcv(Engine):
    codes_categories = True
    takes_smooths = True
    takes_weights = True
    takes_offset = True

    select_features: bool = flag("select_features", False)
    adjust_deg_free: float = positive("adjust_deg_free", 1.0)
    method: str = choice("method", "GCV.Cp", ["GCV.Cp", "REML"])

    def fit(self, training: Training) -> AdditiveModel:
        check_moderate(training)
        design, n_rows = training.design, training.design.n_rows
        classes = PresentClasses.two_of(training, "An additive model") if training.classes else None
        columns, x = learn_columns(design)
        y = np.asarray(training.y if classes is None else classes.positions(training.y), float)
        weights = np.ones(n_rows) if training.weights is None else training.weights
        offset = np.zeros(n_rows) if design.offset is None else design.offset
        basis = Basis.of(Matrix(((x.T,),), n_rows), y - offset, training.weights, intercept=False)
        triangle = qr_triangle(basis)

        rotation, penalties, given = self._penalties(columns)
        working = np.ones(n_rows)
        if classes is not None:
            # The working weights at probabilities between the outcomes and a half.
            working = weights * (weights + 0.5) / (weights + 1) ** 2 / 2
        sizes, free = np.einsum("i,ij,ij->j", working, x, x), np.isnan(given)
        starts = _guess_parameters(penalties @ rotation.T**2, sizes)
        penalties *= np.where(free, starts, given)[:, None]
        change, kept = _condition_columns(triangle[:, :-1] @ rotation, penalties.sum(axis=0) > 0)
        change = rotation @ change
        warn_of_rank_deficiency([x for place, x in enumerate(columns.names) if place not in kept])
        likelihood = (
            PenalisedSquares(triangle[:, :-1] @ change, triangle[:, -1])
            if classes is None
            else PenalisedLogistic(change.T @ x.T, y, weights, offset)
        )
        criterion = self._criterion(likelihood, change, weights)
        fit = SmoothnessSearch(criterion, penalties[:, kept], free).run()
        if classes is not None and _is_separated(fit):
            warn(
                "The predictors separate the classes, in all rows or in some, so some effects grow "
                "without limit: their sizes, standard errors and p-values mean nothing. Remove or "
                "merge the predictors at fault."
            )
        mean = likelihood.family.mean(x @ (change @ fit.coefficients) + offset)
        return AdditiveModel(
            _write_formula(design),
            columns,
            likelihood.family,
            classes,
            fit,
            change,
            kept,
            criterion.name,
            criterion.score(fit),
            _measure_goodness(likelihood.family, y, mean, weights, fit.deviance),
        )

    def _criterion(
        self, likelihood: PenalisedLikelihood, change: Floats, weights: Floats
    ) -> Criterion:
        n_rows, gamma = len(weights), self.adjust_deg_free
        if self.method != "REML":
            return (Gcv if likelihood.family.has_scale else Ubre)(likelihood, n_rows, gamma)
        constant = -np.log(abs(np.linalg.qr(change).R.diagonal())).sum()
        if likelihood.family.has_scale:
            constant -= np.log(weights).sum() / (2 * gamma)
        return Reml(likelihood, n_rows, gamma, constant)

    def _penalties(self, columns: AdditiveColumns) -> tuple[Floats, Floats, Floats]:
        """Give the rotation that makes the penalties diagonal, their diagonals, and each `sp`."""
        rotation, diagonals, given = np.eye(columns.width), [], []
        for basis, block in columns.blocks():
            rotation[block, block] = basis.rotation
            if basis.term.fx:
                continue
            own = [(basis.roughness, np.nan if basis.term.sp is None else basis.term.sp)]
            if self.select_features:
                # A second penalty, on the straight line, lets the whole term shrink to nothing.
                own.append((basis.roughness == 0, np.nan))
            for values, sp in own:
                diagonals.append(np.zeros(columns.width))
                diagonals[-1][block] = values
                given.append(sp)
        return rotation, np.reshape(diagonals, (len(given), columns.width)), np.array(given)


def _guess_parameters(diagonals: Floats, sizes: Floats) -> Floats:
    """Balance each penalty against its columns' sums of squares, judging by diagonals alone."""
    if not len(diagonals):
        return np.empty(0)
    acts = diagonals > 1e-12 * diagonals.max(axis=1, keepdims=True)
    parameters: Floats = acts @ sizes / diagonals.sum(axis=1)
    used = acts.any(axis=0)
    factors = 10.0 ** np.arange(-12, 13)
    edf = (sizes[used] / (sizes + np.outer(factors, parameters @ diagonals))[:, used]).mean(axis=1)
    return parameters * float(factors[edf >= _STARTING_EDF].max(initial=factors[0]))


def _condition_columns(x: Floats, penalised: Bools) -> tuple[Floats, Ints]:
    """Give a change of columns that leaves the penalties alone, and the columns that it keeps.

    Columns without a penalty become orthonormal, and the others orthogonal to them. One that
    earlier ones determine is dropped.
    """
    plain, curved = np.flatnonzero(~penalised), np.flatnonzero(penalised)
    norms = np.linalg.norm(x, axis=0)
    plain = plain[norms[plain] > 0]
    while True:
        q, r = np.linalg.qr(x[:, plain])
        weak = np.flatnonzero(abs(r.diagonal()) < _ALIASED * norms[plain[: len(r)]])
        if not len(weak) and len(r) == len(plain):
            break
        plain = np.delete(plain, weak[0]) if len(weak) else plain[: len(r)]
    change, whitening = np.eye(x.shape[1]), np.linalg.inv(r)
    change[np.ix_(plain, plain)] = whitening
    change[np.ix_(plain, curved)] = -whitening @ (q.T @ x[:, curved])
    kept = np.union1d(plain, curved)
    return change[:, kept], kept


def _write_formula(design: Design) -> str:
    written = {}
    for term in design.smooths.values():
        arguments = [
            term.variable,
            f"k = {term.k}" * (term.k is not None),
            f'bs = "{term.bs}"' * (term.bs != "tp"),
            "fx = TRUE" * term.fx,
            f"sp = {term.sp}" * (term.sp is not None),
        ]
        written[f"s({term.variable})"] = f"s({', '.join(filter(None, arguments))})"
    terms = [written.get(label, label) for label in design.term_labels or design.names]
    return f"{design.outcome_name} ~ {' + '.join(terms) or 1}{' - 1' * (not design.intercept)}"


def _is_separated(fit: PenalisedFit) -> bool:
    """Whether the rows say next to nothing of an effect that no penalty holds back."""
    unpenalised = ~fit.penalties.any(axis=0)
    return bool(fit.deviance < 1e-3 or (fit.inverse.diagonal()[unpenalised] > _UNBOUNDED).any())


def _measure_goodness(
    family: Family, y: Floats, mean: Floats, weights: Floats, deviance: float
) -> GoodnessOfFit:
    centre, roots = np.array([weights @ y / weights.sum()]), np.sqrt(weights)
    with np.errstate(divide="ignore", invalid="ignore"):
        unexplained = np.var(roots * (y - mean)) / np.var(roots * (y - centre))
    # The binomial's `log_likelihood` would round the weights, as numbers of trials.
    log_likelihood = family.log_likelihood(y, mean, weights) if family.has_scale else -deviance / 2
    null_deviance = float(weights @ family.deviances(y, centre))
    return GoodnessOfFit(len(y), null_deviance, log_likelihood, unexplained)
