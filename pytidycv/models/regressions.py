"""Linear, logistic, multinomial and Poisson regression."""

from pytidycv import dials
from pytidycv.core.checks import public
from pytidycv.engines.classifiers.multinomial import MultinomialEngine
from pytidycv.engines.linear.glm import BinomialGlm, GaussianGlm, PoissonGlm
from pytidycv.engines.linear.lm import Lm
from pytidycv.engines.net.glmnet import BinomialNet, GaussianNet, MultinomialNet, PoissonNet
from pytidycv.engines.subsets.leaps import Leaps
from pytidycv.models.kinds import CLASSIFICATION, REGRESSION, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

# As in parsnip, a search over `mixture` stops short of pure ridge.
_GLMNET_PARAMETERS = {"mixture": dials.mixture(range=(0.05, 1.0))}

LINEAR_REG = ModelKind(
    "linear_reg",
    "Linear Regression",
    REGRESSION,
    {"lm": Lm, "glm": GaussianGlm, "glmnet": GaussianNet, "leaps": Leaps},
    _GLMNET_PARAMETERS,
)
LOGISTIC_REG = ModelKind(
    "logistic_reg",
    "Logistic Regression",
    CLASSIFICATION,
    {"glm": BinomialGlm, "glmnet": BinomialNet},
    _GLMNET_PARAMETERS,
)
MULTINOM_REG = ModelKind(
    "multinom_reg",
    "Multinomial Regression",
    CLASSIFICATION,
    {"nnet": MultinomialEngine, "glmnet": MultinomialNet},
    _GLMNET_PARAMETERS,
)
POISSON_REG = ModelKind(
    "poisson_reg",
    "Poisson Regression",
    REGRESSION,
    {"glm": PoissonGlm, "glmnet": PoissonNet},
    _GLMNET_PARAMETERS,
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
