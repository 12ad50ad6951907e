"""Linear regression."""

from pytidycv.core.checks import public
from pytidycv.engines.linear.glm import GaussianGlm
from pytidycv.engines.linear.lm import Lm
from pytidycv.engines.net.glmnet import GaussianNet
from pytidycv.engines.subsets.leaps import Leaps
from pytidycv.models.kinds import GLMNET_PARAMETERS, REGRESSION, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

LINEAR_REG = ModelKind(
    "linear_reg",
    "Linear Regression",
    REGRESSION,
    {"lm": Lm, "glm": GaussianGlm, "glmnet": GaussianNet, "leaps": Leaps},
    GLMNET_PARAMETERS,
)


@public
def linear_reg(
    mode: str = "regression",
    engine: str = "lm",
    penalty: float | None = None,
    mixture: float | None = None,
) -> ModelSpec:
    """Specify a linear regression.

    Parameters
    ----------
    mode
        Only "regression".
    engine
        "lm" or "glm" for least squares; "glmnet" for ridge, lasso and the elastic net; "leaps" for
        least squares on the best subset of at most `nvmax` predictors.
    penalty
        The amount of regularisation, on glmnet's scale.
    mixture
        The lasso's share of the penalty: 1 (the default) is the lasso, 0 is ridge.

    Examples
    --------
    >>> model = linear_reg().fit("mpg ~ weight", load_dataset("Auto"))
    >>> model.tidy()["estimate"].round(4).tolist()
    [46.2165, -0.0076]
    """
    return new_model_spec(LINEAR_REG, mode, engine, penalty=penalty, mixture=mixture)
