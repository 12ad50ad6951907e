"""Discriminant analysis and naive Bayes."""

from pytidycv.core.checks import public
from pytidycv.engines.classifiers.discriminant import Lda, Qda
from pytidycv.engines.classifiers.naive_bayes import Klar, Naivebayes
from pytidycv.models.kinds import CLASSIFICATION, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

DISCRIM_LINEAR = ModelKind("discrim_linear", "Linear Discriminant", CLASSIFICATION, {"MASS": Lda})
DISCRIM_QUAD = ModelKind("discrim_quad", "Quadratic Discriminant", CLASSIFICATION, {"MASS": Qda})
NAIVE_BAYES = ModelKind(
    "naive_Bayes", "Naive Bayes", CLASSIFICATION, {"klaR": Klar, "naivebayes": Naivebayes}
)


@public
def discrim_linear(
    mode: str = "classification",
    penalty: float | None = None,
    regularization_method: str | None = None,
    engine: str = "MASS",
) -> ModelSpec:
    """Specify linear discriminant analysis: normal classes that share one covariance matrix.

    Parameters
    ----------
    mode
        Only "classification".
    penalty, regularization_method
        Arguments of R's other engines. "MASS" refuses them.
    engine
        Only "MASS". `set_engine("MASS", prior=[...])` sets the probabilities of the classes.

    Examples
    --------
    >>> iris = load_dataset("iris")
    >>> predicted = discrim_linear().fit("Species ~ .", iris).predict(iris)
    >>> int((predicted[".pred_class"] != iris["Species"]).sum())
    3
    """
    return new_model_spec(
        DISCRIM_LINEAR, mode, engine, penalty=penalty, regularization_method=regularization_method
    )


@public
def discrim_quad(
    mode: str = "classification", regularization_method: str | None = None, engine: str = "MASS"
) -> ModelSpec:
    """Specify quadratic discriminant analysis: normal classes, each with its own covariances.

    Parameters
    ----------
    mode
        Only "classification".
    regularization_method
        An argument of R's other engines. "MASS" refuses it.
    engine
        Only "MASS". `set_engine("MASS", prior=[...])` sets the probabilities of the classes.

    Examples
    --------
    >>> iris = load_dataset("iris")
    >>> predicted = discrim_quad().fit("Species ~ .", iris).predict(iris)
    >>> int((predicted[".pred_class"] != iris["Species"]).sum())
    3
    """
    return new_model_spec(DISCRIM_QUAD, mode, engine, regularization_method=regularization_method)


@public
def naive_Bayes(
    mode: str = "classification",
    smoothness: float | None = None,
    Laplace: float | None = None,
    engine: str = "klaR",
) -> ModelSpec:
    """Specify naive Bayes: within a class, the predictors are taken to be independent.

    Numbers get kernel densities, or normal ones with `set_engine("klaR", usekernel=False)`.
    Categories get tables of shares, and need no dummy columns.

    Parameters
    ----------
    mode
        Only "classification".
    smoothness
        Multiplies the bandwidth of the kernel densities; 1 by default.
    Laplace
        Is added to every count in the tables; 0 by default.
    engine
        "klaR" or "naivebayes".

    Examples
    --------
    >>> iris = load_dataset("iris")
    >>> predicted = naive_Bayes().fit("Species ~ .", iris).predict(iris)
    >>> int((predicted[".pred_class"] != iris["Species"]).sum())
    6
    """
    return new_model_spec(NAIVE_BAYES, mode, engine, smoothness=smoothness, Laplace=Laplace)
