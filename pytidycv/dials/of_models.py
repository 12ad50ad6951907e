"""The parameters of models, with the ranges and scales that R's dials gives them."""

from collections.abc import Sequence

from attrs import evolve

from pytidycv.core.checks import public
from pytidycv.dials.parameter import Parameter, Range, Trans, new_qual_param, new_quant_param

__all__ = [
    "Laplace",
    "adjust_deg_free",
    "class_cost",
    "cost",
    "cost_complexity",
    "dist_power",
    "epochs",
    "hidden_units",
    "learn_rate",
    "loss_reduction",
    "min_n",
    "mixture",
    "mtry",
    "neighbors",
    "nvmax",
    "penalty",
    "rbf_sigma",
    "sample_prop",
    "sample_size",
    "scale_factor",
    "select_features",
    "smoothness",
    "stop_iter",
    "svm_margin",
    "tree_depth",
    "trees",
    "weight_func",
]

_KERNELS = (
    "rectangular",
    "triangular",
    "epanechnikov",
    "biweight",
    "triweight",
    "cos",
    "inv",
    "gaussian",
    "rank",
)


@public
def penalty(range: Range = (-10, 0), trans: Trans = "log10") -> Parameter:
    """The total amount of regularisation.

    `range` is in powers of 10, unless `trans` is None.

    Examples
    --------
    >>> penalty().range
    (-10.0, 0.0)
    """
    return new_quant_param(
        "double", range, trans=trans, label={"penalty": "Amount of Regularization"}
    )


@public
def mixture(range: Range = (0, 1), trans: Trans = None) -> Parameter:
    """The lasso's share of the penalty: 0 is ridge, 1 is the lasso.

    Examples
    --------
    >>> mixture().range
    (0.0, 1.0)
    """
    return new_quant_param(
        "double", range, trans=trans, label={"mixture": "Proportion of Lasso Penalty"}
    )


@public
def cost_complexity(range: Range = (-10, -1), trans: Trans = "log10") -> Parameter:
    """The price of a split when a tree is pruned.

    `range` is in powers of 10, unless `trans` is None.

    Examples
    --------
    >>> cost_complexity().range
    (-10.0, -1.0)
    """
    return new_quant_param(
        "double", range, trans=trans, label={"cost_complexity": "Cost-Complexity Parameter"}
    )


@public
def tree_depth(range: Range = (1, 15), trans: Trans = None) -> Parameter:
    """The greatest depth of a tree.

    Examples
    --------
    >>> tree_depth().range
    (1, 15)
    """
    return new_quant_param("integer", range, trans=trans, label={"tree_depth": "Tree Depth"})


@public
def min_n(range: Range = (2, 40), trans: Trans = None) -> Parameter:
    """The fewest rows that a node needs to be split.

    Examples
    --------
    >>> min_n().range
    (2, 40)
    """
    return new_quant_param("integer", range, trans=trans, label={"min_n": "Minimal Node Size"})


@public
def mtry(range: Range = (1, None), trans: Trans = None) -> Parameter:
    """The predictors tried at each split. `finalize` learns the high end.

    Examples
    --------
    >>> mtry().range
    (1, None)
    """
    return new_quant_param(
        "integer", range, trans=trans, label={"mtry": "# Randomly Selected Predictors"}
    )


@public
def trees(range: Range = (1, 2000), trans: Trans = None) -> Parameter:
    """The number of trees in a forest or a boosted model.

    Examples
    --------
    >>> trees().range
    (1, 2000)
    """
    return new_quant_param("integer", range, trans=trans, label={"trees": "# Trees"})


@public
def learn_rate(range: Range = (-10, -1), trans: Trans = "log10") -> Parameter:
    """The weight of each new tree in boosting.

    `range` is in powers of 10, unless `trans` is None.

    Examples
    --------
    >>> learn_rate().range
    (-10.0, -1.0)
    """
    return new_quant_param("double", range, trans=trans, label={"learn_rate": "Learning Rate"})


@public
def loss_reduction(range: Range = (-10, 1.5), trans: Trans = "log10") -> Parameter:
    """The gain that a boosted tree needs to make a split.

    `range` is in powers of 10, unless `trans` is None.

    Examples
    --------
    >>> loss_reduction().range
    (-10.0, 1.5)
    """
    return new_quant_param(
        "double", range, trans=trans, label={"loss_reduction": "Minimum Loss Reduction"}
    )


@public
def sample_size(range: Range = (None, None), trans: Trans = None) -> Parameter:
    """The rows sampled for each tree. `finalize` learns both ends from a table.

    Examples
    --------
    >>> sample_size().range
    (None, None)
    """
    label = {"sample_size": "# Observations Sampled"}
    return evolve(new_quant_param("integer", range, trans=trans, label=label), learned_from="rows")


@public
def sample_prop(range: Range = (0.1, 1), trans: Trans = None) -> Parameter:
    """The share of rows sampled for each tree. Its id is `sample_size`.

    Examples
    --------
    >>> sample_prop().range
    (0.1, 1.0)
    """
    return new_quant_param(
        "double", range, trans=trans, label={"sample_size": "Proportion Observations Sampled"}
    )


@public
def stop_iter(range: Range = (3, 20), trans: Trans = None) -> Parameter:
    """The rounds without a gain after which boosting stops.

    Examples
    --------
    >>> stop_iter().range
    (3, 20)
    """
    return new_quant_param(
        "integer", range, trans=trans, label={"stop_iter": "# Iterations Before Stopping"}
    )


