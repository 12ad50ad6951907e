"""Generalised linear models: R's `glm`."""

from attrs import evolve, field, frozen

from pytidycv.core.checks import check_choice, refuse
from pytidycv.core.design import Invariance
from pytidycv.core.errors import DataError, FitError, record_warnings, warn
from pytidycv.core.wording import count_noun
from pytidycv.engines.arguments import choice, positive, whole
from pytidycv.engines.base import Engine, Model, SharedJob, SharedPredictions, Training
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.likelihoods import BinomialFamily, Family, GammaFamily, PoissonFamily
from pytidycv.engines.linear.glm_model import GlmModel, predictions_of
from pytidycv.engines.linear.irls import EPSILON, MAXIT, GlmProblem, irls
from pytidycv.engines.linear.lm import Lm
from pytidycv.engines.linear.refits import refit_in_batches
from pytidycv.engines.linear.regression import LEAST_SQUARES, term_names, warn_of_aliased
from pytidycv.engines.linear.sharing import add_refits, share_linear
from pytidycv.engines.linear.together import WholeFit, move_together, worth_moving

CLASSES_SEPARATED = "separate the classes, in all rows or in some"
_ZEROS_SEPARATED = "pick out rows whose outcomes are all zero"
_FAMILIES = {
    family.name: family
    for family in (
        LEAST_SQUARES,
        BinomialFamily(),
        PoissonFamily(),
        GammaFamily(),
        BinomialFamily(quasi=True),
        PoissonFamily(quasi=True),
    )
}


def as_family(value: object) -> Family:
    """Accept what R does: `binomial(link="probit")`, `binomial` or "binomial"."""
    if isinstance(value, Family):
        return value
    return _FAMILIES[check_choice("family", getattr(value, "__name__", value), _FAMILIES)]


@frozen
class _Glm(Engine):
    """It takes any family. Each subclass has its own default."""

    codes_categories = True
    takes_weights = True
    takes_offset = True
    shares_from = Invariance.SPAN

    family: Family
    epsilon: float = positive("epsilon", EPSILON)
    maxit: int = whole("maxit", MAXIT)

    def fit(self, training: Training) -> GlmModel:
        family = self.family
        if family == LEAST_SQUARES:
            return GlmModel(family, training, Lm().fit(training).solution, None, None, 1)
        problem = GlmProblem.of(family, training)
        classes = _check_outcome(problem, training)
        fit = irls(problem, self.epsilon, self.maxit)
        warn_of_aliased(training.design, fit.solution)
        if fit.separated:
            is_binomial = isinstance(family, BinomialFamily)
            warn_of_separation(CLASSES_SEPARATED if is_binomial else _ZEROS_SEPARATED)
        elif not fit.converged:
            warn_of_no_convergence(fit.iterations)
        return GlmModel(family, training, fit.solution, classes, fit.before, fit.iterations)

    def share(self, job: SharedJob) -> SharedPredictions | None:
        if self.family != LEAST_SQUARES:
            return self._share_reweighted(job)
        return add_refits(Lm().share(job), self, job)

    def _share_reweighted(self, job: SharedJob) -> SharedPredictions | None:
        design, family = job.training.design, self.family
        # Elsewhere a plain fit stops short of the optimum, as R's does.
        exact = self.epsilon <= EPSILON and self.maxit >= MAXIT and family.slope_is_variance
        if not (exact and worth_moving(job, len(term_names(design)))):
            return None
        problem = GlmProblem.of(family, job.training)
        # A fault in the outcome may spare some resamples, so each plain fit looks for itself.
        with record_warnings() as faults:
            try:
                classes = _check_outcome(problem, job.training)
            except (DataError, FitError):
                return None
        fit = irls(problem)
        solution = fit.solution
        regular = fit.converged and not fit.separated and solution.clear_rank
        if faults or not (regular and len(solution.kept)):
            return None
        warn_of_aliased(design, solution)
        whole = WholeFit(family, solution.whiten(design.x), problem.y[None], fit.linear[None])
        resamples, moves = move_together(job, whole)
        coefficients = solution.coefficients + moves[:, 0] @ solution.whitening
        shared = share_linear(job, resamples, coefficients, solution.shift)
        refit = refit_in_batches(job, resamples, problem, solution, classes, self.epsilon)

        def make_model(position: int) -> Model:
            return refit(position) or self.fit(job.training_of(resamples[position]))

        held_out = predictions_of(family.mean(shared.predictions.values[0]), classes)
        return evolve(shared, predictions=held_out, make_model=make_model)


@frozen
class GaussianGlm(_Glm):
    family: Family = field(default=LEAST_SQUARES, converter=as_family)


@frozen
class PoissonGlm(_Glm):
    family: Family = field(default=PoissonFamily(), converter=as_family)


@frozen
class BinomialGlm(_Glm):
    family: Family = field(default=BinomialFamily(), converter=as_family)
    # Short for `family=binomial(link)`.
    link: str | None = choice("link", None, BinomialFamily.links)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.family, BinomialFamily):
            advice = 'For numbers, use linear_reg().set_engine("glm", family=...).'
            refuse("family", "binomial or quasibinomial", self.family.name, advice)
        if self.link is not None:
            if not self.family.is_canonical and self.family.link != self.link:
                refuse("link", "left out when `family` has a link", self.link)
            object.__setattr__(self, "family", evolve(self.family, link=self.link))


def _check_outcome(problem: GlmProblem, training: Training) -> PresentClasses | None:
    """Refuse outcomes that the family cannot have. Give the two classes, if there are classes."""
    if training.classes:
        return PresentClasses.two_of(training)
    problem.family.check_outcome(training.design.outcome_name, problem.y, problem.weights)
    return None


def warn_of_separation(how: str) -> None:
    warn(
        f"The predictors {how} (separation), so some coefficients grow without limit: their sizes, "
        "standard errors and p-values mean nothing. Remove or merge the predictors at fault, or "
        'use a `penalty` with set_engine("glmnet").'
    )


def warn_of_no_convergence(iterations: int) -> None:
    warn(f"The fit did not converge in {count_noun(iterations, 'iteration')}. Raise `maxit`.")
