"""Naive Bayes."""

from pytidycv.core.checks import public
from pytidycv.engines.classifiers.naive_bayes import Klar, Naivebayes
from pytidycv.models.kinds import CLASSIFICATION, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

NAIVE_BAYES = ModelKind(
    "naive_Bayes", "Naive Bayes", CLASSIFICATION, {"klaR": Klar, "naivebayes": Naivebayes}
)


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
