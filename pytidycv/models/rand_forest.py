"""Random forests."""

from pytidycv.core.checks import public
from pytidycv.engines.trees.forest_engines import RandomForest, Ranger
from pytidycv.models.kinds import BOTH_MODES, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

RAND_FOREST = ModelKind(
    "rand_forest", "Random Forest", BOTH_MODES, {"ranger": Ranger, "randomForest": RandomForest}
)


@public
def rand_forest(
    mode: str = "unknown",
    engine: str = "ranger",
    mtry: int | None = None,
    trees: int | None = None,
    min_n: int | None = None,
) -> ModelSpec:
    """Specify a random forest.

    Parameters
    ----------
    mode
        "regression" or "classification".
    engine
        "ranger" or "randomForest". Each has the defaults and arguments of its R package.
    mtry
        How many predictors each split may choose from; by default, the root of their number
        (a third of it, for regression with "randomForest").
    trees
        How many; 500 by default.
    min_n
        A node with this many rows or fewer is not split; 5 in regression, 10 in classification
        (1 with "randomForest").

    Examples
    --------
    >>> iris = load_dataset("iris")
    >>> model = rand_forest("classification", trees=50).fit("Species ~ .", iris)
    >>> model.predict(iris.iloc[[0, 60, 120]])[".pred_class"].tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    return new_model_spec(RAND_FOREST, mode, engine, mtry=mtry, trees=trees, min_n=min_n)
