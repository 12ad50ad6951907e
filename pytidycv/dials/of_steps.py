"""The parameters of recipe steps, with the ranges that R's dials gives them."""

from pytidycv.core.checks import public
from pytidycv.dials.parameter import Parameter, Range, Trans, new_quant_param

__all__ = [
    "deg_free",
    "degree",
    "degree_int",
    "freq_cut",
    "min_unique",
    "num_breaks",
    "num_comp",
    "over_ratio",
    "predictor_prop",
    "spline_degree",
    "threshold",
    "trim_amount",
    "under_ratio",
    "unique_cut",
]


@public
def degree(range: Range = (1, 3), trans: Trans = None) -> Parameter:
    """A polynomial's degree, which may be fractional.

    Examples
    --------
    >>> degree().range
    (1.0, 3.0)
    """
    return new_quant_param("double", range, trans=trans, label={"degree": "Polynomial Degree"})


@public
def degree_int(range: Range = (1, 3), trans: Trans = None) -> Parameter:
    """A polynomial's degree, as a whole number.

    Examples
    --------
    >>> degree_int().range
    (1, 3)
    """
    return new_quant_param("integer", range, trans=trans, label={"degree_int": "Polynomial Degree"})


@public
def deg_free(range: Range = (1, 5), trans: Trans = None) -> Parameter:
    """The degrees of freedom of a smooth term.

    Examples
    --------
    >>> deg_free().range
    (1, 5)
    """
    return new_quant_param("integer", range, trans=trans, label={"deg_free": "Degrees of Freedom"})


@public
def spline_degree(range: Range = (1, 10), trans: Trans = None) -> Parameter:
    """The degrees of freedom of a spline.

    Examples
    --------
    >>> spline_degree().range
    (1, 10)
    """
    return new_quant_param(
        "integer", range, trans=trans, label={"spline_degree": "Spline Degrees of Freedom"}
    )


@public
def num_comp(range: Range = (1, None), trans: Trans = None) -> Parameter:
    """The number of components to keep. `finalize` learns the high end.

    Examples
    --------
    >>> num_comp().range
    (1, None)
    """
    return new_quant_param("integer", range, trans=trans, label={"num_comp": "# Components"})


@public
def num_breaks(range: Range = (2, 10), trans: Trans = None) -> Parameter:
    """The number of bins to cut a column into.

    Examples
    --------
    >>> num_breaks().range
    (2, 10)
    """
    return new_quant_param(
        "integer", range, trans=trans, label={"num_breaks": "Number of Cut Points"}
    )


@public
def min_unique(range: Range = (5, 15), trans: Trans = None) -> Parameter:
    """The distinct values that a column needs for each bin.

    Examples
    --------
    >>> min_unique().range
    (5, 15)
    """
    return new_quant_param(
        "integer", range, trans=trans, label={"min_unique": "Unique Value Threshold"}
    )


@public
def threshold(range: Range = (0, 1), trans: Trans = None) -> Parameter:
    """A cut-off on a share or a correlation.

    Examples
    --------
    >>> threshold().range
    (0.0, 1.0)
    """
    return new_quant_param("double", range, trans=trans, label={"threshold": "Threshold"})


@public
def over_ratio(range: Range = (0.8, 1.2), trans: Trans = None) -> Parameter:
    """The size to which rare classes grow, relative to the largest.

    Examples
    --------
    >>> over_ratio().range
    (0.8, 1.2)
    """
    return new_quant_param(
        "double", range, trans=trans, label={"over_ratio": "Over-Sampling Ratio"}
    )


@public
def under_ratio(range: Range = (0.8, 1.2), trans: Trans = None) -> Parameter:
    """The size to which common classes shrink, relative to the smallest.

    Examples
    --------
    >>> under_ratio().range
    (0.8, 1.2)
    """
    return new_quant_param(
        "double", range, trans=trans, label={"under_ratio": "Under-Sampling Ratio"}
    )


@public
def freq_cut(range: Range = (5, 25), trans: Trans = None) -> Parameter:
    """The cut-off on the ratio of a column's two commonest values.

    Examples
    --------
    >>> freq_cut().range
    (5.0, 25.0)
    """
    return new_quant_param(
        "double", range, trans=trans, label={"freq_cut": "Frequency Distribution Ratio"}
    )


@public
def unique_cut(range: Range = (0, 100), trans: Trans = None) -> Parameter:
    """The cut-off on a column's percentage of distinct values.

    Examples
    --------
    >>> unique_cut().range
    (0.0, 100.0)
    """
    return new_quant_param("double", range, trans=trans, label={"unique_cut": "% Unique Values"})


@public
def trim_amount(range: Range = (0, 0.5), trans: Trans = None) -> Parameter:
    """The share of values cut from each end before a mean is taken.

    Examples
    --------
    >>> trim_amount().range
    (0.0, 0.5)
    """
    return new_quant_param(
        "double", range, trans=trans, label={"trim_amount": "Amount of Trimming"}
    )


@public
def predictor_prop(range: Range = (0, 1), trans: Trans = None) -> Parameter:
    """The share of the predictors that each component may use.

    Examples
    --------
    >>> predictor_prop().range
    (0.0, 1.0)
    """
    return new_quant_param(
        "double", range, trans=trans, label={"predictor_prop": "Proportion of Predictors"}
    )
