"""Logistic regression."""

from pytidycv.core.checks import public
from pytidycv.engines.linear.glm import BinomialGlm
from pytidycv.engines.net.glmnet import BinomialNet
from pytidycv.models.kinds import CLASSIFICATION, GLMNET_PARAMETERS, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

LOGISTIC_REG = ModelKind(
    "logistic_reg",
    "Logistic Regression",
    CLASSIFICATION,
    {"glm": BinomialGlm, "glmnet": BinomialNet},
    GLMNET_PARAMETERS,
)


@public
def logistic_reg(
    mode: str = "classification",
    engine: str = "glm",
    penalty: float | None = None,
    mixture: float | None = None,
) -> ModelSpec:
    """Specify a logistic regression. Its coefficients are log-odds of the second of two classes.

    Parameters
    ----------
    mode
        Only "classification".
    engine
        "glm" for maximum likelihood; "glmnet" for ridge, lasso and the elastic net.
    penalty
        The amount of regularisation, on glmnet's scale.
    mixture
        The lasso's share of the penalty: 1 (the default) is the lasso, 0 is ridge.

    Examples
    --------
    >>> model = logistic_reg().fit("default ~ balance", load_dataset("Default"))
    >>> model.tidy()["estimate"].round(4).tolist()
    [-10.6513, 0.0055]
    """
    return new_model_spec(LOGISTIC_REG, mode, engine, penalty=penalty, mixture=mixture)
