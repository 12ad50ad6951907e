"""`autoplot` for a fitted model."""

import pandas as pd

from pytidycv.core.checks import check_choice, check_number, check_whole, public
from pytidycv.core.errors import ArgumentError
from pytidycv.engines.linear.lm import LeastSquaresModel
from pytidycv.engines.linear.regression import RegressionModel
from pytidycv.engines.net.model import NetModel
from pytidycv.engines.trees.rpart import Tree
from pytidycv.fitting.diagnostics import influence
from pytidycv.fitting.state import FitState
from pytidycv.fitting.tables import vi
from pytidycv.plots.importance import vip
from pytidycv.plots.paths import coefficient_paths
from pytidycv.plots.residuals import residual_checks
from pytidycv.plots.style import MOST_KEYS, Plot
from pytidycv.plots.tree import tree

_OWN_TYPES = {RegressionModel: "residuals", NetModel: "path", Tree: "tree"}


@public
def autoplot(
    object: FitState,
    type: str | None = None,
    *,
    min_penalty: float = 0,
    best_penalty: float | None = None,
    top_n: int = 3,
    num_features: int = 10,
    **options: object,
) -> Plot:
    """Draw a fitted model.

    Parameters
    ----------
    type
        "residuals" for "lm" and "glm", "path" for "glmnet", "tree" for a decision tree, or
        "importance". By default, the first of these that the model has.
    min_penalty, best_penalty, top_n
        For a path: the least penalty to show, the one to mark (by default, the model's own), and
        how many of the largest terms to name, up to 12.
    num_features
        For importance: how many predictors to show.

    Examples
    --------
    >>> lasso = linear_reg(penalty=0.1).set_engine("glmnet")
    >>> lasso.fit("mpg ~ weight + year", load_dataset("Auto")).autoplot().labels.y
    'Coefficient'
    """
    model = object.model
    if (own := model.plots()) and type != "importance":
        return own[check_choice("type", type or next(iter(own)), own)](**options)
    types = [*(name for kind, name in _OWN_TYPES.items() if isinstance(model, kind)), "importance"]
    if check_choice("type", types[0] if type is None else type, types) == "importance":
        return vip(_importance(object), num_features)
    if isinstance(model, Tree):
        return tree(model.nodes())
    if isinstance(model, NetModel):
        least, top_n = check_number("min_penalty", min_penalty, 0), check_whole("top_n", top_n, 0)
        if best_penalty is None:
            best_penalty = model.penalty
        marked, path = check_number("best_penalty", best_penalty, 0), model.path()
        shown = path[path["penalty"] >= least]
        return coefficient_paths(shown, min(top_n, MOST_KEYS), marked if marked >= least else 0)
    rows, columns = influence(object, "autoplot()")
    return residual_checks(columns, rows.index, link=not isinstance(model, LeastSquaresModel))


def _importance(fit: FitState) -> pd.DataFrame:
    try:
        return vi(fit)
    except ArgumentError as error:
        advice = "To draw its predictions, use autoplot() on augment(), conf_mat() or roc_curve()."
        raise ArgumentError(f"{error} {advice}") from None
