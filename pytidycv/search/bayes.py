"""Bayesian search: model the score as a Gaussian process, and try where it promises most."""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_number, check_type, public
from pytidycv.dials import ParameterSet
from pytidycv.evaluation.candidates import Setting
from pytidycv.evaluation.control import Control
from pytidycv.evaluation.results import Results
from pytidycv.resampling import Resamples
from pytidycv.search.control import control_bayes, read_control
from pytidycv.search.iterative import search_iteratively
from pytidycv.search.rounds import make_generator
from pytidycv.search.space import SearchSpace

# How many random points each iteration chooses among.
_POOL = 3000
TradeOff = float | Callable[[int], float]


@frozen
class Acquisition:
    """How promising a candidate is, from the gain that it is expected to make and its spread."""

    name: str
    # A number, or a function of the iteration.
    amount: TradeOff

    def rate(self, gain: Floats, spread: Floats, iteration: int) -> Floats:
        from scipy import special

        amount = self.amount(iteration) if callable(self.amount) else self.amount
        if self.name == "conf_bound":
            return gain + amount * spread
        z = (gain - amount) / spread
        if self.name == "prob_improve":
            return z
        expected: Floats = spread * (z * special.ndtr(z) + np.exp(-z * z / 2) / np.sqrt(2 * np.pi))
        return expected


def _check_amount(name: str, value: TradeOff) -> TradeOff:
    return value if callable(value) else check_number(name, value, 0)


@public
def exp_improve(trade_off: TradeOff = 0) -> Acquisition:
    """Make `tune_bayes` try the candidate whose expected improvement on the best is largest.

    `trade_off` is how much better it must be to count, in the metric's units, or a function of the
    iteration that gives that. A larger one explores more.

    Examples
    --------
    >>> objective = exp_improve(0.01)
    """
    return Acquisition("exp_improve", _check_amount("trade_off", trade_off))


@public
def prob_improve(trade_off: TradeOff = 0) -> Acquisition:
    """Make `tune_bayes` try the candidate that is likeliest to beat the best by `trade_off`.

    Examples
    --------
    >>> objective = prob_improve(0.01)
    """
    return Acquisition("prob_improve", _check_amount("trade_off", trade_off))


@public
def conf_bound(kappa: TradeOff = 0.1) -> Acquisition:
    """Make `tune_bayes` try the candidate that is best if given `kappa` standard deviations.

    Examples
    --------
    >>> objective = conf_bound(kappa=2)
    """
    return Acquisition("conf_bound", _check_amount("kappa", kappa))


@public
def tune_bayes(
    object: Any,
    preprocessor: Any = None,
    resamples: Resamples | None = None,
    *,
    iter: int = 10,
    param_info: ParameterSet | None = None,
    metrics: Any = None,
    objective: Acquisition | None = None,
    initial: int | Results = 5,
    control: Control | None = None,
    seed: int | None = None,
) -> Results:
    """Tune by trying, one at a time, the candidate that the scores so far make most promising.

    The first metric guides the search. Tables of the results have a column `.iter`.

    Parameters
    ----------
    object, preprocessor, resamples, param_info, metrics, seed
        As in `tune_grid`.
    iter
        The most candidates to add.
    objective
        `exp_improve()`, which is the default, `prob_improve()` or `conf_bound()`.
    initial
        The size of a space-filling grid to start from, or earlier results on the same resamples.
    control
        From `control_bayes`.

    Examples
    --------
    >>> knn, auto = nearest_neighbor("regression", neighbors=tune()), load_dataset("Auto")
    >>> found = tune_bayes(knn, "mpg ~ weight", vfold_cv(auto), initial=3, iter=2, metrics=rmse)
    >>> found.collect_metrics()[".iter"].tolist()
    [0, 0, 0, 1, 2]
    """
    options = read_control(control, control_bayes(), "control_bayes")
    rule = "exp_improve(), prob_improve() or conf_bound()"
    acquisition = check_type("objective", objective or exp_improve(), Acquisition, rule)
    generator = make_generator(seed if options.seed is None else options.seed)

    def propose(
        space: SearchSpace, tried: Floats, loss: Floats, iteration: int, stale: int
    ) -> Setting | None:
        pool = space.keep_new(generator.random((_POOL, len(space))), tried)
        if not len(pool):
            return None
        if len(np.unique(loss[~np.isnan(loss)])) < 2:
            return space.decode(pool[generator.integers(len(pool))])
        # A failed candidate counts as the worst, so that the search keeps away from it.
        loss = np.nan_to_num(loss, nan=np.nanmax(loss))
        mean, spread = _predict_loss(space.features(tried), loss, space.features(pool))
        exploring = stale > 0 and stale % options.uncertain == 0
        promise = spread if exploring else acquisition.rate(loss.min() - mean, spread, iteration)
        return space.decode(pool[promise.argmax()])

    arguments = object, preprocessor, resamples
    return search_iteratively(arguments, iter, param_info, metrics, initial, options, seed, propose)


def _predict_loss(tried: Floats, loss: Floats, pool: Floats) -> tuple[Floats, Floats]:
    """Fit a Gaussian process by maximum likelihood, and give its mean and standard deviation."""
    from scipy.optimize import minimize
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    shape = Matern(np.full(tried.shape[1], 0.5), (0.05, 10), nu=2.5)
    kernel = ConstantKernel(1.0, (0.05, 100)) * shape + WhiteKernel(1e-3, (1e-6, 1))
    # scikit-learn's own optimiser warns of every value that ends at a bound, as many here do.
    process = GaussianProcessRegressor(kernel, optimizer=None, normalize_y=True).fit(tried, loss)

    def objective(theta: Floats) -> tuple[float, Floats]:
        value, gradient = process.log_marginal_likelihood(theta, eval_gradient=True)
        return -value, -gradient

    best = kernel.clone_with_theta(
        minimize(objective, kernel.theta, jac=True, bounds=kernel.bounds).x
    )
    process.set_params(kernel=best.k1, alpha=best.k2.noise_level).fit(tried, loss)
    mean, spread = process.predict(pool, return_std=True)
    return mean, np.maximum(spread, 1e-9 * loss.std())
