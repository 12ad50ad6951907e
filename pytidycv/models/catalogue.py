"""Which engines each kind of model has."""

import pandas as pd

from pytidycv.core.checks import check_choice, public
from pytidycv.models.boost_tree import BOOST_TREE
from pytidycv.models.decision_tree import DECISION_TREE
from pytidycv.models.discrim import DISCRIM_LINEAR, DISCRIM_QUAD
from pytidycv.models.linear_reg import LINEAR_REG
from pytidycv.models.logistic_reg import LOGISTIC_REG
from pytidycv.models.multinom_reg import MULTINOM_REG
from pytidycv.models.naive_bayes import NAIVE_BAYES
from pytidycv.models.nearest_neighbor import NEAREST_NEIGHBOR
from pytidycv.models.null_model import NULL_MODEL
from pytidycv.models.poisson_reg import POISSON_REG
from pytidycv.models.rand_forest import RAND_FOREST
from pytidycv.models.svm import SVM_LINEAR, SVM_POLY, SVM_RBF

_KINDS = (
    BOOST_TREE,
    DECISION_TREE,
    DISCRIM_LINEAR,
    DISCRIM_QUAD,
    LINEAR_REG,
    LOGISTIC_REG,
    MULTINOM_REG,
    NAIVE_BAYES,
    NEAREST_NEIGHBOR,
    NULL_MODEL,
    POISSON_REG,
    RAND_FOREST,
    SVM_LINEAR,
    SVM_POLY,
    SVM_RBF,
)


@public
def show_engines(x: str) -> pd.DataFrame:
    """List a model's engines with their modes, and the library that does each one's work.

    Examples
    --------
    >>> show_engines("linear_reg")["engine"].tolist()
    ['lm', 'glm', 'glmnet']
    """
    by_name = {kind.name: kind for kind in _KINDS}
    kind = by_name[check_choice("x", getattr(x, "__name__", x), by_name)]
    rows = [
        (name, mode, engine.library) for name, engine in kind.engines.items() for mode in kind.modes
    ]
    return pd.DataFrame(rows, columns=["engine", "mode", "library"])
