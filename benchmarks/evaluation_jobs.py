"""Intervals and searches."""

import numpy as np
from contest import R_FOLDS, Contest, Rival, simulated

import pytidycv as tm


def interval_for_the_error(scale):
    """int_cv with 200 repeats, lm, 1,107 x 9"""
    data = simulated(1107 * scale, 9)
    flow = tm.workflow("y ~ .", tm.linear_reg())

    def ours(_):
        return tm.int_cv(flow, data, repeats=200, seed=1)[".estimate"].to_numpy()

    # The two estimate the same error in different ways, so they agree only roughly.
    code = """
    runs <- replicate(5, collect_metrics(fit_resamples(linear_reg(), y ~ ., folds))$mean[1])
    mean(runs)"""
    rival = Rival("five plain runs of tidymodels", 1, setup=R_FOLDS, code=code, tolerance=0.01)
    return Contest(data, ours, [rival])


def interval_of_a_test_score(scale):
    """int_pctl of last_fit, 1,000 test rows"""
    data = simulated(4000 * scale, 5)
    last = tm.last_fit(tm.linear_reg(), "y ~ .", tm.initial_split(data, seed=1))

    def ours(_):
        return np.ravel(last.int_pctl(seed=1)[[".lower", ".upper"]].T)

    setup = "set.seed(1); last <- last_fit(linear_reg(), y ~ ., initial_split(d))"
    code = "set.seed(1); unlist(suppressWarnings(int_pctl(last))[c('.lower', '.upper')])"
    return Contest(data, ours, [Rival("tidymodels", 100, setup=setup, code=code)])


JOBS = [interval_for_the_error, interval_of_a_test_score]
