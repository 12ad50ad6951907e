"""Which engines each kind of model has."""

from collections.abc import Callable

import pandas as pd

from pytidycv.core.checks import check_choice, public
from pytidycv.models.boost_tree import boost_tree
from pytidycv.models.decision_tree import decision_tree
from pytidycv.models.discrim import discrim_linear, discrim_quad
from pytidycv.models.linear_reg import linear_reg
from pytidycv.models.logistic_reg import logistic_reg
from pytidycv.models.multinom_reg import multinom_reg
from pytidycv.models.naive_bayes import naive_Bayes
from pytidycv.models.nearest_neighbor import nearest_neighbor
from pytidycv.models.null_model import null_model
from pytidycv.models.poisson_reg import poisson_reg
from pytidycv.models.rand_forest import rand_forest
from pytidycv.models.spec import ModelSpec
from pytidycv.models.svm import svm_linear, svm_poly, svm_rbf

_CONSTRUCTORS: tuple[Callable[[], ModelSpec], ...] = (
    boost_tree,
    decision_tree,
    discrim_linear,
    discrim_quad,
    linear_reg,
    logistic_reg,
    multinom_reg,
    naive_Bayes,
    nearest_neighbor,
    null_model,
    poisson_reg,
    rand_forest,
    svm_linear,
    svm_poly,
    svm_rbf,
)


@public
def show_engines(x: str) -> pd.DataFrame:
    """List a model's engines with their modes, and the library that does each one's work.

    Examples
    --------
    >>> show_engines("linear_reg")["engine"].tolist()
    ['lm', 'glm', 'glmnet']
    """
    by_name = {constructor.__name__: constructor for constructor in _CONSTRUCTORS}
    kind = by_name[check_choice("x", getattr(x, "__name__", x), by_name)]().kind
    rows = [
        (name, mode, engine.library) for name, engine in kind.engines.items() for mode in kind.modes
    ]
    return pd.DataFrame(rows, columns=["engine", "mode", "library"])
