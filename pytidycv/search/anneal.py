"""Simulated annealing: walk between neighbouring candidates, and at times accept a worse one."""

from functools import cached_property
from typing import Any

import numpy as np
from attrs import define

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.checks import public
from pytidycv.dials import ParameterSet
from pytidycv.evaluation.candidates import Setting
from pytidycv.evaluation.control import Control
from pytidycv.evaluation.results import Results
from pytidycv.resampling import Resamples
from pytidycv.search.control import AnnealControl, control_sim_anneal, read_control
from pytidycv.search.iterative import search_iteratively
from pytidycv.search.rounds import make_generator
from pytidycv.search.space import SearchSpace

# How many random steps are tried for one that reaches a new candidate.
_STEPS = 200


@public
def tune_sim_anneal(
    object: Any,
    preprocessor: Any = None,
    resamples: Resamples | None = None,
    *,
    iter: int = 10,
    param_info: ParameterSet | None = None,
    metrics: Any = None,
    initial: int | Results = 1,
    control: Control | None = None,
    seed: int | None = None,
) -> Results:
    """Tune by taking small random steps, and ever more rarely keeping one that scores worse.

    Parameters
    ----------
    object, preprocessor, resamples, iter, param_info, metrics, initial, seed
        As in `tune_bayes`.
    control
        From `control_sim_anneal`.

    Examples
    --------
    >>> knn, auto = nearest_neighbor("regression", neighbors=tune()), load_dataset("Auto")
    >>> quiet = control_sim_anneal(verbose_iter=False)
    >>> found = tune_sim_anneal(knn, "mpg ~ weight", vfold_cv(auto), iter=2, control=quiet)
    >>> found.collect_metrics()[".iter"].tolist()
    [0, 0, 1, 1, 2, 2]
    """
    options = read_control(control, control_sim_anneal(), "control_sim_anneal")
    arguments, walk = (object, preprocessor, resamples), _Walk(options, seed)
    return search_iteratively(arguments, iter, param_info, metrics, initial, options, seed, walk)


@define
class _Walk:
    control: AnnealControl
    seed: int | None
    # The candidate that the next step starts from.
    current: int | None = None

    @cached_property
    def generator(self) -> np.random.Generator:
        # Made at the first step, so that it follows the draws of the initial grid.
        return make_generator(self.seed)

    def __call__(
        self, space: SearchSpace, tried: Floats, loss: Floats, iteration: int, stale: int
    ) -> Setting | None:
        loss = np.nan_to_num(loss, nan=np.inf)
        if self.current is None or stale % self.control.restart == 0:
            self.current = int(loss.argmin())
        elif self._accepts(float(loss[-1]), float(loss[self.current]), iteration):
            self.current = len(loss) - 1
        # Where every close candidate has been tried, as with small integers, look further.
        for stretch in 2.0 ** np.arange(8):
            steps = self._step_from(tried[self.current], space.is_ordered, stretch)
            if len(pool := space.keep_new(steps, tried)):
                return space.decode(pool[0])
        return None

    def _accepts(self, new: float, old: float, iteration: int) -> bool:
        if new <= old:
            return True
        percent_worse = 100 * (new - old) / abs(old) if old else np.inf
        return bool(
            self.generator.exponential() > self.control.cooling_coef * percent_worse * iteration
        )

    def _step_from(self, point: Floats, ordered: Bools, stretch: float) -> Floats:
        shape = _STEPS, len(point)
        steps = self.generator.normal(size=shape) * ordered
        steps /= np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-300)
        steps *= stretch * self.generator.uniform(*self.control.radius, size=(_STEPS, 1))
        flipped = ~ordered & (self.generator.random(shape) < self.control.flip)
        # A step that leaves a range is reflected back into it.
        moved = 1 - abs(1 - (point + steps) % 2)
        return np.where(flipped, self.generator.random(shape), moved)
