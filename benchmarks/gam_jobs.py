"""Resampling additive models, beside a bare loop of `mgcv::gam`."""

import numpy as np
from contest import Contest, Rival, means, simulated

import pytidycv as tm


def _contest(data, formula, v, mode="regression"):
    outcome = formula.split(" ~ ")[0]
    if mode == "regression":
        metric, family, loss = tm.rmse, "gaussian", "sqrt(mean((y - p)^2))"
    else:
        metric, family, loss = tm.brier_class, "binomial", 'mean(((y == "yes") - p)^2)'
    rival = Rival(
        "mgcv::gam loop",
        2,
        setup=f"library(mgcv); set.seed(1); rows <- lapply(vfold_cv(d, {v})$splits, `[[`, 'in_id')",
        code=f"""mean(sapply(rows, function(i) {{
            p <- predict(gam({formula}, {family}, d[i, ]), d[-i, ], type = "response")
            y <- d${outcome}[-i]
            {loss}
        }}))""",
        tolerance=1e-5,
    )

    def ours(folds):
        return means(tm.gen_additive_mod(mode).fit_resamples(formula, folds, metrics=metric))

    return Contest(data, ours, [rival], lambda: tm.vfold_cv(data, v=v, seed=1))


def _two_classes(n_rows):
    data = simulated(n_rows, 3, classes=True, curved=True)
    return data.assign(y=np.where(data["y"], "yes", "no"))


def gam_small(scale):
    """Additive model of Auto, two smooths, 10 folds"""
    return _contest(tm.load_dataset("Auto"), "mpg ~ s(weight) + s(horsepower) + year", 10)


def gam_wage(scale):
    """Additive model of Wage, two smooths and a factor, 10 folds"""
    return _contest(tm.load_dataset("Wage"), "wage ~ s(age) + s(year, k = 4) + education", 10)


def gam_thin_plate(scale):
    """Additive model, 10,000 x 2, thin-plate splines, 2 folds"""
    return _contest(simulated(10_000 * scale, 2, curved=True), "y ~ s(x0) + s(x1)", 2)


def gam_large(scale):
    """Additive model, 100,000 x 3, cubic regression splines, 2 folds"""
    formula = 'y ~ s(x0, bs = "cr") + s(x1, bs = "cr") + s(x2, bs = "cr")'
    return _contest(simulated(100_000 * scale, 3, curved=True), formula, 2)


def gam_classes_small(scale):
    """Additive model of two classes, 300 x 3, 10 folds"""
    return _contest(_two_classes(300 * scale), "y ~ s(x0) + s(x1) + x2", 10, "classification")


def gam_classes_large(scale):
    """Additive model of two classes, 20,000 x 3, cubic regression splines, 2 folds"""
    formula = 'y ~ s(x0, bs = "cr") + s(x1, bs = "cr") + s(x2, bs = "cr")'
    return _contest(_two_classes(20_000 * scale), formula, 2, "classification")


JOBS = [gam_small, gam_wage, gam_thin_plate, gam_large, gam_classes_small, gam_classes_large]
