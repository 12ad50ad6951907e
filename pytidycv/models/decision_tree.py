"""Decision trees."""

from pytidycv.core.checks import public
from pytidycv.engines.trees.rpart import Rpart
from pytidycv.models.kinds import BOTH_MODES, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

DECISION_TREE = ModelKind("decision_tree", "Decision Tree", BOTH_MODES, {"rpart": Rpart})


@public
def decision_tree(
    mode: str = "unknown",
    engine: str = "rpart",
    cost_complexity: float | None = None,
    tree_depth: int | None = None,
    min_n: int | None = None,
) -> ModelSpec:
    """Specify a single decision tree.

    Parameters
    ----------
    mode
        "regression" or "classification".
    engine
        Only "rpart", which takes factors and missing values as they are.
    cost_complexity
        The share of the root's error that each split must save; 0.01 by default.
    tree_depth
        The most splits on the way to a leaf; 30 by default, and at most.
    min_n
        The fewest rows that a node needs to be split; 20 by default.

    Examples
    --------
    >>> iris = load_dataset("iris")
    >>> model = decision_tree("classification").fit("Species ~ .", iris)
    >>> model.predict(iris.iloc[[0, 60, 120]])[".pred_class"].tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    return new_model_spec(
        DECISION_TREE,
        mode,
        engine,
        cost_complexity=cost_complexity,
        tree_depth=tree_depth,
        min_n=min_n,
    )
