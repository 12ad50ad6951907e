"""R's older interface: fits in one call, and the functions that go with them."""

from pytidycv.classic.anova import anova
from pytidycv.classic.cv import cv_glm
from pytidycv.classic.families import (
    Gamma,
    binomial,
    gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)
from pytidycv.classic.inference import (
    AIC,
    BIC,
    confint,
    cooks_distance,
    deviance,
    hatvalues,
    logLik,
    nobs,
    rstandard,
    rstudent,
    vcov,
    vif,
)
from pytidycv.classic.linear import LinearFit, glm, lm

__all__ = [
    "AIC",
    "BIC",
    "Gamma",
    "LinearFit",
    "anova",
    "binomial",
    "confint",
    "cooks_distance",
    "cv_glm",
    "deviance",
    "gaussian",
    "glm",
    "hatvalues",
    "lm",
    "logLik",
    "nobs",
    "poisson",
    "quasibinomial",
    "quasipoisson",
    "rstandard",
    "rstudent",
    "vcov",
    "vif",
]
