"""Decision trees, and their ensembles."""

from pytidycv import dials
from pytidycv.core.checks import public
from pytidycv.engines.boosting.engine import Xgboost
from pytidycv.engines.trees.bagging import BaggedRpart
from pytidycv.engines.trees.forest_engines import RandomForest, Ranger
from pytidycv.engines.trees.rpart import Rpart
from pytidycv.models.kinds import BOTH_MODES, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

DECISION_TREE = ModelKind("decision_tree", "Decision Tree", BOTH_MODES, {"rpart": Rpart})
BAG_TREE = ModelKind("bag_tree", "Bagged Decision Tree", BOTH_MODES, {"rpart": BaggedRpart})
RAND_FOREST = ModelKind(
    "rand_forest", "Random Forest", BOTH_MODES, {"ranger": Ranger, "randomForest": RandomForest}
)
BOOST_TREE = ModelKind(
    "boost_tree",
    "Boosted Tree",
    BOTH_MODES,
    {"xgboost": Xgboost},
    {"learn_rate": dials.learn_rate((-3, -0.5)), "sample_size": dials.sample_prop((0.5, 1))},
)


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


@public
def boost_tree(
    mode: str = "unknown",
    engine: str = "xgboost",
    mtry: float | None = None,
    trees: int | None = None,
    min_n: float | None = None,
    tree_depth: int | None = None,
    learn_rate: float | None = None,
    loss_reduction: float | None = None,
    sample_size: float | None = None,
    stop_iter: int | None = None,
) -> ModelSpec:
    """Specify gradient-boosted trees.

    Parameters
    ----------
    mode
        "regression" or "classification".
    engine
        Only "xgboost", which needs the extra of that name.
    mtry
        How many predictors each split may choose from; all by default.
    trees
        The number of rounds; 15 by default.
    min_n
        The least weight in a leaf (xgboost's `min_child_weight`); 1 by default.
    tree_depth
        6 by default.
    learn_rate
        0.3 by default.
    loss_reduction
        The gain that a split needs; 0 by default.
    sample_size
        The share of rows that each round draws; 1 by default.
    stop_iter
        Stop after this many rounds without improvement, on the training rows or on the share
        of them that the engine's `validation` sets aside.

    Examples
    --------
    >>> iris = load_dataset("iris")
    >>> model = boost_tree("classification").fit("Species ~ .", iris)
    >>> model.predict(iris.iloc[[0, 60, 120]])[".pred_class"].tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    return new_model_spec(
        BOOST_TREE,
        mode,
        engine,
        mtry=mtry,
        trees=trees,
        min_n=min_n,
        tree_depth=tree_depth,
        learn_rate=learn_rate,
        loss_reduction=loss_reduction,
        sample_size=sample_size,
        stop_iter=stop_iter,
    )
