"""The families of `glm`, as R writes them."""

from pytidycv.core.checks import public
from pytidycv.engines.likelihoods import (
    BinomialFamily,
    Family,
    GammaFamily,
    GaussianFamily,
    PoissonFamily,
)


@public
def gaussian(link: str = "identity") -> Family:
    """Give the normal family. `link` is "identity", "log" or "inverse".

    Examples
    --------
    >>> model = glm("mpg ~ weight", gaussian(link="log"), load_dataset("Auto"))
    """
    return GaussianFamily(link)


@public
def binomial(link: str = "logit") -> Family:
    """Give the family for two classes. `link` is "logit", "probit", "cloglog", "cauchit" or "log".

    Examples
    --------
    >>> spec = logistic_reg().set_engine("glm", family=binomial(link="probit"))
    """
    return BinomialFamily(link)


@public
def quasibinomial(link: str = "logit") -> Family:
    """Give the binomial family with an estimated dispersion. `link` is as in `binomial`.

    Examples
    --------
    >>> model = glm("US ~ Advertising", quasibinomial(), load_dataset("Carseats"))
    """
    return BinomialFamily(link, quasi=True)


@public
def poisson(link: str = "log") -> Family:
    """Give the family for counts. `link` is "log", "identity" or "sqrt".

    Examples
    --------
    >>> model = glm("cylinders ~ weight", poisson(), load_dataset("Auto"))
    """
    return PoissonFamily(link)


@public
def quasipoisson(link: str = "log") -> Family:
    """Give the Poisson family with an estimated dispersion. `link` is as in `poisson`.

    Examples
    --------
    >>> model = glm("cylinders ~ weight", quasipoisson(), load_dataset("Auto"))
    >>> round(model.summary().dispersion, 4)
    0.1053
    """
    return PoissonFamily(link, quasi=True)


@public
def Gamma(link: str = "inverse") -> Family:
    """Give the family for positive, skewed numbers. `link` is "inverse", "log" or "identity".

    Examples
    --------
    >>> spec = linear_reg().set_engine("glm", family=Gamma(link="log"))
    """
    return GammaFamily(link)
