"""Bagged decision trees."""

from pytidycv.core.checks import public
from pytidycv.engines.trees.bagging import BaggedRpart
from pytidycv.models.kinds import BOTH_MODES, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

BAG_TREE = ModelKind("bag_tree", "Bagged Decision Tree", BOTH_MODES, {"rpart": BaggedRpart})


@public
def bag_tree(
    mode: str = "unknown",
    cost_complexity: float | None = 0,
    tree_depth: int | None = None,
    min_n: int | None = 2,
    class_cost: float | None = None,
    engine: str = "rpart",
) -> ModelSpec:
    """Specify the average of decision trees, each grown on a bootstrap sample.

    Parameters
    ----------
    mode
        "regression" or "classification".
    cost_complexity, tree_depth, min_n
        As in `decision_tree`. By default the trees are grown in full and not pruned.
    class_cost
        The cost of missing the first of two classes, where missing the second costs 1.
    engine
        Only "rpart". `set_engine("rpart", times=25)` sets the number of trees, 11 by default.

    Examples
    --------
    >>> iris = load_dataset("iris")
    >>> model = bag_tree("classification").fit("Species ~ .", iris)
    >>> model.predict(iris.iloc[[0, 60, 120]])[".pred_class"].tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    return new_model_spec(
        BAG_TREE,
        mode,
        engine,
        cost_complexity=cost_complexity,
        tree_depth=tree_depth,
        min_n=min_n,
        class_cost=class_cost,
    )
