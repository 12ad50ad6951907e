"""Subset selection, the bootstrap and R's draws."""

import numpy as np
import pandas as pd
from contest import R_FOLDS, Contest, Rival, means, simulated, ten_folds

import pytidycv as tm

LEAPS_LOOP = """
x <- model.matrix(y ~ ., d)
rowMeans(sapply(folds$splits, function(split) {
  fit <- leaps::regsubsets(x[split$in_id, -1], d$y[split$in_id], nvmax = %(nvmax)d)
  held <- x[-split$in_id, ]
  y <- d$y[-split$in_id]
  sapply(coef(fit, 1:%(nvmax)d), function(b) sqrt(mean((y - held[, names(b)] %%*%% b)^2)))
}))
"""


def _hitters():
    return tm.load_dataset("Hitters").dropna().rename(columns={"Salary": "y"})


def _search(data, nvmax, method="exhaustive"):
    def ours(fresh):
        return tm.summary(tm.regsubsets("y ~ .", fresh, nvmax=nvmax, method=method)).bic

    code = f'summary(leaps::regsubsets(y ~ ., d, nvmax = {nvmax}, method = "{method}"))$bic'
    return Contest(data, ours, [Rival("leaps", 2, code=code)], data.copy)


def subsets_small(scale):
    """regsubsets, Hitters"""
    return _search(_hitters(), 19)


def subsets_wide(scale):
    """regsubsets, 500 x 35"""
    return _search(simulated(500 * scale, 35), 35)


def subsets_backward(scale):
    """regsubsets, backward, 20,000 x 60"""
    return _search(simulated(20_000 * scale, 60), 20, "backward")


def _tuning(data, nvmax):
    spec = tm.linear_reg().set_engine("leaps", nvmax=tm.tune())

    def ours(folds):
        grid = {"nvmax": range(1, nvmax + 1)}
        return means(tm.tune_grid(spec, "y ~ .", folds, grid=grid, metrics=tm.rmse))

    rival = Rival("leaps in a loop", 10, setup=R_FOLDS, code=LEAPS_LOOP % {"nvmax": nvmax})
    return Contest(data, ours, [rival], lambda: ten_folds(data))


def tuning_nvmax_small(scale):
    """Tuning nvmax, 10 folds, Hitters"""
    return _tuning(_hitters(), 19)


def tuning_nvmax_tall(scale):
    """Tuning nvmax, 10 folds, 10,000 x 25"""
    return _tuning(simulated(10_000 * scale, 25), 25)


def bootstrap_median(scale):
    """boot of a median with its BCa interval, 2,000 resamples of 392 rows"""
    data = simulated(392 * scale, 1)

    def ours(_):
        result = tm.boot(data["y"].to_numpy(), lambda v, i: np.median(v[i]), 2000, seed=1)
        return tm.boot_ci(result, type="bca")[["conf.low", "conf.high"]]

    code = """set.seed(1); b <- boot::boot(d$y, function(v, i) median(v[i]), 2000)
    boot::boot.ci(b, type = "bca")$bca[4:5]"""
    return Contest(data, ours, [Rival("boot", 2, code=code)])


def _draws(draw, count, *arguments):
    code = f"set.seed(1); sum({draw.__name__}({', '.join(map(str, (count, *arguments)))}))"
    rival = Rival("R", 1, code=code)
    return Contest(
        pd.DataFrame({"y": [0]}), lambda _: draw(count, *arguments, seed=1).sum(), [rival]
    )


def draws_normal(scale):
    """rnorm, 1,000,000 draws"""
    return _draws(tm.rnorm, 1_000_000 * scale)


def draws_binomial(scale):
    """rbinom, 1,000,000 draws of 200 trials"""
    return _draws(tm.rbinom, 1_000_000 * scale, 200, 0.3)


JOBS = [
    subsets_small,
    subsets_wide,
    subsets_backward,
    tuning_nvmax_small,
    tuning_nvmax_tall,
    bootstrap_median,
    draws_normal,
    draws_binomial,
]