@public
def cost(range: Range = (-10, 5), trans: Trans = "log2") -> Parameter:
    """The cost of a row on the wrong side of an SVM's margin.

    `range` is in powers of 2, unless `trans` is None.

    Examples
    --------
    >>> cost().range
    (-10.0, 5.0)
    """
    return new_quant_param("double", range, trans=trans, label={"cost": "Cost"})


@public
def rbf_sigma(range: Range = (-10, 0), trans: Trans = "log10") -> Parameter:
    """The inverse width of the radial kernel.

    `range` is in powers of 10, unless `trans` is None.

    Examples
    --------
    >>> rbf_sigma().range
    (-10.0, 0.0)
    """
    return new_quant_param(
        "double", range, trans=trans, label={"rbf_sigma": "Radial Basis Function sigma"}
    )


@public
def scale_factor(range: Range = (-10, -1), trans: Trans = "log10") -> Parameter:
    """The scale of the polynomial kernel.

    `range` is in powers of 10, unless `trans` is None.

    Examples
    --------
    >>> scale_factor().range
    (-10.0, -1.0)
    """
    return new_quant_param("double", range, trans=trans, label={"scale_factor": "Scale Factor"})


@public
def svm_margin(range: Range = (0, 0.2), trans: Trans = None) -> Parameter:
    """The error that SVM regression ignores. Its id is `margin`.

    Examples
    --------
    >>> svm_margin().range
    (0.0, 0.2)
    """
    return new_quant_param("double", range, trans=trans, label={"margin": "Insensitivity Margin"})


@public
def neighbors(range: Range = (1, 10), trans: Trans = None) -> Parameter:
    """The number of nearest neighbours.

    Examples
    --------
    >>> neighbors().range
    (1, 10)
    """
    return new_quant_param(
        "integer", range, trans=trans, label={"neighbors": "# Nearest Neighbors"}
    )


@public
def dist_power(range: Range = (1, 2), trans: Trans = None) -> Parameter:
    """The order of the distance: 1 is Manhattan, 2 is Euclidean.

    Examples
    --------
    >>> dist_power().range
    (1.0, 2.0)
    """
    return new_quant_param(
        "double", range, trans=trans, label={"dist_power": "Minkowski Distance Order"}
    )


@public
def smoothness(range: Range = (0.5, 1.5), trans: Trans = None) -> Parameter:
    """The factor on naive Bayes's kernel bandwidth.

    Examples
    --------
    >>> smoothness().range
    (0.5, 1.5)
    """
    return new_quant_param("double", range, trans=trans, label={"smoothness": "Kernel Smoothness"})


@public
def Laplace(range: Range = (0, 3), trans: Trans = None) -> Parameter:
    """The count that naive Bayes adds to each level.

    Examples
    --------
    >>> Laplace().range
    (0.0, 3.0)
    """
    return new_quant_param("double", range, trans=trans, label={"Laplace": "Laplace Correction"})


@public
def weight_func(values: Sequence[str] = _KERNELS) -> Parameter:
    """How a neighbour's weight falls with its distance.

    Examples
    --------
    >>> weight_func().values[:2]
    ('rectangular', 'triangular')
    """
    return new_qual_param("character", values, label={"weight_func": "Distance Weighting Function"})


@public
def hidden_units(range: Range = (1, 10), trans: Trans = None) -> Parameter:
    """The units in a neural network's hidden layer.

    Examples
    --------
    >>> hidden_units().range
    (1, 10)
    """
    return new_quant_param("integer", range, trans=trans, label={"hidden_units": "# Hidden Units"})


@public
def epochs(range: Range = (10, 1000), trans: Trans = None) -> Parameter:
    """The most iterations that a neural network trains for.

    Examples
    --------
    >>> epochs().range
    (10, 1000)
    """
    return new_quant_param("integer", range, trans=trans, label={"epochs": "# Epochs"})


@public
def adjust_deg_free(range: Range = (0.25, 4), trans: Trans = None) -> Parameter:
    """The factor on an additive model's degrees of freedom: more is smoother.

    Examples
    --------
    >>> adjust_deg_free().range
    (0.25, 4.0)
    """
    return new_quant_param(
        "double", range, trans=trans, label={"adjust_deg_free": "Smoothness Adjustment"}
    )


@public
def nvmax(range: Range = (1, None), trans: Trans = None) -> Parameter:
    """The predictors that subset selection keeps. `finalize` learns the high end.

    Examples
    --------
    >>> nvmax().range
    (1, None)
    """
    return new_quant_param("integer", range, trans=trans, label={"nvmax": "# Selected Predictors"})


@public
def class_cost(range: Range = (0, 5), trans: Trans = None) -> Parameter:
    """The cost of missing the first class, against 1 for the second.

    Examples
    --------
    >>> class_cost().range
    (0.0, 5.0)
    """
    return new_quant_param("double", range, trans=trans, label={"class_cost": "Class Cost"})


@public
def select_features(values: Sequence[bool] = (True, False)) -> Parameter:
    """Whether an additive model may shrink a smooth term away altogether.

    Examples
    --------
    >>> select_features().values
    (True, False)
    """
    return new_qual_param("logical", values, label={"select_features": "Select Features?"})
