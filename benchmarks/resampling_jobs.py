"""Making resamples and grids, and bootstrap intervals."""

import numpy as np
import pandas as pd
from contest import Contest, Rival, simulated

import pytidycv as tm

ENDS = "c(x$.lower, x$.upper)"


def _ends(table):
    return np.r_[table[".lower"], table[".upper"]]


def _sizes(resamples):
    return np.array([len(resamples), len(resamples[-1].in_id), len(resamples[-1].out_id)])


def _days(n_rows):
    steps = np.random.default_rng(1).integers(1, 4, n_rows)
    return pd.DataFrame({"number": steps.cumsum()})


def _sliding(data, r_call, ours):
    rival = Rival(
        "rsample",
        2,
        setup='d$day <- as.Date("1970-01-01") + d$number',
        code=f"x <- {r_call}; s <- x$splits[[nrow(x)]]; "
        "c(nrow(x), lengths(s[c('in_id', 'out_id')]))",
    )
    dated = data.assign(day=data["number"].to_numpy().astype("datetime64[D]"))
    return Contest(data, lambda _: _sizes(ours(dated)), [rival])


def sliding_index(scale):
    """sliding_index, 5,000 days"""
    return _sliding(
        _days(5000 * scale),
        "sliding_index(d, day, lookback = 365, assess_stop = 30)",
        lambda data: tm.sliding_index(data, "day", lookback=365, assess_stop=30),
    )


def sliding_period(scale):
    """sliding_period by month, 5,000 days"""
    return _sliding(
        _days(5000 * scale),
        'sliding_period(d, day, "month", lookback = 12)',
        lambda data: tm.sliding_period(data, "day", "month", lookback=12),
    )


def _grid(names, size):
    calls = ", ".join(f"{name}()" for name in names)
    rival = Rival(
        "dials", 2, code=f"set.seed(1); unlist(grid_space_filling({calls}, size = {size}))"
    )

    def ours(_):
        parameters = [getattr(tm, name)() for name in names]
        return tm.grid_space_filling(parameters, size=size, seed=1).to_numpy().T.ravel()

    return Contest(pd.DataFrame({"unused": [0]}), ours, [rival])


def grid_of_one(scale):
    """Space-filling grid, 1 parameter, 25 points"""
    return _grid(["penalty"], min(25 * scale, 100))


def grid_of_four(scale):
    """Space-filling grid, 4 parameters, 25 points"""
    return _grid(["penalty", "trees", "min_n", "cost"], min(25 * scale, 100))


_R_T_LOOP = """
set.seed(1); x <- model.matrix(y ~ ., d); n <- nrow(x); y <- d$y
fit <- function(rows) {{ {fit} }}
whole <- fit(1:n); fits <- replicate(1001, fit(sample.int(n, n, TRUE)))
z <- (fits[, 1, ] - whole[, 1]) / fits[, 2, ]
c((whole[, 1] - t(apply(z, 1, quantile, c(0.975, 0.025))) * whole[, 2])[-1, ])
"""


def reg_intervals_lm(scale):
    """reg_intervals of lm, 500 x 5, 1,001 samples"""
    data = simulated(500 * scale, 5)
    fit = (
        "f <- .lm.fit(x[rows, ], y[rows]); cbind(f$coefficients, "
        "sqrt(diag(chol2inv(f$qr)) * sum(f$residuals^2) / (n - ncol(x))))"
    )
    rival = Rival("a loop of .lm.fit", 2, code=_R_T_LOOP.format(fit=fit))
    return Contest(data, lambda _: _ends(tm.reg_intervals("y ~ .", data, seed=1)), [rival])


def reg_intervals_glm(scale):
    """reg_intervals of a logistic glm, 500 x 5, 1,001 samples"""
    data = simulated(500 * scale, 5, classes=True).astype(float)
    fit = (
        "f <- glm.fit(x[rows, ], y[rows], family = binomial()); "
        "cbind(f$coefficients, sqrt(diag(chol2inv(f$qr$qr))))"
    )

    def ours(_):
        return _ends(tm.reg_intervals("y ~ .", data, "glm", family="binomial", seed=1))

    return Contest(data, ours, [Rival("a loop of glm.fit", 2, code=_R_T_LOOP.format(fit=fit))])


def _interval(scale, verb, r_arguments, statistic):
    data = simulated(300 * scale, 1)
    rival = Rival(
        "rsample",
        2,
        setup="f <- function(s, ...) { y <- d$y[s$in_id]; vctrs::new_data_frame(list("
        "term = 'mean', estimate = mean(y), std.error = sd(y) / sqrt(length(y)))) }",
        code="set.seed(1); b <- bootstraps(d, 1000, apparent = TRUE); b$s <- lapply(b$splits, f); "
        f"x <- {verb.__name__}(b, s{r_arguments}); {ENDS}",
    )
    y = data["y"].to_numpy()

    def ours(_):
        samples = tm.bootstraps(data, 1000, seed=1)
        return _ends(verb(samples, lambda split: statistic(y[split.in_id])))

    return Contest(data, ours, [rival])


def int_bca(scale):
    """int_bca of a mean, 300 rows, 1,000 samples"""
    return _interval(scale, tm.int_bca, ", .fn = f", np.mean)


def int_t(scale):
    """int_t of a mean, 300 rows, 1,000 samples"""

    def statistic(y):
        return {"term": "mean", "estimate": y.mean(), "std.error": y.std(ddof=1) / len(y) ** 0.5}

    return _interval(scale, tm.int_t, "", statistic)


JOBS = [
    sliding_index,
    sliding_period,
    grid_of_one,
    grid_of_four,
    reg_intervals_lm,
    reg_intervals_glm,
    int_bca,
    int_t,
]
