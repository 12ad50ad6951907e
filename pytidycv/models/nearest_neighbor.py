"""Nearest neighbours."""

from pytidycv import dials
from pytidycv.core.checks import public
from pytidycv.engines.neighbors.kknn import Kknn
from pytidycv.models.kinds import BOTH_MODES, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

NEAREST_NEIGHBOR = ModelKind(
    "nearest_neighbor",
    "K-Nearest Neighbor",
    BOTH_MODES,
    {"kknn": Kknn},
    {"neighbors": dials.neighbors((1, 15)), "dist_power": dials.dist_power((0.1, 2))},
)


@public
def nearest_neighbor(
    mode: str = "unknown",
    engine: str = "kknn",
    neighbors: int | None = None,
    weight_func: str | None = None,
    dist_power: float | None = None,
) -> ModelSpec:
    """Specify a model that averages the nearest training rows.

    Parameters
    ----------
    mode
        "regression" or "classification".
    engine
        Only "kknn", which divides each predictor by its standard deviation.
    neighbors
        How many; 5 by default.
    weight_func
        "optimal" (the default), "rectangular" (equal weights), "triangular", "epanechnikov",
        "biweight", "triweight", "cos", "inv", "gaussian" or "rank".
    dist_power
        The power of the Minkowski distance; 2 by default.

    Examples
    --------
    >>> iris = load_dataset("iris")
    >>> model = nearest_neighbor("classification", neighbors=7).fit("Species ~ .", iris)
    >>> model.predict(iris.iloc[[0, 60, 120]])[".pred_class"].tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    return new_model_spec(
        NEAREST_NEIGHBOR,
        mode,
        engine,
        neighbors=neighbors,
        weight_func=weight_func,
        dist_power=dist_power,
    )
