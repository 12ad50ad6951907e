"""Poisson regression."""

from pytidycv.core.checks import public
from pytidycv.engines.linear.glm import PoissonGlm
from pytidycv.engines.net.glmnet import PoissonNet
from pytidycv.models.kinds import GLMNET_PARAMETERS, REGRESSION, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

POISSON_REG = ModelKind(
    "poisson_reg",
    "Poisson Regression",
    REGRESSION,
    {"glm": PoissonGlm, "glmnet": PoissonNet},
    GLMNET_PARAMETERS,
)


@public
def poisson_reg(
    mode: str = "regression",
    penalty: float | None = None,
    mixture: float | None = None,
    engine: str = "glm",
) -> ModelSpec:
    """Specify a regression for counts. Its coefficients are logs of rate ratios.

    Parameters
    ----------
    mode
        Only "regression".
    penalty
        The amount of regularisation, on glmnet's scale.
    mixture
        The lasso's share of the penalty: 1 (the default) is the lasso, 0 is ridge.
    engine
        "glm" for maximum likelihood; "glmnet" for ridge, lasso and the elastic net.

    Examples
    --------
    >>> model = poisson_reg().fit("cylinders ~ weight", load_dataset("Auto"))
    >>> model.tidy()["estimate"].round(4).tolist()
    [0.7354, 0.0003]
    """
    return new_model_spec(POISSON_REG, mode, engine, penalty=penalty, mixture=mixture)
