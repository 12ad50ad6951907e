"""Boosted trees."""

from pytidycv import dials
from pytidycv.core.checks import public
from pytidycv.engines.boosting.engine import Xgboost
from pytidycv.models.kinds import BOTH_MODES, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

BOOST_TREE = ModelKind(
    "boost_tree",
    "Boosted Tree",
    BOTH_MODES,
    {"xgboost": Xgboost},
    {"learn_rate": dials.learn_rate((-3, -0.5)), "sample_size": dials.sample_prop((0.5, 1))},
)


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
