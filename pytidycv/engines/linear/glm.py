"""Generalised linear models: R's `glm`."""

import math
from abc import abstractmethod
from typing import ClassVar

from attrs import asdict, frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.design import Invariance
from pytidycv.core.errors import DataError, FitError, recorded_warnings, warn
from pytidycv.core.wording import counted
from pytidycv.engines.arguments import choice, positive, whole
from pytidycv.engines.base import Engine, LinearFits, Shared, SharedJob, Training
from pytidycv.engines.classifiers.scores import Classes
from pytidycv.engines.linear.families import Family, Logit, Poisson, Probit, are_whole
from pytidycv.engines.linear.glm_model import GaussianModel, GlmModel, predictions
from pytidycv.engines.linear.irls import EPSILON, MAXIT, Problem, irls
from pytidycv.engines.linear.lm import Lm
from pytidycv.engines.linear.regression import term_names, warn_of_aliased
from pytidycv.engines.linear.sharing import LazyModels, held_out_linear
from pytidycv.engines.linear.together import Start, move_together, whitened, worth_moving

CLASSES_SEPARATED = "separate the classes, in all rows or in some"
_LINKS: dict[str, Family] = {"logit": Logit(), "probit": Probit()}


@frozen
class GaussianGlm(Lm):
    def fit(self, training: Training) -> GaussianModel:
        model = Lm.fit(self, training)
        null = model.residual_squares + model.explained_squares
        return GaussianModel(**asdict(model, recurse=False), null_squares=null)


@frozen
class _Reweighted(Engine):
    codes_categories: ClassVar[bool] = True
    takes_weights: ClassVar[bool] = True
    takes_offset: ClassVar[bool] = True
    shares_from: ClassVar[Invariance | None] = Invariance.SPAN
    # What the predictors do when the likelihood has no maximum.
    separation: ClassVar[str]

    epsilon: float = positive("epsilon", EPSILON)
    maxit: int = whole("maxit", MAXIT)

    @property
    @abstractmethod
    def distribution(self) -> Family: ...

    @abstractmethod
    def _outcome(self, training: Training) -> tuple[Floats, Classes | None]:
        """Check the outcome, and give it as numbers."""

    def _problem(self, training: Training) -> tuple[Problem, Classes | None]:
        design, (y, classes) = training.design, self._outcome(training)
        weights = 1.0 if training.weights is None else training.weights
        offset = 0.0 if design.offset is None else design.offset
        return Problem(self.distribution, design.x, design.intercept, y, weights, offset), classes

    def fit(self, training: Training) -> GlmModel:
        problem, classes = self._problem(training)
        problem = problem.copied()
        fit = irls(problem, self.epsilon, self.maxit)
        warn_of_aliased(training.design, fit.solution)
        if fit.separated:
            warn_of_separation(self.separation)
        elif not fit.converged:
            warn_of_no_convergence(fit.iterations)
        names = term_names(training.design)
        return GlmModel(names, fit.solution, 1.0, math.inf, problem, classes, fit)

    def share(self, job: SharedJob) -> Shared | None:
        design = job.training.design
        # Elsewhere a plain fit stops short of the optimum, as R's does.
        exact = self.epsilon <= EPSILON and self.maxit >= MAXIT and self.distribution != Probit()
        if not (exact and worth_moving(job, len(term_names(design)))):
            return None
        # A fault in the outcome may spare some resamples, so each plain fit looks for itself.
        with recorded_warnings() as faults:
            try:
                problem, classes = self._problem(job.training)
            except (DataError, FitError):
                return None
        fit = irls(problem)
        solution = fit.solution
        regular = fit.converged and not fit.separated and solution.clear_rank
        if faults or not (regular and len(solution.kept)):
            return None
        warn_of_aliased(design, solution)
        shift = solution.shift[:-1]
        columns = whitened(design, shift, solution.whitening)
        start = Start(problem.family, columns, problem.y[None], fit.linear[None])
        resamples, moves = move_together(job, start)
        coefficients = solution.coefficients + moves @ solution.whitening
        constants = coefficients[:, :, 0] * design.intercept + solution.shift[-1]
        slopes = coefficients[:, :, design.intercept :]
        linear = held_out_linear(job, resamples, constants, slopes, shift)[0]
        fits = LinearFits(constants[:, 0], slopes[:, 0], shift)
        models = LazyModels(len(resamples), lambda k: self.fit(job.training_of(resamples[k])))
        held_out = predictions(problem.family.mean(linear), classes)
        return Shared(resamples, held_out, lambda: fits, models=lambda: models)


@frozen
class BinomialGlm(_Reweighted):
    separation: ClassVar[str] = CLASSES_SEPARATED

    link: str = choice("link", "logit", _LINKS)

    @property
    def distribution(self) -> Family:
        return _LINKS[self.link]

    def _outcome(self, training: Training) -> tuple[Floats, Classes | None]:
        y, name = training.y, training.design.outcome_name
        if not training.classes:
            _refuse_outcomes(training, (y < 0) | (y > 1), "A binomial", "from 0 to 1")
            hits = y if training.weights is None else y * training.weights
            if not are_whole(hits[(y > 0) & (y < 1)], 1e-3):
                warn(
                    f"`{name}` holds proportions that are not whole numbers of successes. Give "
                    "the numbers of trials as `weights`, or the standard errors will be wrong."
                )
            return y, None
        classes = Classes.two_of(training)
        return (y == classes.present[1]).astype(float), classes


@frozen
class PoissonGlm(_Reweighted):
    separation: ClassVar[str] = "pick out rows whose counts are all zero"

    @property
    def distribution(self) -> Family:
        return Poisson()

    def _outcome(self, training: Training) -> tuple[Floats, Classes | None]:
        refuse_negative_counts(training)
        if not are_whole(training.y):
            warn(
                f"`{training.design.outcome_name}` holds numbers that are not counts, so the "
                "Poisson model has no likelihood or AIC. For a rate, model the count with "
                "offset(log(exposure))."
            )
        return training.y, None


def refuse_negative_counts(training: Training) -> None:
    _refuse_outcomes(training, training.y < 0, "A Poisson", "counts, not negative")


def _refuse_outcomes(training: Training, odd: Bools, model: str, rule: str) -> None:
    if odd.any():
        raise DataError(
            f"{model} model needs outcomes that are {rule}, but `{training.design.outcome_name}` "
            f"has others in {counted(int(odd.sum()), 'row')}, such as {training.y[odd][0]:g}."
        )


def warn_of_separation(how: str) -> None:
    warn(
        f"The predictors {how} (separation), so some coefficients grow without limit: their sizes, "
        "standard errors and p-values mean nothing. Remove or merge the predictors at fault, or "
        'use a `penalty` with set_engine("glmnet").'
    )


def warn_of_no_convergence(iterations: int) -> None:
    warn(f"The fit did not converge in {counted(iterations, 'iteration')}. Raise `maxit`.")
