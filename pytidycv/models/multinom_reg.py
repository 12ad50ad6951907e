"""Multinomial regression."""

from pytidycv.core.checks import public
from pytidycv.engines.classifiers.multinomial import Multinomial
from pytidycv.engines.net.glmnet import MultinomialNet
from pytidycv.models.kinds import CLASSIFICATION, GLMNET_PARAMETERS, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

MULTINOM_REG = ModelKind(
    "multinom_reg",
    "Multinomial Regression",
    CLASSIFICATION,
    {"nnet": Multinomial, "glmnet": MultinomialNet},
    GLMNET_PARAMETERS,
)


@public
def multinom_reg(
    mode: str = "classification",
    engine: str = "nnet",
    penalty: float | None = None,
    mixture: float | None = None,
) -> ModelSpec:
    """Specify a logistic regression for any number of classes.

    Parameters
    ----------
    mode
        Only "classification".
    engine
        "nnet" gives each class's log-odds against the first; "glmnet" gives ridge, lasso and the
        elastic net.
    penalty
        The amount of regularisation. For "nnet" it is the weight decay, and 0 by default.
    mixture
        For "glmnet", the lasso's share of the penalty: 1 (the default) is the lasso, 0 is ridge.

    Examples
    --------
    >>> model = multinom_reg().fit("Species ~ Sepal.Length", load_dataset("iris"))
    >>> model.tidy()["estimate"].round(1).tolist()
    [-26.1, 4.8, -38.8, 6.8]
    """
    return new_model_spec(MULTINOM_REG, mode, engine, penalty=penalty, mixture=mixture)
