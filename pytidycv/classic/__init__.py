"""R's older interface: fits in one call, and the functions that go with them."""

from pytidycv.classic.anova import anova
from pytidycv.classic.bootstrap import boot, boot_ci
from pytidycv.classic.cv import cv_glm
from pytidycv.classic.families import (
    Gamma,
    binomial,
    gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)
from pytidycv.classic.glmnet import GlmnetFit, glmnet
from pytidycv.classic.glmnet_cv import CvGlmnetFit, cv_glmnet
from pytidycv.classic.inference import (
    AIC,
    BIC,
    confint,
    contrasts,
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
from pytidycv.classic.intervals import reg_intervals
from pytidycv.classic.linear import LinearFit, glm, lm
from pytidycv.classic.subsets import regsubsets

__all__ = [
    "AIC",
    "BIC",
    "CvGlmnetFit",
    "Gamma",
    "GlmnetFit",
    "LinearFit",
    "anova",
    "binomial",
    "boot",
    "boot_ci",
    "confint",
    "contrasts",
    "cooks_distance",
    "cv_glm",
    "cv_glmnet",
    "deviance",
    "gaussian",
    "glm",
    "glmnet",
    "hatvalues",
    "lm",
    "logLik",
    "nobs",
    "poisson",
    "quasibinomial",
    "quasipoisson",
    "reg_intervals",
    "regsubsets",
    "rstandard",
    "rstudent",
    "vcov",
    "vif",
]
